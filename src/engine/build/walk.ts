/** Finds the files that the rules admit, and their blob ids. */
import pMap from 'p-map';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import { Rules } from '../../core/inclusion/rules';
import { type FolderRules, IGNORE_FILES, type Scope } from '../../core/inclusion/scope';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { compareText, depthOf, folderOf, isWithin, joinPath, type RepoPath } from '../../core/paths';
import type { Job, Limits, SourceTree, TreeEntry } from '../ports';
import { AdmittedFiles, CALLS_IN_FLIGHT, type FolderFiles } from './admitted-files';
import { ignoreFilesIn } from './ignore-files';
import { enforceFiles, FILES_COUNTED_PAST_LIMIT } from './limits';

/** A snapshot nests as its folders do, and storage refuses a record that is a few thousand levels deep. */
const DEEPEST = 128;

export interface WalkedFolder extends FolderFiles {
  id: string | undefined;
  rules: FolderRules;
  /** The entries that git does not track. It is empty in an untracked folder, unless a checkout starts there. */
  untracked: RepoPath[];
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

interface WalkOptions {
  earlier: WalkedFolder | undefined;
  limits: Limits;
  job: Job;
}

/** Returns every folder that was entered, the top first. A folder whose id is as in `earlier` is not read again. */
export async function walk(tree: SourceTree, scope: Scope, options: WalkOptions): Promise<WalkedFolder[]> {
  const admitted = new AdmittedFiles(tree, options.job);
  try {
    const folders = await listFolders(tree, scope, options, admitted);
    await admitted.identifyRest();
    return folders;
  } finally {
    admitted.stop();
    await admitted.idle();
  }
}

async function listFolders(
  tree: SourceTree,
  scope: Scope,
  { earlier, limits, job }: WalkOptions,
  admitted: AdmittedFiles,
): Promise<WalkedFolder[]> {
  const { root } = scope;
  let isCutShort = false;
  /** The folders that have a symlinked ignore file. */
  const withLinkedRules = new Set<RepoPath>();
  const visit = async ({
    path: folder,
    rules: around,
    tracked: isTracked,
    earlier,
    outer,
  }: Visit): Promise<Visit[]> => {
    isCutShort ||= admitted.count > limits.files + FILES_COUNTED_PAST_LIMIT;
    if (isCutShort) return [];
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
    const found: WalkedFolder = {
      id,
      rules: own,
      untracked: [],
      admitted: 0,
      files: [],
      skipped: [],
      inside: new Map(),
    };
    outer.inside.set(folder, found);
    if (entries.some(({ name, kind }) => kind === 'symlink' && IGNORE_FILES.includes(name)))
      withLinkedRules.add(folder);
    const known = earlier && JSON.stringify(earlier.rules) === JSON.stringify(own) ? earlier.inside : undefined;
    const deeper: Visit[] = [];
    const listsUntracked = isTracked || git !== undefined;
    entries.forEach((entry) => {
      const { kind, tracked } = entry;
      const path = joinPath(folder, entry.name);
      if (!isWithin(path, root) && !(kind === 'folder' && isWithin(root, path))) return;
      if (!tracked && listsUntracked) found.untracked.push(path);
      const verdict = verdictOn(rules, path, entry);
      if (verdict instanceof Rules)
        deeper.push({ path, rules: verdict, tracked, earlier: known?.get(path), outer: found });
      else if (verdict) found.skipped.push({ path: kind === 'folder' ? `${path}/` : path, reason: verdict });
      else admitted.add(path, found);
    });
    // Past the limit the walk only counts, so that the refusal can say by how much.
    if (admitted.count <= limits.files) admitted.identifyFullBatch();
    else admitted.stop();
    job.report({ phase: 'listing', done: admitted.count });
    return deeper;
  };
  const concurrently = { concurrency: CALLS_IN_FLIGHT, signal: job.signal };
  const folders: WalkedFolder['inside'] = new Map();
  const outer = { inside: folders, skipped: [] };
  let level: Visit[] = [{ path: '', rules: Rules.atTop(scope), tracked: true, earlier, outer }];
  while (level.length > 0) level = (await pMap(level, visit, concurrently)).flat();
  for (const { inside } of folders.values()) for (const [path, folder] of inside) folders.set(path, folder);
  enforceFiles(
    limits,
    [...folders].map(([folder, { admitted }]) => [folder, admitted]),
    { isCutShort },
  );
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
  // In one order from scan to scan, the files can be compared with the last ones in a single pass.
  return [...folders.values()].sort((a, b) => compareText(a.rules.path, b.rules.path));
}

function verdictOn(
  rules: Rules,
  path: RepoPath,
  { kind, tracked, unavailable }: TreeEntry,
): Rules | SkipReason | undefined {
  const verdict = rules.verdictOn(path, kind, tracked);
  const cause = unavailable ?? (kind === 'folder' && depthOf(path) >= DEEPEST && `More than ${DEEPEST} folders deep`);
  return cause && (!verdict || verdict instanceof Rules) ? { kind: 'unavailable', cause } : verdict;
}
