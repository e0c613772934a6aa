/** Supplies files to a graph query, reading and parsing only those that the query reaches. */
import type { Definition } from '../chunking/outline';
import type { RepoPath } from '../paths';
import type { GraphFile, Links } from './links';
import type { Modules } from './modules';
import type { FileScopes } from './scopes';

/** This is thrown for data that is not loaded yet, so that the resolver can be synchronous. `retryUntilLoaded` retries. */
export class Pending {
  readonly read: Promise<unknown>;

  constructor(read: Promise<unknown>) {
    this.read = read;
  }
}

export interface GraphSource {
  /** The files are sorted by path. */
  readonly files: ReadonlyMap<RepoPath, GraphFile>;
  readonly modules: Modules;
  /** Whether the parse limit has caused a file to be skipped. */
  readonly isCut: boolean;

  /** This method and the next two may throw `Pending`. It returns undefined for a file that is not parsed. */
  scopesOf(file: GraphFile): FileScopes | undefined;
  filesDefining(name: string): readonly GraphFile[];
  definitionsOf(files: readonly GraphFile[]): Definition[][];

  /** An async `scopesOf` for scans of many files. It reserves part of the parse limit for the files they refer to. */
  parse(file: GraphFile): Promise<FileScopes | undefined>;
  linksOf(files: readonly GraphFile[]): Promise<(Links | undefined)[]>;
  textsOf(files: readonly GraphFile[]): Promise<string[]>;
  /** Every match of `pattern` has `literal` in it. */
  filesMatching(literal: string, pattern: RegExp): Promise<GraphFile[]>;
  filesImportingDefaults(): Promise<readonly GraphFile[]>;
  /** Yields to other work now and then, and throws once the query is aborted. */
  pace(): Promise<void> | undefined;
}

/** `work` is run again after each read, so it must change nothing but caches. */
export async function retryUntilLoaded<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (thrown) {
      if (!(thrown instanceof Pending)) throw thrown;
      await thrown.read;
    }
  }
}

/** Runs `retryUntilLoaded` for each item, in batches, so that items whose data is loaded cost no `await`. */
export async function mapUntilLoaded<T, R>(
  source: GraphSource,
  items: readonly T[],
  work: (item: T) => R,
): Promise<R[]> {
  const results: R[] = [];
  while (results.length < items.length) {
    const end = Math.min(items.length, results.length + 500);
    await retryUntilLoaded(() => {
      while (results.length < end) results.push(work(items[results.length]));
    });
    await source.pace();
  }
  return results;
}
