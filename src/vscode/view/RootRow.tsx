import type { ReactNode } from 'react';
import type { Repo } from '../../engine/api';
import { Problem } from '../../ui/controls/Problem';
import { FreshnessBadge } from '../../ui/freshness/FreshnessBadge';
import { problemOf } from '../../ui/freshness/problem';
import { BuildProgress } from '../../ui/repos/BuildProgress';
import { repoLabel } from '../../ui/repos/labels';
import type { RootState } from '../messages';
import { tell } from './editor';

export function RootRow({ root, repos }: { root: RootState; repos: Repo[] }): ReactNode {
  const repo = repos.find(({ id }) => id === root.repoId);
  const isFirstBuild = repo?.lastBuild?.status === 'running' && !repo.index;
  const failure = root.paused ? undefined : (root.failure ?? (repo && (problemOf(repo) ?? repo.modelWork?.error)));
  const lacksKey = failure?.code === 'bad-key';
  return (
    <li className="root">
      <div className="row">
        <span className="clipped grow">
          {repo?.name === root.name
            ? repoLabel(
                repo,
                repos.filter(({ path }) => path),
              )
            : root.name}{' '}
          <span className="dim">{repo?.ref}</span>
        </span>
        {!repo?.index && !isFirstBuild && <span className="badge">Not indexed</span>}
        {/* Nothing is scanning its files, so the last check may no longer hold. */}
        {repo?.index &&
          (root.paused || root.failure ? (
            <span className="badge warn">May be stale</span>
          ) : (
            <FreshnessBadge repo={repo} />
          ))}
        {(root.paused || failure) && !isFirstBuild && (
          <button type="button" onClick={() => tell({ type: 'run', command: lacksKey ? 'setKey' : 'update' })}>
            {root.paused ? 'Index' : lacksKey ? 'Set the key' : 'Try again'}
          </button>
        )}
      </div>
      {isFirstBuild ? <BuildProgress repoId={repo.id} /> : <Problem message={failure?.message} />}
      {[root.paused ?? [], root.notices].flat().map((note) => (
        <p key={note} className="dim">
          {note}
        </p>
      ))}
    </li>
  );
}
