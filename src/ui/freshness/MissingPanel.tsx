import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { counted, shortCommit } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { Ago } from '../controls/Ago';
import { useLoaded, useSharedAction } from '../controls/hooks';
import { Paged } from '../controls/Paged';
import { Problem } from '../controls/Problem';
import { ChangedFiles } from '../files/ChangedFiles';
import { MessageLine } from '../history/CommitRow';
import { BuildProgress } from '../repos/BuildProgress';
import { canBeChecked, problemOf } from './problem';
import { UpdateButton } from './UpdateButton';

/** Lists the commits and changed files that the index lacks. */
export function MissingPanel({ repo }: { repo: Repo }): ReactNode {
  const { hint, state, lastKnown } = repo.freshness;
  const { checkedAt, commitsBehind, changedFiles } = repo.freshness.rememberedGap ?? repo.freshness;
  const goodCheckAt = state === 'unknown' ? lastKnown?.checkedAt : checkedAt;
  const { value: missing } = useLoaded(() => tidemark.missing(repo.id), [repo.id, checkedAt, state, changedFiles]);
  const act = useSharedAction();
  // The hint already gives the cause of a failed check.
  const problem = problemOf(repo);
  return (
    <>
      <section>
        <p>
          {state === 'unknown' && 'Freshness is unknown. '}
          {hint ?? 'Nothing is missing: the index matches its source.'}
        </p>
        {repo.lastBuild?.status === 'running' ? (
          <BuildProgress repoId={repo.id} />
        ) : (
          <div className="row">
            <UpdateButton repo={repo} run={act.run} />
            {canBeChecked(repo) && !repo.awaitsConsent && (
              <button type="button" disabled={act.pending} onClick={() => act.run(() => tidemark.check(repo.id))}>
                Check now
              </button>
            )}
            {goodCheckAt && (
              <span className="dim">
                {state === 'unknown' ? 'Last good check' : 'Last checked'} <Ago time={goodCheckAt} />
              </span>
            )}
          </div>
        )}
        <Problem
          message={(act.failure ?? (problem?.message === repo.freshness.error?.message ? undefined : problem))?.message}
        />
      </section>
      {missing && missing.commits.length > 0 && Boolean(commitsBehind) && (
        <section>
          <h3>
            {counted(commitsBehind ?? 0, 'commit')} not yet indexed
            {missing.commits.length < (commitsBehind ?? 0) && `; the newest ${missing.commits.length}`}
          </h3>
          <div className="scroll-list">
            <Paged items={missing.commits}>
              {({ id, subject, author, time }) => (
                <li key={id}>
                  <code className="dim">{shortCommit(id)}</code>
                  <span className="grow clipped" title={subject}>
                    <MessageLine text={subject} />
                  </span>
                  <span className="dim reason">
                    {author}, <Ago time={time * 1000} />
                  </span>
                </li>
              )}
            </Paged>
          </div>
        </section>
      )}
      {missing && Boolean(changedFiles) && (
        <section>
          <h3>{counted(changedFiles ?? 0, 'changed file')}</h3>
          <ChangedFiles files={missing.files} />
        </section>
      )}
    </>
  );
}
