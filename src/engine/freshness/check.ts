/** Compares the live index with its source, by commits and by content. Whatever cannot be learnt is null, with the cause. */

import { type Failure, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { readContent } from '../../core/inclusion/content';
import { OWN_IGNORE_FILES, type Scope } from '../../core/inclusion/scope';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { languageOfPath } from '../../core/languages';
import type { RepoPath } from '../../core/paths';
import { type BlobId, type Delta, deltaSize, diffTrees, listFiles, NO_CHANGES } from '../../core/snapshot/merkle';
import { type Snapshot, uncommittedCount } from '../../core/snapshot/snapshot';
import { unreadIn } from '../../core/snapshot/unread';
import type { Missing } from '../api';
import { filesExposingKeys } from '../build/exposed-keys';
import { scan, snapshotOf } from '../build/scan';
import { LOCK, type Needs, openSource, quietJob } from '../context';
import { scopeOf } from '../gate/scope';
import type { Head, Job, Source } from '../ports';
import type { CheckRecord, LiveIndex, RepoRecord } from '../storage/records';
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
      // Otherwise a build has meanwhile learnt something newer, or replaced the index that this answer is about.
      if (buildState(after) === buildState(repo)) return after;
    }
  });
}

function buildState({ index, builds: [build] }: RepoRecord): string {
  return [index?.builtAt, build?.startedAt, build?.commit, build?.status].join();
}

interface Finding {
  check: CheckRecord;
  /** Without it, what an earlier check found is kept, to be shown with its age. */
  missing?: Missing;
}

/** `before` is the repo as it was when the check began. */
function apply({ check }: Finding, repo: RepoRecord, before: RepoRecord): void {
  learn(repo, check, before.check);
  supersedeUpdateError(repo);
  repo.awaitsConsent = false;
  if (!repo.index || check.changedFiles !== 0 || check.headCommit !== repo.index.commit) return;
  // The index is just what a build would make, so it is that of a branch that was made or renamed in place.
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

export interface ContentComparison {
  files: Delta<RepoPath>;
  uncommittedFiles?: number;
  leftOutDiffers?: boolean;
}

/** An update would hide the keys in these files, so they count as changed. */
async function withExposedKeys(
  context: Needs<'catalog' | 'reader'>,
  index: LiveIndex,
  { files, ...rest }: ContentComparison,
): Promise<ContentComparison> {
  const exposing = (await filesExposingKeys(context, index)).filter((path) => !files.removed.includes(path));
  return { ...rest, files: { ...files, modified: [...new Set([...files.modified, ...exposing])].sort() } };
}

/** Working out the rules and the tree takes far longer than seeing that no file differs from the last time. */
async function compareUnlessUnchanged(
  context: Needs<'snapshots' | 'limits' | 'walks' | 'comparisons'>,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  asked: { head: Head; scope: Scope; job: Job },
): Promise<ContentComparison> {
  const ofSource = await source.stamp?.();
  const stamp = JSON.stringify([ofSource, index.snapshot, asked.head.commit, asked.scope]);
  const last = context.comparisons.get(repo.id);
  if (last?.stamp === stamp) return last.found;
  const found = await compareContent(context, source, repo, index, asked);
  if (ofSource) context.comparisons.set(repo.id, { stamp, found });
  return found;
}

/** What a build would change, found by the same scan that a build makes. The caller holds the source's lock. */
export async function compareContent(
  context: Needs<'snapshots' | 'limits' | 'walks'>,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  { head, scope, job }: { head: Head; scope: Scope; job: Job },
): Promise<ContentComparison> {
  const live = await context.snapshots.get(index);
  const indexed = new Set(listFiles(live.tree).map(({ blob }) => blob));
  return source.withTree(head, job, async (tree) => {
    const scanned = await scan(context, tree, { repoId: repo.id, scope, earlier: live, job });
    const reasons = new Map<BlobId, SkipReason | undefined>();
    // Where a read is a download, a file in a known language is taken to be text.
    const unseen = scanned.candidates.filter(
      ({ blob, path }) => !indexed.has(blob) && (!tree.expect || languageOfPath(path) === 'other'),
    );
    const deferred = new Set(tree.expect?.(unseen));
    for (const file of unseen)
      if (!deferred.has(file))
        reasons.set(file.blob, readContent(await tree.read(file), languageOfPath(file.path)).skip);
    const now = snapshotOf(scanned, ({ blob }) => reasons.get(blob));
    return {
      files: diffTrees(live.tree, now.tree),
      uncommittedFiles: uncommittedCount(now),
      leftOutDiffers: leftOutOf(live, repo) !== leftOutOf(now, repo),
    };
  });
}

/** What an answer depends on besides the indexed files: those that cannot be searched, and the rules that gates go by. */
function leftOutOf(snapshot: Snapshot, { source, clients = [] }: RepoRecord): string {
  const unread = unreadIn(snapshot).map(({ path }) => path);
  // Only a folder's rules can change without a commit.
  const { folders = [], untracked = [] } = (source.kind === 'folder' && snapshot.rules) || {};
  const ignoreFiles = folders
    .flatMap((folder) => [...(folder.git?.above?.folders ?? []), folder])
    .flatMap(({ path, ignoreFiles }) =>
      OWN_IGNORE_FILES.flatMap((name) => (ignoreFiles[name] ? [[path, ignoreFiles[name]]] : [])),
    );
  // Whether git tracks an indexed file matters only to a client with a global ignore file that the others lack.
  const hasOwnIgnores = new Set(clients.map(({ patterns }) => String(patterns.globalIgnore))).size > 1;
  const skipped = new Set(snapshot.skipped.map(({ path }) => path.replace(/\/$/, '')));
  return JSON.stringify([unread, ignoreFiles, hasOwnIgnores && untracked.filter((path) => !skipped.has(path))]);
}
