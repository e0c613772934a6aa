/** Finds the files that the rules admit, and their blob ids. */
import pMap from 'p-map';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { Rules } from '../../core/inclusion/rules';
import { type FolderRules, IGNORE_FILES, type Scope } from '../../core/inclusion/scope';
import { depthOf, folderOf, isWithin, joinPath, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import type { SkippedPath } from '../../core/snapshot/snapshot';
import type { Job, Limits, SourceTree } from '../ports';
import { ignoreFilesIn } from './ignore-files';
import { enforce } from './limits';

const CALLS_IN_FLIGHT = 32;
/** A snapshot nests as its folders do, and storage refuses a record that is a few thousand levels deep. */
const DEEPEST = 128;

export interface WalkedFolder {
  id: string | undefined;
  rules: FolderRules;
  /** The entries that git does not track. It is empty in an untracked folder, unless a checkout starts there. */
  untracked: RepoPath[];
  files: TreeFile[];
  skipped: SkippedPath[];
  inside: Map<RepoPath, WalkedFolder>;
}

interface Visit {
  path: RepoPath;
  rules: Rules;
  tracked: boolean;
  /** What an earlier walk found there under the same rules. */
  earlier: WalkedFolder | undefined;
  outer: Pick<WalkedFolder, 'inside' | 'skipped'>;
}

/** Returns every folder that was entered, the top first. A folder whose id is as in `earlier` is not read again. */
export async function walk(
  tree: SourceTree,
  scope: Scope,
  { earlier, limits, job }: { earlier: WalkedFolder | undefined; limits: Limits; job: Job },
): Promise<WalkedFolder[]> {
  const { root } = scope;
  const admitted: [RepoPath, WalkedFolder][] = [];
  /** The folders that have a symlinked ignore file. */
  const withLinkedRules = new Set<RepoPath>();
  const visit = async ({
    path: folder,
    rules: around,
    tracked: isTracked,
    earlier,
    outer,
  }: Visit): Promise<Visit[]> => {
    const id = tree.folderId?.(folder);
    if (id && earlier?.id === id) {
      outer.inside.set(folder, earlier);
      return [];
    }
    const entries = await tree.list(folder).catch((error: unknown) => {
      if (isWithin(root, folder) || !hasCode(error, 'source-missing')) throw error;
      outer.skipped.push({ path: `${folder}/`, reason: { kind: 'unavailable', cause: toFailure(error).message } });
    });
    if (!entries) return [];
    const git = await tree.gitRules?.(folder);
    const own = { path: folder, ignoreFiles: await ignoreFilesIn(tree, folder, entries), ...(git && { git }) };
    const rules = around.with(own, isTracked);
    const found: WalkedFolder = { id, rules: own, untracked: [], files: [], skipped: [], inside: new Map() };
    outer.inside.set(folder, found);
    if (entries.some(({ name, kind }) => kind === 'symlink' && IGNORE_FILES.includes(name)))
      withLinkedRules.add(folder);
    const known = earlier && JSON.stringify(earlier.rules) === JSON.stringify(own) ? earlier.inside : undefined;
    const deeper: Visit[] = [];
    for (const { name, kind, tracked, unavailable } of entries) {
      const path = joinPath(folder, name);
      const leadsToRoot = kind === 'folder' && isWithin(root, path);
      if (!leadsToRoot && !isWithin(path, root)) continue;
      if (!tracked && (isTracked || git)) found.untracked.push(path);
      let verdict = rules.verdictOn(path, kind, tracked);
      const cause =
        unavailable ?? (kind === 'folder' && depthOf(path) >= DEEPEST && `More than ${DEEPEST} folders deep`);
      if (cause && (!verdict || verdict instanceof Rules)) verdict = { kind: 'unavailable', cause };
      if (verdict instanceof Rules)
        deeper.push({ path, rules: verdict, tracked, earlier: known?.get(path), outer: found });
      else if (verdict) found.skipped.push({ path: kind === 'folder' ? `${path}/` : path, reason: verdict });
      else admitted.push([path, found]);
    }
    enforce(limits, 'files', admitted.length);
    job.report({ phase: 'listing', done: admitted.length });
    return deeper;
  };
  const concurrently = { concurrency: CALLS_IN_FLIGHT, signal: job.signal };
  const folders: WalkedFolder['inside'] = new Map();
  const outer = { inside: folders, skipped: [] };
  let level: Visit[] = [{ path: '', rules: Rules.atTop(scope), tracked: true, earlier, outer }];
  while (level.length > 0) level = (await pMap(level, visit, concurrently)).flat();
  for (const { inside } of folders.values()) for (const [path, folder] of inside) folders.set(path, folder);
  // A symlink's target can change while the ids of its folder and their ancestors do not, so those ids are dropped.
  for (const folder of withLinkedRules) {
    (folders.get(folder) as WalkedFolder).id = undefined;
    withLinkedRules.add(folderOf(folder));
  }
  if (!folders.has(root))
    throw new TidemarkError(
      'root-not-found',
      `There is no folder “${root}” in this ref. Check its spelling and letter case.`,
    );

  let done = 0;
  const identify = async ([path, { files, skipped }]: [RepoPath, WalkedFolder]): Promise<void> => {
    const blob = await tree.identify(path);
    if (typeof blob === 'string') files.push({ path, blob });
    else skipped.push({ path, reason: blob });
    job.report({ phase: 'listing', done: ++done, total: admitted.length });
  };
  await pMap(admitted, identify, concurrently);
  return [...folders.values()];
}
