import { coalesced, memoiseAsync, sleep } from '../../core/async';
import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import type { Distance } from '../../core/freshness/distance';
import { folderOf, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { shortRef } from '../../core/source/remote-address';
import type { History } from '../../engine/history/port';
import type { Head, Job, Source, SourceTree, Store } from '../../engine/ports';
import { checkoutObjects } from '../git/checkout-objects';
import { GitHistory } from '../git/git-history';
import { LocalGit } from '../git/local-git';
import { commitTree } from '../git/objects';
import { Checkout } from './checkout';
import { ContentAudit } from './content-audit';
import { FileIds } from './file-ids';
import type { Folder } from './folder';
import { type FolderPorts, FolderReaders } from './folder-readers';
import { FolderWatch } from './folder-watch';
import { ScanCache } from './scan-cache';
import { WorkingTree } from './working-tree';

const SCAN_TRIES = 5;
const KEEP_BYTES_MS = 10_000;
/** A check re-reads every file of a folder up to this size. A larger folder is audited in the background instead. */
const FEW_FILES = 256;

export interface LocalPorts extends FolderPorts {
  store: Store;
}

/** An instance lives as long as its repo, so that each scan can reuse what earlier scans saw. */
export class FolderSource implements Source {
  readonly #sourceId: string;
  readonly #ports: LocalPorts;
  readonly #opened: () => Promise<{ folder: Folder; ids: FileIds }>;
  readonly #cache = new ScanCache();
  /** The key is each checkout's root. */
  readonly #gits = new Map<RepoPath, LocalGit>();
  #lastScan: { head?: Head; entered: ReadonlySet<RepoPath>; fullMs: number } = { entered: new Set(['']), fullMs: 0 };
  #watch: FolderWatch | undefined;
  #audit: ContentAudit | undefined;
  /** The next scan is to trust neither the watcher nor a browser's sizes and times. */
  #distrust: { isAsked: boolean } | undefined;
  /** The folders that the watcher has reported since the last scan began. */
  readonly #reportedFolders = new Set<RepoPath>();
  /** The folder implements `changes`, which is exact, so watcher events need not invalidate the cache. */
  #seesChanges = false;
  #stamp = crypto.randomUUID();
  #forgetTimer: ReturnType<typeof setTimeout> | undefined;

  constructor(sourceId: string, ports: LocalPorts, openFolder: () => Promise<Folder>) {
    this.#sourceId = sourceId;
    this.#ports = ports;
    this.#opened = memoiseAsync(async () => {
      const [folder, stats] = await Promise.all([openFolder(), ports.store.get('fileStats', sourceId)]);
      this.#seesChanges = folder.changes !== undefined;
      return { folder, ids: new FileIds(ports.folders, folder, stats ?? new Map()) };
    });
  }

  async head(): Promise<Head> {
    const { folder } = await this.#opened();
    if (!(await folder.list(''))) {
      throw new TidemarkError(
        'source-missing',
        'The folder is no longer there. Put it back, or open it from its new place.',
      );
    }
    if (folder.exportOf) return { commit: folder.exportOf, ref: null };
    const { git, prefix } = await this.#ownGit();
    // A sub-folder reports no origin, because its paths differ from the remote's.
    return { ...(await git.head()), ...(prefix && { origin: undefined }) };
  }

  async withTree<T>(head: Head, _job: Job, use: (tree: SourceTree) => Promise<T>): Promise<T> {
    const { folder, ids } = await this.#opened();
    const { git, prefix } = await this.#ownGit();
    const checkout = await Checkout.read(folder, git, folder.exportOf ? null : head.commit, prefix);
    const checkoutAt = async (top: RepoPath): Promise<Checkout> => {
      const inner = this.#gitAt(folder, top);
      return Checkout.read(folder, inner, (await inner.head()).commit);
    };
    const readCommitted = (file: TreeFile): Promise<Uint8Array> => this.readCommitted(file);
    const [cache, before] = [this.#cache, this.#lastScan.head];
    const hasMoved = before?.commit !== head.commit || before.ref !== head.ref;
    clearTimeout(this.#forgetTimer);
    const rereading = folder.changes ? undefined : this.#distrust;
    const isSmall = ids.stats.size <= FEW_FILES;
    this.#distrust = undefined;
    if (rereading && isSmall) for (const path of ids.stats.keys()) ids.distrust(path);
    for (let tries = 1; ; tries++) {
      if (folder.changes) await this.#forgetChanged();
      if (tries > 1 || (!folder.changes && (!this.#watch?.isTrusted || hasMoved))) cache.clear();
      ids.distrustInside(this.#reportedFolders);
      this.#reportedFolders.clear();
      const [isFull, began, isRetry] = [cache.isEmpty, Date.now(), tries > 1];
      const readers = new FolderReaders(this.#ports, folder.location);
      const tree = new WorkingTree({ folder, ids, cache, readers, isRetry, checkout, checkoutAt, readCommitted });
      try {
        const result = await use(tree);
        const fullMs = isFull ? tree.lastSeenAt - began : this.#lastScan.fullMs;
        this.#lastScan = { head, entered: tree.entered(this.#lastScan.entered), fullMs };
        const value = folder.exportOf ? undefined : ids.takeUnsaved(this.#lastScan.entered);
        if (value) await this.#ports.store.write([{ table: 'fileStats', key: this.#sourceId, value }]);
        if (rereading && !isSmall) void this.#audit?.run(tree.identified, rereading.isAsked);
        return result;
      } catch (error) {
        if (!hasCode(error, 'source-changed') || tries === SCAN_TRIES) throw error;
        // A worker's failure does not say which file has changed, and its size and time may not show that. Its ctime
        // nearly always does, so on disk the files are read again only after a second failure.
        if (isRetry || !folder.changes) for (const path of tree.addressed) ids.distrust(path);
        await sleep(50 * tries);
      } finally {
        clearTimeout(this.#forgetTimer);
        this.#forgetTimer = setTimeout(() => ids.forgetBytes(), KEEP_BYTES_MS);
      }
    }
  }

  async distance(indexed: string | null, head: string): Promise<Distance> {
    return (await this.#ownGit()).git.distance(indexed, head);
  }

  async readCommitted({ path, blob }: TreeFile): Promise<Uint8Array> {
    const { folder } = await this.#opened();
    let top = folderOf(path);
    while (top !== '' && !(await new LocalGit(folder, top).gitDir())) top = folderOf(top);
    const git = top ? this.#gitAt(folder, top) : (await this.#ownGit()).git;
    return (await git.objects()).blob(blob);
  }

  async history(signal: AbortSignal): Promise<History> {
    const { historyProblem } = await this.head();
    if (historyProblem) throw new TidemarkError(historyProblem.code, historyProblem.message);
    const { git, prefix } = await this.#ownGit();
    return new GitHistory(await checkoutObjects(git, prefix), signal);
  }

  /** Returns a source for the files of a ref or commit, in place of the working tree. */
  atRevision(ref: string): Source {
    return {
      head: async (signal) => ({
        commit: (await (await this.history(signal)).resolve(ref)).commit,
        ref: shortRef(ref),
        defaultBranch: (await this.head()).defaultBranch,
      }),
      withTree: async ({ commit }, _job, use) => {
        const { git, prefix } = await this.#ownGit();
        return use(await commitTree(await git.objects(), commit as string, async () => undefined, prefix));
      },
      distance: (indexed, head) => this.distance(indexed, head),
    };
  }

  /** If the folder cannot be watched, changes are found only by the rescans on focus and on the timer. */
  async watch(onChange: () => void): Promise<() => void> {
    const opened = await this.#opened().catch(() => undefined);
    if (!opened?.folder.watch) return () => {};
    const isFolder = (path: RepoPath): boolean => this.#lastScan.entered.has(path) || this.#cache.listings.has(path);
    const watch = new FolderWatch(opened.folder, {
      covers: (path) => isFolder(folderOf(path)),
      isFolder,
      forget: (path) => {
        if (this.#seesChanges) return;
        // A write or a move can leave both size and time as they were.
        opened.ids.distrust(path);
        if (path !== '' && !isFolder(path)) return this.#cache.forget(path);
        if (path !== '') this.#reportedFolders.add(path);
        this.#cache.clear();
      },
      lastFullScanMs: () => this.#lastScan.fullMs,
      onChange,
    });
    const audit = new ContentAudit(opened.folder, opened.ids, (path) => watch.report({ path, isFolder: false }));
    [this.#watch, this.#audit] = [watch, audit];
    return () => {
      watch.stop();
      audit.stop();
    };
  }

  requireFullScan(isAsked: boolean): void {
    this.#distrust = { isAsked };
    if (!this.#seesChanges) this.#cache.clear();
  }

  async stamp(): Promise<string | undefined> {
    if (!(await this.#opened()).folder.changes) return undefined;
    await this.#forgetChanged();
    return this.#stamp;
  }

  /** Calls must not overlap, because `changes` reports each change only once. */
  readonly #forgetChanged = coalesced(async () => {
    const { folder } = await this.#opened();
    const { peek } = new FolderReaders(this.#ports, folder.location);
    const changed = (peek && (await folder.changes?.(peek))) ?? [];
    for (const path of changed) this.#cache.forget(path);
    if (changed.length > 0) this.#stamp = crypto.randomUUID();
  });

  /** Returns the checkout that contains the folder, and the folder's path within it. */
  async #ownGit(): Promise<{ git: LocalGit; prefix: RepoPath }> {
    const { folder } = await this.#opened();
    const prefix = folder.diskContext?.placeInCheckout() ?? '';
    return { git: this.#gitAt(folder, prefix.replace(/[^/]+/g, '..')), prefix };
  }

  #gitAt(folder: Folder, top: RepoPath): LocalGit {
    return remembered(this.#gits, top, () => new LocalGit(folder, top));
  }
}
