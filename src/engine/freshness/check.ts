/** Compares the live index with its source, by commits and by content. Whatever cannot be learnt is null, with the cause. */

import { type Failure, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { deltaSize, NO_CHANGES } from '../../core/snapshot/merkle';
import type { Missing } from '../api';
import { LOCK, type Needs, openSource, quietJob } from '../context';
import { scopeOf } from '../gate/scope';
import type { CheckRecord, LiveIndex, RepoRecord } from '../storage/records';
import { compareUnlessUnchanged, withExposedKeys } from './compare-content';
import { canBeChecked } from './describe';
import { isPartial, learn, reached, stillHolds, supersedeUpdateError, unreached } from './evidence';

const COMMITS_LISTED = 200;
const NO_DISTANCE: Distance = { ahead: 0, behind: 0, missing: [] };

export function checkRepo(
  context: Needs<
    | 'store'
    | 'repos'
    | 'locks'
    | 'sources'
    | 'secrets'
    | 'snapshots'
    | 'limits'
    | 'walks'
    | 'comparisons'
    | 'catalog'
    | 'reader'
  >,
  repoId: string,
): Promise<RepoRecord> {
  return context.locks.hold(LOCK.check(repoId), 'exclusive', async () => {
    for (;;) {
      const repo = await context.repos.get(repoId);
      const { index } = repo;
      if (!index || !canBeChecked(repo)) return repo;
      const record = (finding: Finding): Promise<RepoRecord> =>
        context.repos.edit(repoId, (now, along) => {
          if (buildState(now) !== buildState(repo)) return;
          apply(finding, now, repo);
          if (finding.missing) along.push({ table: 'missing', key: repoId, value: finding.missing });
        });
      const after = await record(await compare(context, repo, index, record));
      // If a build has started or advanced meanwhile, this answer is out of date, and the check runs again.
      if (buildState(after) === buildState(repo)) return after;
    }
  });
}

function buildState({ index, builds: [build] }: RepoRecord): string {
  return [index?.builtAt, build?.startedAt, build?.commit, build?.status].join();
}

interface Finding {
  check: CheckRecord;
  /** If this is absent, the earlier check's list is kept, to be shown with its age. */
  missing?: Missing;
}

/** `before` is the repo as it was when the check began. */
function apply({ check }: Finding, repo: RepoRecord, before: RepoRecord): void {
  learn(repo, check, before.check);
  supersedeUpdateError(repo);
  repo.awaitsConsent = false;
  if (!repo.index || check.changedFiles !== 0 || check.headCommit !== repo.index.commit) return;
  // The index equals what a build would make, so it takes the name of a branch that was created or renamed.
  if (check.headRef !== undefined) repo.ref = check.headRef;
  repo.index.isPartial = false;
  // A folder's snapshot can also name removed files, which the check has not compared.
  if (check.scope && !check.leftOutDiffers && repo.source.kind !== 'folder') repo.index.scope = check.scope;
}

async function compare(
  context: Needs<
    'store' | 'locks' | 'sources' | 'secrets' | 'snapshots' | 'limits' | 'walks' | 'comparisons' | 'catalog' | 'reader'
  >,
  repo: RepoRecord,
  index: LiveIndex,
  recordEarly: (finding: Finding) => Promise<unknown>,
): Promise<Finding> {
  const source = await openSource(context, repo);
  const job = quietJob();
  const { value: head, failure } = await attempt(source.head(job.signal));
  if (!head) return { check: unreached(repo.check, failure) };
  const scope = await scopeOf(context.store, repo);
  const facts = { ...reached(head), scope: JSON.stringify(scope) };
  if (repo.check && stillHolds(repo, head, facts.scope))
    return { check: { ...repo.check, checkedAt: facts.checkedAt, restUntil: facts.restUntil } };

  const isFolder = repo.source.kind === 'folder';
  const moved = head.commit !== index.commit;
  const mayDiffer = moved || isFolder || index.scope !== facts.scope || isPartial(repo);
  const comparison = mayDiffer
    ? context.locks.hold(LOCK.source(repo.sourceId), 'exclusive', () =>
        compareUnlessUnchanged(context, source, repo, index, { head, scope, job }),
      )
    : Promise.resolve({ files: NO_CHANGES });
  const comparing = attempt(comparison.then((found) => withExposedKeys(context, index, found)));
  const distance = await attempt(
    head.commit ? (moved ? source.distance(index.commit, head.commit, job.signal) : NO_DISTANCE) : undefined,
  );
  const earlier = await context.store.get('missing', repo.id);
  const finding = (content: Awaited<typeof comparing>): Finding => ({
    check: {
      ...facts,
      distance: distance.value ? { ahead: distance.value.ahead, behind: distance.value.behind } : null,
      changedFiles: content.value ? deltaSize(content.value.files) : null,
      uncommittedFiles: content.value?.uncommittedFiles,
      leftOutDiffers: content.value?.leftOutDiffers,
      error: content.failure ?? distance.failure ?? facts.error,
    },
    missing: {
      commits: (distance.failure ? earlier?.commits : distance.value?.missing.slice(0, COMMITS_LISTED)) ?? [],
      files: content.value?.files ?? earlier?.files ?? NO_CHANGES,
    },
  });
  // The count needs commits only, so it is shown while the files are still being downloaded.
  if (!isFolder && moved && distance.value) await recordEarly(finding({}));
  return finding(await comparing);
}

async function attempt<T>(work: T | Promise<T>): Promise<{ value?: T; failure?: Failure }> {
  try {
    return { value: await work };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}
