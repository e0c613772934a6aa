import fuzzysort from 'fuzzysort';
import { type KeyboardEvent, type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { navigate } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { fileName, folderOf } from '../../core/paths';
import { commandsFor } from '../app/commands';
import { Dialog } from '../controls/Dialog';
import { useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { useIndexedPaths } from '../files/use-paths';
import { viewOf } from '../graph/PlaceLink';

const SHOWN = 40;

interface Choice {
  label: string;
  note: string;
  run(): void;
}

/** Files by default, symbols after `@`, commands after `>`; with nothing typed, the commands. */
export default function Palette({ start, close }: { start: string; close(): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const [typed, setTyped] = useState(start);
  const [active, setActive] = useState(0);
  const [, sigil, wanted] = /^([@>/]?)\s*(.*)/s.exec(typed) as RegExpExecArray;
  const files = useIndexedPaths(repos);
  const symbols = useLoaded(async () => (sigil === '@' && wanted ? tidemark.findSymbols(wanted) : []), [typed]);
  const best = <T,>(items: readonly T[], key: string, threshold: number): readonly T[] =>
    wanted
      ? fuzzysort.go(wanted, items, { key, limit: SHOWN, threshold }).map(({ obj }) => obj)
      : items.slice(0, SHOWN);

  const choices: Choice[] = [];
  if (sigil === '>' || sigil === '')
    choices.push(
      ...best(commandsFor(repos), 'label', sigil ? 0 : 0.6).map(({ label, keys = '', run }) => ({
        label,
        note: keys,
        run,
      })),
    );
  if (sigil === '/' || (sigil === '' && wanted)) {
    for (const { repo, path } of best(files, 'path', 0.2)) {
      const note = `${repos.length > 1 ? `${repo.name} · ` : ''}${folderOf(path)}`;
      choices.push({ label: fileName(path), note, run: () => navigate({ in: repo.id, file: path, lines: undefined }) });
    }
  }
  for (const symbol of sigil === '@' ? (symbols.value ?? []) : []) {
    choices.push({
      label: qualifiedName(symbol),
      note: `${symbol.kind} · ${symbol.path}:${symbol.line}`,
      run: () => navigate(viewOf(symbol.repoId, symbol)),
    });
  }

  const choose = (choice: Choice | undefined): void => {
    if (!choice) return;
    close();
    // After the dialog has gone, so that the choice can move the focus.
    setTimeout(choice.run);
  };
  const onKeyDown = (event: KeyboardEvent): void => {
    const step = { ArrowDown: 1, ArrowUp: -1 }[event.key];
    if (step) setActive((active + step + choices.length) % Math.max(1, choices.length));
    else if (event.key === 'Enter') choose(choices[active]);
    else return;
    event.preventDefault();
  };

  return (
    <Dialog title="Go to" onClose={close}>
      <section>
        <input
          role="combobox"
          aria-label="File, symbol or command"
          aria-expanded={choices.length > 0}
          aria-controls="choices"
          aria-activedescendant={choices[active] ? `choice-${active}` : undefined}
          placeholder="A file, @ for a symbol, > for a command"
          value={typed}
          spellCheck={false}
          data-autofocus
          onKeyDown={onKeyDown}
          onChange={({ target }) => {
            setTyped(target.value);
            setActive(0);
          }}
        />
        <Problem message={symbols.failure?.message} />
        {choices.length === 0 && <p className="dim">{wanted ? 'Nothing matches.' : 'Type a part of its name.'}</p>}
        <div
          id="choices"
          role="listbox"
          aria-label="Choices"
          className="options scroll-list"
          hidden={choices.length === 0}
        >
          {choices.map((choice, i) => (
            <div
              // biome-ignore lint/suspicious/noArrayIndexKey: the same file can be in several refs, and a row holds no state
              key={i}
              id={`choice-${i}`}
              ref={(row) => void (i === active && row?.scrollIntoView({ block: 'nearest' }))}
              role="option"
              tabIndex={-1}
              aria-selected={i === active}
              onMouseDown={() => choose(choice)}
            >
              <span className="clipped choice">{choice.label}</span>
              <span className="dim clipped">{choice.note}</span>
            </div>
          ))}
        </div>
      </section>
    </Dialog>
  );
}
