/** Reads commits, paths and diffs from git's objects. Objects never change, so its caches last across queries. */
import { LRUCache } from 'lru-cache';
import { remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import type { FileChange, LogEntry } from '../../core/history/commit';
import { compareText, joinPath, type RepoPath } from '../../core/paths';
import { isCommitId } from '../../core/source/remote-address';
import { shortCommit } from '../../core/wording';
import { ambiguousCommit } from './find-ref';
import type { GitTreeEntry } from './objects';
import { parseLogEntry } from './pack-format';
import { entryNamed, unsharedEntries } from './tree-diff';

const NO_TREE = new Uint8Array();
const NAMES_KEPT = 48;
const CHANGES_KEPT = 100_000;

export class ObjectReader {
  readonly bytes: (id: string) => Promise<Uint8Array>;
  #commits = new Map<string, { commit: LogEntry; tree: string }>();
  /** Caches diffs by pair of commits. The gate needs the same diffs for every query about a file that was deleted. */
  #changes = new LRUCache<string, readonly FileChange[]>({
    maxSize: CHANGES_KEPT,
    sizeCalculation: ({ length }) => length + 1,
  });
  /** Caches tree entries by name, then by tree id. Paths in one folder repeat every lookup except the last. */
  readonly #entries = new LRUCache<string, { encoded: Uint8Array; byTree: Map<string, GitTreeEntry | null> }>({
    max: NAMES_KEPT,
  });

  constructor(bytes: (id: string) => Promise<Uint8Array>) {
    this.bytes = bytes;
  }

  /** Returns a reader over another object store that shares this reader's caches of commits and diffs. */
  withStore(bytes: (id: string) => Promise<Uint8Array>): ObjectReader {
    const other = new ObjectReader(bytes);
    [other.#commits, other.#changes] = [this.#commits, this.#changes];
    return other;
  }

  async commit(id: string): Promise<LogEntry> {
    return (this.#commits.get(id) ?? (await this.#read(id))).commit;
  }

  /** Returns the single commit among `ids`, peeling annotated tags. It throws if there are several. */
  async onlyCommit(typed: string, ids: readonly string[]): Promise<string | undefined> {
    const peeled = async (id: string): Promise<string | undefined> => {
      const start = new TextDecoder().decode((await this.bytes(id)).subarray(0, 48));
      const [, kind, named] = /^(object|tree) ([0-9a-f]{40})\n/.exec(start) ?? [];
      return kind === 'object' ? peeled(named) : kind && id;
    };
    const [commit, other] = new Set((await Promise.all(ids.map(peeled))).filter((id) => id !== undefined));
    if (other) throw ambiguousCommit(typed);
    return commit;
  }

  async entryAt(commit: string, path: RepoPath): Promise<GitTreeEntry | undefined> {
    const { tree } = this.#commits.get(commit) ?? (await this.#read(commit));
    let entry: GitTreeEntry | null = { name: '', kind: 'folder', mode: '40000', id: tree };
    for (const name of path ? path.split('/') : []) {
      if (entry?.kind !== 'folder') return undefined;
      const { id }: GitTreeEntry = entry;
      const { encoded, byTree } = remembered(this.#entries, name, () => ({
        encoded: new TextEncoder().encode(` ${name}\0`),
        byTree: new Map(),
      }));
      if (!byTree.has(id)) byTree.set(id, entryNamed(await this.bytes(id), encoded) ?? null);
      entry = byTree.get(id) ?? null;
    }
    return entry ?? undefined;
  }

  async changes(before: string | undefined, after: string): Promise<FileChange[]> {
    const key = `${before} ${after}`;
    const changes = this.#changes.get(key) ?? (await this.#compare(before, after));
    this.#changes.set(key, changes);
    return [...changes];
  }

  async #compare(before: string | undefined, after: string): Promise<FileChange[]> {
    const changes: FileChange[] = [];
    const compare = async (folder: RepoPath, trees: (string | undefined)[]): Promise<void> => {
      const [a, b] = await Promise.all(trees.map((id) => (id ? this.bytes(id) : NO_TREE)));
      const pairs = new Map<string, (GitTreeEntry | undefined)[]>();
      for (const [side, entries] of unsharedEntries(a, b).entries())
        for (const entry of entries) remembered(pairs, entry.name, () => [undefined, undefined])[side] = entry;
      for (const [name, sides] of pairs) {
        if (sides[0]?.id === sides[1]?.id && sides[0]?.mode === sides[1]?.mode) continue;
        const path = joinPath(folder, name);
        const folders = sides.map((entry) => (entry?.kind === 'folder' ? entry.id : undefined));
        if (folders.some(Boolean)) await compare(path, folders);
        const [old, now] = sides.map((entry) => (entry?.kind === 'folder' ? undefined : entry));
        if (!old && !now) continue;
        changes.push({
          path,
          before: old && { id: old.id, commit: before as string, path, isSubmodule: old.kind === 'submodule' },
          after: now && { id: now.id, commit: after, path, isSubmodule: now.kind === 'submodule' },
        });
      }
    };
    await compare('', await Promise.all([before, after].map(async (id) => id && (await this.entryAt(id, ''))?.id)));
    return changes.sort((a, b) => compareText(a.path, b.path));
  }

  async #read(id: string): Promise<{ commit: LogEntry; tree: string }> {
    const { tree, ...commit } = parseLogEntry(id, await this.bytes(id));
    if (!isCommitId(tree)) throw new TidemarkError('ref-not-found', `${shortCommit(id)} is not a commit.`);
    return remembered(this.#commits, id, () => ({ commit, tree }));
  }
}
