/** Compares the live index with its source, by commits and by content. Whatever cannot be learnt is null, with the cause. */
import { toFailure } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { readContent } from '../../core/inclusion/content';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import type { RepoPath } from '../../core/paths';
import { type BlobId, type Delta, deltaSize, diffTrees, listFiles } from '../../core/snapshot/merkle';
import type { Missing } from '../api';
import { scan, settle } from '../build/scan';
import { type Context, LOCK, quietJob } from '../context';
import type { Head, Job, Source } from '../ports';
import { readRecord } from '../storage/read';
import type { CheckRecord, LiveIndex, RepoRecord } from '../storage/records';

const COMMITS_LISTED = 200;
const NO_CHANGES: Delta<RepoPath> = { added: [], modified: [], removed: [] };
const NO_DISTANCE: Distance = { ahead: 0, missing: [] };

export async function checkRepo(context: Context, repoId: string): Promise<RepoRecord> {
  for (;;) {
    const repo = await context.repos.get(repoId);
    const { index } = repo;
    if (!index) return repo;
    const { check, missing } = await compare(context, repo, index);
    const after = await context.repos.edit(repoId, (now, along) => {
      if (now.index?.builtAt !== index.builtAt) return;
      now.check = check;
      if (missing) along.push({ table: 'missing', key: repoId, value: missing });
    });
    // Otherwise a build ended meanwhile, and this answer is about an index that is gone.
    if (after.index?.builtAt === index.builtAt) return after;
  }
}

async function compare(
  context: Context,
  repo: RepoRecord,
  index: LiveIndex,
): Promise<{ check: CheckRecord; missing?: Missing }> {
  const source = context.sources.open(repo);
  const job = quietJob();
  const { check: last } = repo;
  let head: Head;
  try {
    head = await source.head(job.signal);
  } catch (error) {
    const known = { checkedAt: last?.checkedAt ?? null, headCommit: last?.headCommit ?? null };
    return { check: { ...known, distance: null, changedFiles: null, error: toFailure(error) } };
  }
  const checkedAt = new Date().toISOString();
  const isFinal = !last?.error || last.error.code === 'history-unavailable';
  if (last && isFinal && last.headCommit === head.commit) return { check: { ...last, checkedAt } };

  const moved = head.commit !== index.commit;
  // Content first: the commit that it fetches often settles the count with no further request.
  const [compared] = await Promise.allSettled([
    moved ? changedFiles(context, source, repo, index, head, job) : NO_CHANGES,
  ]);
  const [counted] = await Promise.allSettled([
    moved && index.commit && head.commit ? source.distance(index.commit, head.commit, job.signal) : NO_DISTANCE,
  ]);
  const distance = counted.status === 'fulfilled' ? counted.value : undefined;
  const files = compared.status === 'fulfilled' ? compared.value : undefined;
  const failure = [compared, counted].find((outcome) => outcome.status === 'rejected');
  return {
    check: {
      checkedAt,
      headCommit: head.commit,
      distance: distance ? { ahead: distance.ahead, behind: distance.missing.length } : null,
      changedFiles: files ? deltaSize(files) : null,
      error: failure && toFailure(failure.reason),
    },
    missing: { commits: distance?.missing.slice(0, COMMITS_LISTED) ?? [], files: files ?? NO_CHANGES },
  };
}

/** What a build would change, found by the same scan that a build makes. */
async function changedFiles(
  { store, locks }: Context,
  source: Source,
  repo: RepoRecord,
  index: LiveIndex,
  head: Head,
  job: Job,
): Promise<Delta<RepoPath>> {
  const live = await readRecord(store, 'snapshots', index.snapshot);
  const indexed = new Set(listFiles(live.tree).map(({ blob }) => blob));
  return locks.hold(LOCK.source(repo.sourceId), 'exclusive', () =>
    source.withTree(head, job, async (tree) => {
      const scanned = await scan(tree, repo.root, live, job);
      const reasons = new Map<BlobId, SkipReason | undefined>();
      for (const file of scanned.candidates) {
        if (!indexed.has(file.blob)) reasons.set(file.blob, readContent(await tree.read(file)).skip);
      }
      return diffTrees(live.tree, settle(scanned, ({ blob }) => reasons.get(blob)).tree);
    }),
  );
}
