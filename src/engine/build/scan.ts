import pMap from 'p-map';
import { TidemarkError } from '../../core/errors';
import { decodeText } from '../../core/inclusion/content';
import { IGNORE_FILES, Rules, type UserPatterns } from '../../core/inclusion/rules';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { compareText, isWithin, joinPath, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { type SkippedPath, type Snapshot, takeSnapshot, type Uncommitted } from '../../core/snapshot/snapshot';
import type { Job, SourceTree, Store, TreeEntry } from '../ports';
import { readPreferences } from '../storage/read';
import type { RepoRecord } from '../storage/records';

const CALLS_IN_FLIGHT = 32;

/** Everything besides the source that decides which files are indexed. */
export interface Scope extends UserPatterns {
  root: RepoPath;
}

export async function scopeOf(store: Store, { root, settings: { include, exclude } }: RepoRecord): Promise<Scope> {
  return { root, include, exclude, excludeEverywhere: (await readPreferences(store)).exclude };
}

export interface Scan {
  /** Their content may still rule some of them out. */
  candidates: TreeFile[];
  skipped: SkippedPath[];
  againstHead: Uncommitted | undefined;
}

/** Lists a source for a build or a check. `earlier` spares reading again what its content has already ruled out. */
export async function scan(tree: SourceTree, scope: Scope, earlier: Snapshot | undefined, job: Job): Promise<Scan> {
  const { admitted, skipped } = await walk(tree, scope, job);
  const ruledOut = new Map(earlier?.skipped.map(({ blob, reason }) => [blob, reason]));
  const candidates: TreeFile[] = [];
  let done = 0;
  const identify = async (path: RepoPath): Promise<void> => {
    const blob = await tree.identify(path);
    const reason = typeof blob === 'string' ? ruledOut.get(blob) : undefined;
    if (typeof blob !== 'string') skipped.push({ path, reason: blob });
    else if (reason) skipped.push({ path, reason, blob });
    else candidates.push({ path, blob });
    job.report({ phase: 'listing', done: ++done, total: admitted.length });
  };
  await pMap(admitted, identify, { concurrency: CALLS_IN_FLIGHT, signal: job.signal });
  return { candidates, skipped, againstHead: tree.uncommitted?.(candidates) };
}

async function walk(
  tree: SourceTree,
  scope: Scope,
  job: Job,
): Promise<{ admitted: RepoPath[]; skipped: SkippedPath[] }> {
  const { root } = scope;
  const admitted: RepoPath[] = [];
  const skipped: SkippedPath[] = [];
  let foundRoot = false;

  const visit = async ([folder, outer]: [RepoPath, Rules]): Promise<[RepoPath, Rules][]> => {
    foundRoot ||= folder === root;
    const entries = await tree.list(folder);
    const rules = outer.withIgnoreFiles(folder, await ignoreFilesIn(tree, folder, entries));
    const deeper: [RepoPath, Rules][] = [];
    for (const { name, kind, tracked } of entries) {
      const path = joinPath(folder, name);
      const leadsToRoot = kind === 'folder' && isWithin(root, path);
      if (!leadsToRoot && !isWithin(path, root)) continue;
      const verdict =
        kind === 'folder'
          ? rules.enter(path, tracked)
          : kind === 'file'
            ? rules.reasonAgainst(path, tracked)
            : { kind };
      // A root that the user chose is entered whatever the rules say of it.
      if (leadsToRoot) deeper.push([path, rules.inside(path)]);
      else if (verdict instanceof Rules) deeper.push([path, verdict]);
      else if (verdict) skipped.push({ path: kind === 'folder' ? `${path}/` : path, reason: verdict });
      else admitted.push(path);
    }
    job.report({ phase: 'listing', done: admitted.length });
    return deeper;
  };

  let level: [RepoPath, Rules][] = [['', Rules.atTop(scope, tree.gitExclude ?? '')]];
  while (level.length > 0)
    level = (await pMap(level, visit, { concurrency: CALLS_IN_FLIGHT, signal: job.signal })).flat();
  if (foundRoot) return { admitted, skipped };
  throw new TidemarkError(
    'root-not-found',
    `There is no folder “${root}” in this ref. Check its spelling and letter case.`,
  );
}

async function ignoreFilesIn(
  tree: SourceTree,
  folder: RepoPath,
  entries: readonly TreeEntry[],
): Promise<Map<string, string>> {
  const texts = new Map<string, string>();
  for (const { name } of entries.filter(({ name, kind }) => kind === 'file' && IGNORE_FILES.includes(name))) {
    // Everything in a commit's tree is tracked, so its .gitignore files change nothing.
    if (name === '.gitignore' && !tree.uncommitted) continue;
    const path = joinPath(folder, name);
    const blob = await tree.identify(path);
    if (typeof blob === 'string') texts.set(name, decodeText(await tree.read({ path, blob })));
  }
  return texts;
}

/** The snapshot of a scan, once `reasonAgainst` knows every candidate's content. */
export function settle(
  { candidates, skipped, againstHead }: Scan,
  reasonAgainst: (file: TreeFile) => SkipReason | undefined,
): Snapshot {
  const files: TreeFile[] = [];
  const all = [...skipped];
  for (const file of candidates) {
    const reason = reasonAgainst(file);
    if (reason) all.push({ path: file.path, reason, blob: file.blob });
    else files.push(file);
  }
  if (!againstHead) return takeSnapshot(files, all);
  const unindexed = new Set(all.map(({ path }) => path));
  const indexed = (paths: RepoPath[]): RepoPath[] => paths.filter((path) => !unindexed.has(path)).sort();
  const { added, modified, removed } = againstHead.uncommitted;
  return takeSnapshot(files, all, {
    uncommitted: { added: indexed(added), modified: indexed(modified), removed: indexed(removed) },
    committed: againstHead.committed
      .filter(({ path }) => !unindexed.has(path))
      .sort((a, b) => compareText(a.path, b.path)),
  });
}
