import type { Commit } from '../../core/freshness/distance';
import type { GitObjects, GitTreeEntry } from './objects';
import { parseCommit, parseTree } from './pack-format';

/** The base class for stores that hold objects in git's own format. */
export abstract class RawObjects implements GitObjects {
  commit(id: string): Promise<Commit & { tree: string }> {
    return this.read(id, (bytes) => parseCommit(id, bytes));
  }

  tree(id: string): Promise<GitTreeEntry[]> {
    return this.read(id, parseTree);
  }

  blob(id: string): Promise<Uint8Array> {
    return this.read(id, (bytes) => bytes);
  }

  /** An implementation calls `parse` itself, so that it reports a malformed object like a missing one. */
  protected abstract read<T>(id: string, parse: (bytes: Uint8Array) => T): Promise<T>;
}
