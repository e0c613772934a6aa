/** Identifies the files that a walk admits, and adds each to its folder's files or skipped paths. */
import pLimit from 'p-limit';
import pMap from 'p-map';
import type { SkipReason } from '../../core/inclusion/skip-reason';
import type { RepoPath } from '../../core/paths';
import type { BlobId, TreeFile } from '../../core/snapshot/merkle';
import type { SkippedPath } from '../../core/snapshot/snapshot';
import type { Job, SourceTree } from '../ports';

export const CALLS_IN_FLIGHT = 32;
const BATCH_FILES = 2048;
const BATCHES_IN_FLIGHT = 8;

export interface FolderFiles {
  /** How many of its files the rules admit. Some may be skipped when they are identified. */
  admitted: number;
  files: TreeFile[];
  skipped: SkippedPath[];
}

export class AdmittedFiles {
  count = 0;
  readonly #tree: SourceTree;
  readonly #job: Job;
  readonly #stopped = new AbortController();
  readonly #signal: AbortSignal;
  readonly #limit = pLimit(BATCHES_IN_FLIGHT);
  readonly #batches: Promise<unknown>[] = [];
  #waiting: { paths: RepoPath[]; folders: FolderFiles[] } = { paths: [], folders: [] };
  #identified = 0;
  #isWalking = true;

  constructor(tree: SourceTree, job: Job) {
    [this.#tree, this.#job] = [tree, job];
    this.#signal = AbortSignal.any([job.signal, this.#stopped.signal]);
  }

  add(path: RepoPath, folder: FolderFiles): void {
    this.#waiting.paths.push(path);
    this.#waiting.folders.push(folder);
    folder.admitted++;
    this.count++;
  }

  identifyFullBatch(): void {
    if (this.#tree.identifyAll && this.#waiting.paths.length >= BATCH_FILES) this.#identifyWaiting();
  }

  async identifyRest(): Promise<void> {
    this.#isWalking = false;
    this.#identifyWaiting();
    await Promise.all(this.#batches);
  }

  stop(): void {
    this.#stopped.abort();
  }

  /** Resolves once nothing is being read any more. */
  async idle(): Promise<void> {
    await Promise.allSettled(this.#batches);
  }

  #identifyWaiting(): void {
    const [tree, signal, { paths, folders }] = [this.#tree, this.#signal, this.#waiting];
    this.#waiting = { paths: [], folders: [] };
    const file = (blob: BlobId | SkipReason, i: number): void => {
      if (typeof blob === 'string') folders[i].files.push({ path: paths[i], blob });
      else folders[i].skipped.push({ path: paths[i], reason: blob });
    };
    const oneByOne = async (path: RepoPath, i: number): Promise<void> => {
      file(await tree.identify(path), i);
      this.#report(1);
    };
    const batch = this.#limit(async () => {
      signal.throwIfAborted();
      if (!tree.identifyAll) return pMap(paths, oneByOne, { concurrency: CALLS_IN_FLIGHT, signal });
      (await tree.identifyAll(paths, signal)).forEach(file);
      return this.#report(paths.length);
    });
    // A failure is thrown by `identifyRest`, and must not count as unhandled until then.
    batch.catch(() => {});
    this.#batches.push(batch);
  }

  #report(more: number): void {
    this.#identified += more;
    if (!this.#isWalking) this.#job.report({ phase: 'listing', done: this.#identified, total: this.count });
  }
}
