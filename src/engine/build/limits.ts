/** How large one repo may be, and what to tell the user about one that is larger. */
import pMap from 'p-map';
import { remembered, sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { compareText, folderOf, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { counted, grouped, listed } from '../../core/wording';
import type { Limits, SourceTree } from '../ports';

export const LIMITS: Limits = { files: 500_000, chunks: 3_000_000 };

/** A walk stops counting this far past the limit. */
export const FILES_COUNTED_PAST_LIMIT = 500_000;

const FOLDERS_NAMED = 3;
const NEARLY_ALL = 0.9;

/** This is well above the mean, so that only a repo that is clearly too large is refused on an estimate. */
const BYTES_PER_CHUNK = 1200;
const FILES_SAMPLED = 250;
const SAMPLE_READS_IN_FLIGHT = 8;
/** Fewer files than this are not worth a sample. */
const FEWEST_TO_SAMPLE = 2000;

/** Each amount counts only the files that are directly in the folder. A folder may occur more than once. */
type Amounts = readonly [folder: RepoPath, amount: number][];

/** `isCutShort` says that the walk stopped before it had counted all files. */
export function enforceFiles(limits: Limits, folders: Amounts, { isCutShort }: { isCutShort: boolean }): void {
  if (sum(folders.map(([, files]) => files)) > limits.files)
    throw refusal(folders, limits.files, 'file', isCutShort ? 'over ' : '');
}

/** With `isEstimate`, the counts are lower bounds, such as those of `fewestChunks`. */
export function enforceChunks(
  limits: Limits,
  files: readonly { path: RepoPath; chunks: number }[],
  { isEstimate = false } = {},
): void {
  if (Math.round(sum(files.map(({ chunks }) => chunks))) <= limits.chunks) return;
  const folders: Amounts = files.map(({ path, chunks }) => [folderOf(path), chunks]);
  throw refusal(folders, limits.chunks, 'chunk', isEstimate ? 'about ' : '');
}

export const fewestChunks = (bytes: number): number => bytes / BYTES_PER_CHUNK;

/** Gives each file's bytes. Where the source does not know them, it gives a sample's mean, or one chunk's worth. */
export async function estimateSizes(tree: SourceTree, files: readonly TreeFile[]): Promise<number[]> {
  const sizes = files.map((file) => tree.sizeOf?.(file));
  const unknown = files.filter((_, i) => sizes[i] === undefined);
  const guess = unknown.length < FEWEST_TO_SAMPLE ? BYTES_PER_CHUNK : await meanSize(tree, unknown);
  return sizes.map((size) => size ?? guess);
}

async function meanSize(tree: SourceTree, files: readonly TreeFile[]): Promise<number> {
  const sample = Array.from({ length: FILES_SAMPLED }, (_, i) => files[Math.floor((i * files.length) / FILES_SAMPLED)]);
  const sizeOf = async (file: TreeFile): Promise<number> => (await tree.read(file)).length;
  return Math.round(sum(await pMap(sample, sizeOf, { concurrency: SAMPLE_READS_IN_FLIGHT })) / FILES_SAMPLED);
}

function refusal(amounts: Amounts, limit: number, noun: string, qualifier: string): TidemarkError {
  const top = tally(amounts);
  const total = Math.round(top.amount);
  const largest = largestFolders(top).map(({ path, amount }) => `${path}/ (${grouped(Math.round(amount))})`);
  const sentences = [
    `This repo has ${qualifier}${counted(total, noun)} to index, ${qualifier}${grouped(total - limit)} more than the limit of ${grouped(limit)}.`,
    largest.length > 0 && `The largest ${largest.length > 1 ? 'folders are' : 'folder is'} ${listed(largest)}.`,
    'Index a sub-folder, or add exclude patterns.',
  ];
  return new TidemarkError('too-large', sentences.filter(Boolean).join(' '));
}

interface Tally {
  path: RepoPath;
  /** This includes all that is below the folder. */
  amount: number;
  inside: Tally[];
}

function tally(amounts: Amounts): Tally {
  const top: Tally = { path: '', amount: 0, inside: [] };
  const byPath = new Map([['', top]]);
  const at = (path: RepoPath): Tally =>
    remembered(byPath, path, () => {
      const folder: Tally = { path, amount: 0, inside: [] };
      at(folderOf(path)).inside.push(folder);
      return folder;
    });
  for (const [path, amount] of amounts) at(path).amount += amount;
  // A folder was added after the one that holds it.
  for (const { path, amount } of [...byPath.values()].slice(1).reverse()) at(folderOf(path)).amount += amount;
  return top;
}

/**
 * Names folders that are worth excluding. One that holds nearly the whole repo gives way to its sub-folders, unless
 * its own files are the bulk of it. Any other gives way to a sub-folder that holds nearly all of it.
 */
function largestFolders(top: Tally): Tally[] {
  const choose = (folder: Tally): Tally[] => {
    const { amount, inside } = folder;
    const isBulkBelow = sum(inside.map((one) => one.amount)) > amount / 2;
    if (amount >= NEARLY_ALL * top.amount && isBulkBelow) return inside.flatMap(choose);
    if (amount === 0 || amount === top.amount) return inside.flatMap(choose);
    const main = inside.find((one) => one.amount >= NEARLY_ALL * amount);
    return main ? choose(main) : [folder];
  };
  return choose(top)
    .sort((a, b) => b.amount - a.amount || compareText(a.path, b.path))
    .slice(0, FOLDERS_NAMED);
}
