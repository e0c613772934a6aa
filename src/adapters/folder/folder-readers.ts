/** Shares the work of one scan, or of one search for changes, among the reader workers once there is enough of it. */
import { inGroupsOf } from '../../core/collections';
import type { RepoPath } from '../../core/paths';
import type { FolderLocation } from '../../engine/storage/records';
import type { Readers, ReaderTasks } from '../readers/readers';
import type { ContentIds } from './content-ids';
import { unpackFacts } from './file-facts';
import type { FileFacts, Folders, Peek, Period } from './folder';

export interface FolderPorts {
  folders: Folders;
  readers: Readers;
}

export interface HashedFile {
  facts: FileFacts;
  /** A file that is too large has none. */
  ids: ContentIds | undefined;
  seen: Period;
}

/**
 * Up to `worthAWorker` paths, the engine's own thread is done before a worker would have started. With `helpsHere`, it
 * also takes the batches that no worker has taken, so a worker that is slow to start delays little.
 */
const WORK = {
  hashes: { worthAWorker: 1000, batchSize: 1024, helpsHere: false },
  files: { worthAWorker: 10_000, batchSize: 4096, helpsHere: true },
  listings: { worthAWorker: 2000, batchSize: 256, helpsHere: true },
};
/** Fewer paths than this are not queued behind a worker's batches. The walk waits for each ignore file, for one. */
const FEW_PATHS = 8;

type Work = keyof typeof WORK;

export class FolderReaders {
  /** Only a folder on disk has this. */
  readonly peek: Peek | undefined;
  readonly #readers: Readers;
  readonly #location: FolderLocation | undefined;
  readonly #asked: Record<Work, number> = { hashes: 0, files: 0, listings: 0 };

  constructor({ folders, readers }: FolderPorts, location: FolderLocation | undefined) {
    this.#readers = readers;
    this.#location = location;
    const here = location && folders.peek?.(location);
    if (!here) return;
    this.peek = {
      files: (paths) =>
        this.#share('files', paths, here.files, async (tasks, batch) =>
          unpackFacts(await tasks.peekFiles(location, batch)),
        ),
      listings: (paths) =>
        this.#share('listings', paths, here.listings, (tasks, batch) => tasks.peekListings(location, batch)),
    };
  }

  /** Gives undefined for each file that the caller must read itself, which is all of them if they are few. */
  async hash(paths: readonly RepoPath[], signal?: AbortSignal): Promise<(HashedFile | undefined)[]> {
    const location = this.#location;
    const leave = async (batch: readonly RepoPath[]): Promise<(HashedFile | undefined)[]> => batch.map(() => undefined);
    if (!location) return leave(paths);
    return this.#share('hashes', paths, leave, async (tasks, batch) => {
      if (signal?.aborted) return leave(batch);
      const from = Date.now();
      const { facts, blobs, blobsWithLf } = await tasks.hashFiles(location, batch);
      const seen = { from, until: Date.now() };
      return unpackFacts(facts).map((facts, i) => {
        const blob = blobs[i];
        return facts && { facts, seen, ids: blob ? { blob, blobWithLf: blobsWithLf.get(i) } : undefined };
      });
    });
  }

  /** The work of a worker that crashes or cannot be loaded is done `here`, with the same result. */
  async #share<T>(
    work: Work,
    paths: readonly RepoPath[],
    here: (batch: readonly RepoPath[]) => Promise<T[]>,
    inWorker: (tasks: ReaderTasks, batch: RepoPath[]) => Promise<T[]>,
  ): Promise<T[]> {
    this.#asked[work] += paths.length;
    const { worthAWorker, batchSize, helpsHere } = WORK[work];
    if (this.#asked[work] < worthAWorker || paths.length < FEW_PATHS) return here(paths);
    const batches = inGroupsOf(batchSize, paths);
    const results: T[][] = [];
    let next = 0;
    const takeBatches = async (run: (batch: RepoPath[]) => Promise<T[]>): Promise<void> => {
      for (let i = next++; i < batches.length; i = next++) results[i] = await run(batches[i]);
    };
    const workers = Array.from({ length: Math.max(1, this.#readers.size - Number(helpsHere)) }, () =>
      takeBatches((batch) => this.#readers.run((tasks) => inWorker(tasks, batch)).catch(() => here(batch))),
    );
    await Promise.all([...workers, helpsHere && takeBatches(here)]);
    return ([] as T[]).concat(...results);
  }
}
