/** Compares the live index with its source, by commits and by content. Whatever cannot be learnt is null, with the cause. */

import { type Failure, toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { readContent } from '../../core/inclusion/content';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { languageOfPath } from '../../core/languages';
import type { RepoPath } from '../../core/paths';
import { type BlobId, type Delta, deltaSize, diffTrees, listFiles, NO_CHANGES } from '../../core/snapshot/merkle';
import { uncommittedCount } from '../../core/snapshot/snapshot';
import type { Missing } from '../api';
import { type Scope, scan, scopeOf, settle } from '../build/scan';
import { type Context, LOCK, openSource, quietJob } from '../context';
import type { Head, Job, Source } from '../ports';
import { damaged } from '../storage/read';
import type { CheckRecord, LiveIndex, RepoRecord } from '../storage/records';
import { canBeChecked } from './describe';

const COMMITS_LISTED = 200;
const NO_DISTANCE: Distance = { ahead: 0, behind: 0, missing: [] };

export async function checkRepo(context: Context, repoId: string): Promise<RepoRecord> {
  for (;;) {
    const repo = await context.repos.get(repoId);
    const { index } = repo;
    if (!index || !canBeChecked(repo)) return repo;
    const record = ({ check, missing, ref }: Finding): Promise<RepoRecord> =>
      context.repos.edit(repoId, (now, along) => {
        if (now.index?.builtAt !== index.builtAt) return;
        now.check = check;
        now.awaitsConsent = false;
        if (ref !== undefined) now.ref = ref;
        if (missing) along.push({ table: 'missing', key: repoId, value: missing });
      });
    const after = await record(await compare(context, repo, index, record));
    // Otherwise a build ended meanwhile, and this answer is about an index that is gone.
    if (after.index?.builtAt === index.builtAt) return after;
  }
}

/** What any check that reached the source has learnt. */
export function reached({
  commit,
  ref: _,
  historyProblem,
  ...facts
}: Head): Omit<CheckRecord, 'distance' | 'changedFiles'> {
  return { checkedAt: new Date().toISOString(), headCommit: commit, ...facts, error: historyProblem };
}

interface Finding {
  check: CheckRecord;
  missing?: Missing;
  ref?: string | null;
}

async function compare(
  context: Context,
  repo: RepoRecord,
  index: LiveIndex,
  recordEarly: (finding: Finding) => Promise<unknown>,
): Promise<Finding> {
  const source = await openSource(context, repo);
  const job = quietJob();
  const { check: last } = repo;
  let head: Head;
  try {
    head = await source.head(job.signal);
  } catch (error) {
    const known = { checkedAt: last?.checkedAt ?? null, headCommit: last?.headCommit ?? null };
    return {
      check: { ...known, distance: null, changedFiles: null, error: toFailure(error) },
      missing: { commits: [], files: NO_CHANGES },
    };
  }
  const scope = await scopeOf(context.store, repo);
  const facts = { ...reached(head), scope: JSON.stringify(scope) };
  // A commit's files never change; a folder's can, whatever its commit.
  const isFixed = repo.source.kind !== 'folder';
  const isFinal = last?.changedFiles !== null && (!last?.error || last.error.code === 'history-unavailable');
  if (isFixed && last && isFinal && last.headCommit === head.commit && last.scope === facts.scope) {
    return { check: { ...last, checkedAt: facts.checkedAt, restUntil: facts.restUntil } };
  }

  const moved = head.commit !== index.commit;
  const mayDiffer = moved || !isFixed || index.scope !== facts.scope;
  const comparing = attempt<ContentComparison>(
    mayDiffer ? compareContent(context, source, repo, index, { head, scope, job }) : { files: NO_CHANGES },
  );
  const distance = await attempt(
    head.commit ? (moved ? source.distance(index.commit, head.commit, job.signal) : NO_DISTANCE) : undefined,
  );
  const finding = (content: Awaited<typeof comparing>): Finding => ({
    ref: head.ref,
    check: {
      ...facts,
      distance: distance.value ? { ahead: distance.value.ahead, behind: distance.value.behind } : null,
      changedFiles: content.value ? deltaSize(content.value.files) : null,
      uncommittedFiles: content.value?.uncommittedFiles,
      error: content.failure ?? distance.failure ?? facts.error,
    },
    missing: {
      commits: distance.value?.missing.slice(0, COMMITS_LISTED) ?? [],
      files: content.value?.files ?? NO_CHANGES,
    },
  });
  // The count needs commits only, so it is shown while the files are still being downloaded.
  if (isFixed && moved && distance.value) await recordEarly(finding({}));
  return finding(await comparing);
}

async function attempt<T>(work: T | Promise<T>): Promise<{ value?: T; failure?: Failure }> {
  try {
    return { value: await work };
  } catch (error) {
    return { failure: toFailure(error) };
  }
}

interface ContentComparison {
  files: Delta<RepoPath>;
  uncommittedFiles?: number;
}

/** What a build would change, found by the same scan that a build makes. */
async function compareContent(
  context: Context,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  { head, scope, job }: { head: Head; scope: Scope; job: Job },
): Promise<ContentComparison> {
  const live = await context.catalog.snapshot(index.snapshot);
  if (!live) throw damaged();
  const indexed = new Set(listFiles(live.tree).map(({ blob }) => blob));
  return context.locks.hold(LOCK.source(repo.sourceId), 'exclusive', () =>
    source.withTree(head, job, async (tree) => {
      const scanned = await scan(context, tree, { repoId: repo.id, scope, earlier: live, job });
      const reasons = new Map<BlobId, SkipReason | undefined>();
      // Where a read is a download, a file in a known language is taken to be text.
      const unseen = scanned.candidates.filter(
        ({ blob, path }) => !indexed.has(blob) && (!tree.expect || languageOfPath(path) === 'other'),
      );
      tree.expect?.(unseen);
      for (const file of unseen) reasons.set(file.blob, readContent(await tree.read(file)).skip);
      const now = settle(scanned, ({ blob }) => reasons.get(blob));
      return { files: diffTrees(live.tree, now.tree), uncommittedFiles: uncommittedCount(now) };
    }),
  );
}
