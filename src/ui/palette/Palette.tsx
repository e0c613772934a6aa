import fuzzysort from 'fuzzysort';
import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { navigate } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { fileName, folderOf } from '../../core/paths';
import { commandsFor } from '../app/commands';
import { type Choice, ChoiceList } from '../controls/ChoiceList';
import { Dialog } from '../controls/Dialog';
import { useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { useIndexedPaths } from '../files/use-paths';
import { viewOf } from '../graph/PlaceLink';

const SHOWN = 40;

/** Files by default, symbols after `@`, commands after `>`; with nothing typed, the commands. */
export default function Palette({ start, close }: { start: string; close(): void }): ReactNode {
  const repos = useObserved(state.repos) ?? [];
  const [typed, setTyped] = useState(start);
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

  const choose = (choice: Choice): void => {
    close();
    // After the dialog has gone, so that the choice can move the focus.
    setTimeout(choice.run);
  };

  return (
    <Dialog title="Go to" onClose={close}>
      <ChoiceList
        label="File, symbol or command"
        placeholder="A file, @ for a symbol, > for a command"
        typed={typed}
        onType={setTyped}
        choices={choices}
        onChoose={choose}
      >
        <Problem message={symbols.failure?.message} />
        {choices.length === 0 && <p className="dim">{wanted ? 'Nothing matches.' : 'Type a part of its name.'}</p>}
      </ChoiceList>
    </Dialog>
  );
}
