/** Where a question finds its files. It reads and parses only those that the question leads to. */
import type { Definition } from '../chunking/outline';
import type { RepoPath } from '../paths';
import type { GraphFile, Links } from './links';
import type { Modules } from './modules';
import type { FileScopes } from './scopes';

/** Thrown for what has not been read yet, so that the resolver can be written as if everything had been. */
export class Pending {
  readonly read: Promise<unknown>;

  constructor(read: Promise<unknown>) {
    this.read = read;
  }
}

export interface GraphSource {
  /** In order of path. */
  readonly files: ReadonlyMap<RepoPath, GraphFile>;
  readonly modules: Modules;
  /** Whether some file was not parsed, to keep within the limit. */
  readonly isCut: boolean;

  /** These three may throw `Pending`. Undefined for a file that is not parsed. */
  scopesOf(file: GraphFile): FileScopes | undefined;
  filesDefining(name: string): readonly GraphFile[];
  definitionsOf(files: readonly GraphFile[]): Definition[][];

  /** As `scopesOf`, for going through many files. It leaves a part of the limit for those that they refer to. */
  parse(file: GraphFile): Promise<FileScopes | undefined>;
  linksOf(files: readonly GraphFile[]): Promise<(Links | undefined)[]>;
  textsOf(files: readonly GraphFile[]): Promise<string[]>;
  /** Every match of `pattern` has `literal` in it. */
  filesMatching(literal: string, pattern: RegExp): Promise<GraphFile[]>;
  filesImportingDefaults(): Promise<readonly GraphFile[]>;
  /** Gives other work its turn now and then, and rejects once the question is aborted. */
  pace(): Promise<void> | undefined;
}

/** `work` is run again after each read, so it must change nothing but caches. */
export async function whenRead<T>(work: () => T): Promise<T> {
  for (;;) {
    try {
      return work();
    } catch (thrown) {
      if (!(thrown instanceof Pending)) throw thrown;
      await thrown.read;
    }
  }
}

/** As `whenRead` for each item, without waiting where nothing is unread. */
export async function mapWhenRead<T, R>(source: GraphSource, items: readonly T[], work: (item: T) => R): Promise<R[]> {
  const results: R[] = [];
  while (results.length < items.length) {
    const end = Math.min(items.length, results.length + 500);
    await whenRead(() => {
      while (results.length < end) results.push(work(items[results.length]));
    });
    await source.pace();
  }
  return results;
}
