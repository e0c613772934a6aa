import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { grouped } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { type Choice, ChoiceList } from '../controls/ChoiceList';
import { Dialog } from '../controls/Dialog';
import { useAction, useLoaded } from '../controls/hooks';
import { Problem } from '../controls/Problem';

const SHOWN = 60;

interface Props {
  repo: Repo;
  title: string;
  /** If this rejects, the dialog stays open and shows the error. */
  choose(ref: string): unknown;
  /** Extra choices that are not refs. They are listed first. */
  others?: Choice[];
  hint?: ReactNode;
}

export function pickRef(
  repo: Repo,
  title: string,
  choose: Props['choose'],
  more: Pick<Props, 'others' | 'hint'> = {},
): void {
  showDialog((close) => <RefPicker {...{ repo, title, choose, close, ...more }} />);
}

function RefPicker({ repo, title, choose, others = [], hint, close }: Props & { close(): void }): ReactNode {
  const [typed, setTyped] = useState('');
  const { value: refs, failure } = useLoaded(
    async (signal) => (repo.hasHistory ? tidemark.refs(repo.id, { signal }) : []),
    [repo.id],
  );
  const act = useAction(async (choice: Choice) => Promise.resolve(choice.run()).then(close));
  const wanted = typed.trim();
  const has = (label: string): boolean => label.toLowerCase().includes(wanted.toLowerCase());
  const rank = (name: string): number => (name === wanted ? 0 : name === repo.defaultBranch ? 1 : 2);
  const matching = (refs ?? []).filter(({ name }) => has(name)).sort((a, b) => rank(a.name) - rank(b.name));
  const choices: Choice[] = [
    ...others.filter(({ label }) => has(label)),
    ...matching.slice(0, SHOWN).map(({ name, fullName, kind }) => ({
      label: name,
      note: kind === 'remote' ? 'remote branch' : kind,
      // A tag and a branch can share their name.
      run: () => choose(refs?.some((other) => other.name === name && other.kind !== kind) ? fullName : name),
    })),
  ];
  // Any text can be chosen: a commit id, or a ref that was fetched earlier and cannot be listed offline.
  if (wanted && repo.hasHistory && !matching.some(({ name }) => name === wanted))
    choices.push({ label: wanted, note: 'as typed', run: () => choose(wanted) });
  return (
    <Dialog title={title} onClose={close}>
      <ChoiceList
        label="Branch, tag or commit"
        placeholder="A branch, a tag or a commit"
        typed={typed}
        onType={setTyped}
        choices={choices}
        isLoading={!(refs || failure)}
        onChoose={act.run}
      >
        <Problem message={(act.failure ?? failure)?.message} />
        {(act.pending || !(refs || failure)) && (
          <p className="dim" role="status">
            {act.pending ? 'Connecting…' : 'Listing the branches and tags…'}
          </p>
        )}
      </ChoiceList>
      {matching.length > SHOWN && (
        <p className="dim">{grouped(matching.length - SHOWN)} more; type a part of the name.</p>
      )}
      {hint && <p className="dim">{hint}</p>}
    </Dialog>
  );
}
