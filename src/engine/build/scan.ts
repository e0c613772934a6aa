import pMap from 'p-map';
import { TidemarkError } from '../../core/errors';
import { reasonByName } from '../../core/inclusion/rules';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import { isWithin, joinPath, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { type SkippedPath, type Snapshot, takeSnapshot } from '../../core/snapshot/snapshot';
import type { Job, SourceTree } from '../ports';

const CALLS_IN_FLIGHT = 32;

export interface Scan {
  /** Their content may still rule some of them out. */
  candidates: TreeFile[];
  skipped: SkippedPath[];
}

/** Lists a source for a build or a check. `earlier` spares reading again what its content has already ruled out. */
export async function scan(tree: SourceTree, root: RepoPath, earlier: Snapshot | undefined, job: Job): Promise<Scan> {
  const ruledOut = new Map(earlier?.skipped.map(({ blob, reason }) => [blob, reason]));
  const found: Scan = { candidates: [], skipped: [] };
  const paths: RepoPath[] = [];
  let foundRoot = false;

  for (let folders: RepoPath[] = ['']; folders.length > 0; ) {
    const deeper: RepoPath[] = [];
    const visit = async (folder: RepoPath): Promise<void> => {
      foundRoot ||= folder === root;
      for (const { name, kind } of await tree.list(folder)) {
        const path = joinPath(folder, name);
        if (kind === 'folder') {
          if (isWithin(path, root) || isWithin(root, path)) deeper.push(path);
        } else if (isWithin(path, root)) {
          const reason = kind === 'file' ? reasonByName(path) : { kind };
          if (reason) found.skipped.push({ path, reason });
          else paths.push(path);
        }
      }
      job.report({ phase: 'listing', done: paths.length });
    };
    await pMap(folders, visit, { concurrency: CALLS_IN_FLIGHT, signal: job.signal });
    folders = deeper;
  }
  if (!foundRoot) {
    throw new TidemarkError(
      'root-not-found',
      `There is no folder “${root}” in this ref. Check its spelling and letter case.`,
    );
  }

  const identify = async (path: RepoPath): Promise<void> => {
    const blob = await tree.identify(path);
    const reason = typeof blob === 'string' ? ruledOut.get(blob) : undefined;
    if (typeof blob !== 'string') found.skipped.push({ path, reason: blob });
    else if (reason) found.skipped.push({ path, reason, blob });
    else found.candidates.push({ path, blob });
  };
  await pMap(paths, identify, { concurrency: CALLS_IN_FLIGHT, signal: job.signal });
  return found;
}

/** The snapshot of a scan, once `reasonAgainst` knows every candidate's content. */
export function settle(
  { candidates, skipped }: Scan,
  reasonAgainst: (file: TreeFile) => SkipReason | undefined,
): Snapshot {
  const files: TreeFile[] = [];
  const all = [...skipped];
  for (const file of candidates) {
    const reason = reasonAgainst(file);
    if (reason) all.push({ path: file.path, reason, blob: file.blob });
    else files.push(file);
  }
  return takeSnapshot(files, all);
}
