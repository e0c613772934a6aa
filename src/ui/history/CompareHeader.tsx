import { ArrowLeft, ChevronDown, Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { closePage, navigate, type View } from '../../client/view';
import { sum } from '../../core/collections';
import { filterText } from '../../core/query/tokens';
import { counted, revisionName, shortCommit } from '../../core/wording';
import type { CompareOptions, Comparison, Repo, Side } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { useAction, useSharedAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { UpdateButton } from '../freshness/UpdateButton';
import { BuildProgress } from '../repos/BuildProgress';
import { LineCounts } from './ChangeLists';
import { Byline, MessageLine } from './CommitRow';
import { compareView, missingView, scopeText, searchRevision, startSearch } from './links';
import { pickRef } from './RefPicker';

type Sides = CompareOptions & { against: string };

interface Props {
  repo: Repo;
  repos: Repo[];
  sides: Sides;
  comparison: Comparison | undefined;
}

export function CompareHeader({ repo, repos, sides, comparison }: Props): ReactNode {
  const { against, head, direct } = sides;
  const isOfRefs = against.startsWith('ref:');
  const show = (changes: Pick<View, 'base' | 'head' | 'direct'>): void =>
    navigate(compareView(repo.id, { base: against, head, direct, ...changes }));
  const ofIndex = (label: string, base: string) => ({
    label,
    note: 'against the index',
    run: () => show({ base, head: undefined, direct: false }),
  });
  const pickBase = (): void =>
    pickRef(repo, 'Compare against', (ref) => show({ base: `ref:${ref}` }), {
      others: [
        ...(repo.freshness.uncommittedFiles !== undefined ? [ofIndex('Uncommitted work', 'HEAD')] : []),
        ofIndex('The last update', 'previous'),
        ...repos
          .filter((other) => other.index && other.sourceId !== repo.sourceId)
          .map(({ id, name }) => ofIndex(name, id)),
      ],
    });
  const pickHead = (): void => {
    const base = isOfRefs ? against : `ref:${repo.defaultBranch ?? 'HEAD'}`;
    const others = [{ label: 'The index', note: repo.ref ?? '', run: () => show({ base, head: undefined }) }];
    pickRef(repo, 'Show the changes of', (ref) => show({ base, head: ref }), { others });
  };
  const search = useAction(async ({ from, head: { commit } }: Comparison) => {
    const filter = (value: string): string => `${filterText('changed', value)} `;
    if (head && commit) return searchRevision(repo, commit, from ? filter(`${shortCommit(from)}..`) : '');
    startSearch(
      scopeText(repo) + filter(isOfRefs ? against.slice('ref:'.length) + (direct ? '..' : '') : (from ?? against)),
    );
  });
  const update = useSharedAction();
  const [missing, { commitsAhead }] = [missingView(repo), repo.freshness];
  const commit = against === 'parent' ? comparison?.commits[0] : undefined;
  return (
    <header className="compare-header">
      <div className="row">
        <h2 className="clipped">{repo.name}</h2>
        <SideButton
          label="Base"
          side={comparison?.base}
          typed={isOfRefs ? against.slice('ref:'.length) : '…'}
          onClick={pickBase}
        />
        <ArrowLeft size={14} className="dim" />
        <SideButton label="Head" side={comparison?.head} typed={head ?? repo.ref ?? 'the index'} onClick={pickHead} />
        {isOfRefs && (
          <label className="check" title="Only what the head has changed since the two parted, as git diff A...B">
            <input type="checkbox" checked={!direct} onChange={() => show({ direct: !direct })} />
            From the merge base{' '}
            {!direct && comparison?.from && <code className="dim">{shortCommit(comparison.from)}</code>}
          </label>
        )}
        <span className="grow" />
        {comparison && comparison.files.length > 0 && (
          <>
            <span className="dim">{counted(comparison.files.length, 'file')}</span>
            <LineCounts
              additions={sum(comparison.files.map((file) => file.additions ?? 0))}
              deletions={sum(comparison.files.map((file) => file.deletions ?? 0))}
            />
            {!(isOnTeam && head && comparison.head.commit !== repo.index?.commit) && (
              <button
                type="button"
                className="quiet"
                title={head ? 'Indexes the head beside the repo, and searches its changed files' : undefined}
                disabled={search.pending}
                onClick={() => search.run(comparison)}
              >
                <Search size={14} /> Search these files
              </button>
            )}
          </>
        )}
        <IconButton icon={X} label="Close the comparison" onClick={closePage} />
      </div>
      {missing && missing.base === against && missing.head === head && (direct || !missing.direct) && (
        <div className="row">
          <span>
            The index lacks {counted(repo.freshness.commitsBehind ?? 0, 'commit')}
            {commitsAhead ? `, and has ${commitsAhead} that the source has not` : ''}. This is what an update would
            change.
          </span>
          {repo.lastBuild?.status !== 'running' && <UpdateButton repo={repo} run={update.run} />}
          <button type="button" className="quiet" onClick={() => showRepo(repo.id, 'Freshness')}>
            Details
          </button>
        </div>
      )}
      {repo.lastBuild?.status === 'running' && (update.pending || !repo.index) && <BuildProgress repoId={repo.id} />}
      {commit && (
        <div className="commit-message">
          <h3>
            <MessageLine text={commit.subject} />
          </h3>
          <Byline commit={commit} />
          {commit.body && (
            // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls
            <pre dir="auto" tabIndex={0}>
              {commit.body}
            </pre>
          )}
        </div>
      )}
      <Problem message={(search.failure ?? update.failure ?? repo.updateError)?.message} />
    </header>
  );
}

function SideButton({
  label,
  side,
  typed,
  onClick,
}: {
  label: string;
  side: Side | undefined;
  typed: string;
  onClick(): void;
}): ReactNode {
  const name = side?.name ?? revisionName(typed);
  return (
    <button type="button" className="side" onClick={onClick}>
      <span className="dim">{label}</span> <span className="clipped">{name}</span>
      {side?.commit && !side.commit.startsWith(name) && <code className="dim">{shortCommit(side.commit)}</code>}
      <ChevronDown size={13} />
    </button>
  );
}
