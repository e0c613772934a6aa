/** Cuts a build's files into batches, each of which becomes one segment. */
import { roleOf } from '../../core/inclusion/role';
import { languageOfPath } from '../../core/languages';
import { compareText } from '../../core/paths';

export interface BatchLimit {
  bytes: number;
  files: number;
}

interface Sized {
  path: string;
  bytes: number;
}

/** Batches start small so that the first hits come soon, and grow because each segment must be written and merged. */
const FIRST_BYTES = 60_000;
/** The batches that are being analysed have at most this many bytes in all, which bounds a build's memory. */
const BYTES_IN_FLIGHT = 32_000_000;
/** A larger file counts four times. It is mostly a table of names, and each new name takes memory. */
const DENSE_BYTES = 200_000;
const LEAST = { bytes: 500_000, files: 250 };
const MOST_FILES = 8000;
/** A question's batches are small, so that all workers share them and another question can cut in. */
const URGENT_BYTES = { least: 100_000, most: 2_000_000 };

/** `limitAt` is given how many bytes the earlier batches have. A batch is made only when it is asked for. */
export function* batchesOf<File extends Sized>(
  files: Iterable<File>,
  limitAt: (bytesSent: number) => BatchLimit,
): Generator<File[]> {
  let batch: File[] = [];
  let [bytes, weight, bytesSent, limit] = [0, 0, 0, limitAt(0)];
  for (const file of files) {
    batch.push(file);
    bytes += file.bytes;
    weight += file.bytes > DENSE_BYTES ? 4 * file.bytes : file.bytes;
    if (weight < limit.bytes && batch.length < limit.files) continue;
    yield batch;
    [batch, bytes, weight, bytesSent] = [[], 0, 0, bytesSent + bytes];
    limit = limitAt(bytesSent);
  }
  if (batch.length > 0) yield batch;
}

export const mostBatchBytes = (workers: number): number => BYTES_IN_FLIGHT / Math.max(2, workers);

/** Batches shrink again towards the end, so that the workers finish together. */
export function batchLimit(total: BatchLimit, workers: number): (bytesSent: number) => BatchLimit {
  return (bytesSent) => {
    const share = (1 - bytesSent / Math.max(1, total.bytes)) / (2 * workers + 1);
    const bytes = Math.max(LEAST.bytes, share * total.bytes);
    return {
      bytes: Math.min(mostBatchBytes(workers), FIRST_BYTES + bytesSent / workers, bytes),
      files: Math.min(MOST_FILES, Math.max(LEAST.files, share * total.files)),
    };
  };
}

export function urgentLimit(total: BatchLimit, workers: number): () => BatchLimit {
  const bytes = Math.min(URGENT_BYTES.most, Math.max(URGENT_BYTES.least, total.bytes / (2 * workers)));
  return () => ({ bytes, files: MOST_FILES });
}

/**
 * Source code goes first, for searches during the build. Sorting by language lets few workers load rare grammars. Each
 * group reads through the whole pack, so there must be few of them.
 */
export function inBuildOrder<File extends Sized>(files: readonly File[]): File[] {
  return files
    .map((file) => {
      const language = languageOfPath(file.path);
      return { file, order: `${Number(roleOf(file.path, language) !== 'source')} ${language} ${file.path}` };
    })
    .sort((a, b) => compareText(a.order, b.order))
    .map(({ file }) => file);
}
