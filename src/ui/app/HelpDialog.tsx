import type { ReactNode } from 'react';
import { Dialog } from '../controls/Dialog';
import type { Command } from '../palette/Palette';
import { FILTER_HELP } from '../search/completions';

const OTHER_KEYS = [
  ['↑ ↓ Enter', 'Move along the hits, and open one'],
  ['Tab', 'In the search box: complete a filter'],
  ['Enter', 'In a file: references of the name at the caret, as a click does'],
  ['Ctrl+Enter', 'In a file: go to its definition, as Ctrl+click does'],
  ['Ctrl+F', 'In a file: find'],
];

export function HelpDialog({ commands, close }: { commands: Command[]; close(): void }): ReactNode {
  const table = (title: string, rows: string[][]): ReactNode => (
    <section>
      <h3>{title}</h3>
      <dl className="keys">
        {rows.map(([keys, meaning]) => (
          <div key={keys}>
            <dt>
              <kbd>{keys}</kbd>
            </dt>
            <dd>{meaning}</dd>
          </div>
        ))}
      </dl>
    </section>
  );
  return (
    <Dialog title="Keys and filters" onClose={close}>
      {table('Keys', [...commands.flatMap(({ keys, label }) => (keys ? [[keys, label]] : [])), ...OTHER_KEYS])}
      {table(
        'Filters',
        Object.entries(FILTER_HELP).map(([name, help]) => [`${name}:`, help]),
      )}
    </Dialog>
  );
}
