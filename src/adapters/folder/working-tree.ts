/** Presents a folder to a scan: its files on disk, compared with the checkouts that contain it or are nested in it. */

import pMap from 'p-map';
import { shared } from '../../core/async';
import { decodeText, MAX_FILE_BYTES } from '../../core/inclusion/content';
import type { GitRules } from '../../core/inclusion/scope';
import type { FileOrLink } from '../../core/inclusion/symlinks';
import { fileName, folderOf, joinPath, type RepoPath } from '../../core/paths';
import type { Delta, TreeFile } from '../../core/snapshot/merkle';
import type { CommittedFile, Uncommitted } from '../../core/snapshot/snapshot';
import type { FileAddress, SourceTree, TreeEntry } from '../../engine/ports';
import { type TreeEntries, unlessForbidden } from '../git/local-git';
import type { GitTreeEntry } from '../git/objects';
import type { Checkout } from './checkout';
import type { FileIds, IdScan } from './file-ids';
import { CALLS_IN_FLIGHT, changedWhileRead, type Folder, type FolderEntry, UNKNOWN_NAME } from './folder';
import type { FileId, ScanCache } from './scan-cache';

const NOT_UTF8 = 'Its name is not valid UTF-8, so it cannot be opened';
const SPARSE = 'Tracked by git, but outside this sparse checkout';

/** A scan gives the same object for a file only while the file and the commit are unchanged. */
const asInHead = new WeakSet<TreeFile>();

const isNotUtf8 = (name: string): boolean => name.includes('\ufffd');

export interface WorkingTreeParts extends Pick<IdScan, 'readers' | 'isRetry'> {
  folder: Folder;
  ids: FileIds;
  cache: ScanCache;
  checkout: Checkout;
  /** Opens the checkout of a submodule, or of any other folder with its own .git. */
  checkoutAt(top: RepoPath): Promise<Checkout>;
  readCommitted(file: TreeFile): Promise<Uint8Array>;
}

export class WorkingTree implements SourceTree {
  /** The folders that this scan has listed, each with the checkout that it belongs to. */
  readonly listed = new Map<RepoPath, Checkout>();
  /** The files that this scan has admitted. */
  readonly identified: RepoPath[] = [];
  /** The files that workers may have read themselves. */
  readonly addressed = new Set<RepoPath>();
  /** When the scan last looked at a file. */
  lastSeenAt = Date.now();
  readonly #parts: WorkingTreeParts;
  readonly #removed: TreeFile[] = [];
  readonly #reached = new Set<RepoPath>();

  constructor(parts: WorkingTreeParts) {
    this.#parts = parts;
    parts.cache.noteGitState(parts.checkout.commit, parts.checkout.index);
  }

  /** The top has none, since its rules also come from files that no watcher sees. Nor has a folder in a nested checkout. */
  folderId(folder: RepoPath): string | undefined {
    this.#reached.add(folder);
    const isInOwnCheckout = folder !== '' && this.listed.get(folderOf(folder)) === this.#parts.checkout;
    return isInOwnCheckout ? this.#parts.cache.folderId(folder) : undefined;
  }

  /** The folders that this scan has listed, and those of the last one that it has taken over unchanged. */
  entered(before: ReadonlySet<RepoPath>): Set<RepoPath> {
    const isTakenOver = (folder: RepoPath): boolean =>
      !this.listed.has(folder) && (this.#reached.has(folder) || (folder !== '' && isTakenOver(folderOf(folder))));
    return new Set([...this.listed.keys(), ...[...before].filter(isTakenOver)]);
  }

  async list(folder: RepoPath): Promise<TreeEntry[]> {
    const onDisk = await this.#onDisk(folder);
    if (!onDisk) throw changedWhileRead(folder);
    const checkout = await this.#checkoutOf(folder, onDisk);
    this.listed.set(folder, checkout);
    const committed = await checkout.committedIn(folder);
    const tracked = checkout.trackedIn(folder);
    // The next scan must meet these again: a checkout with its own state, and below, the files that were deleted.
    if (checkout.isIncomplete || onDisk.some(({ name }) => name === '.git')) this.#parts.cache.touch(folder);
    const entries: TreeEntry[] = [];
    let committedOnDisk = 0;
    for (const { name, kind } of onDisk) {
      // If git tracks a name that is not UTF-8, the placeholder is skipped and HEAD's entry is listed below.
      if (name === '.git' || (name === UNKNOWN_NAME && [...committed.keys()].some(isNotUtf8))) continue;
      const inHead = committed.get(name)?.kind;
      if (inHead) committedOnDisk++;
      const isSubmodule = inHead === 'submodule' && kind === 'folder';
      const isEmpty = isSubmodule && !(await this.#onDisk(joinPath(folder, name)).catch(unlessForbidden))?.length;
      entries.push({
        name,
        kind: isEmpty ? 'submodule' : kind,
        tracked: this.#parts.folder.exportOf !== undefined || (tracked?.has(name) ?? (inHead === kind || isSubmodule)),
        unavailable: isNotUtf8(name) && !(await this.#opens(joinPath(folder, name), kind)) ? NOT_UTF8 : undefined,
      });
    }
    // Several names that are not UTF-8 can read alike, and are listed once.
    const hasOddName = entries.some(({ name }) => isNotUtf8(name));
    if (committedOnDisk === committed.size && !hasOddName) return entries;
    this.#parts.cache.touch(folder);
    const byName = new Map(entries.map((entry) => [entry.name, entry]));
    for (const entry of committed.values()) {
      const absent = byName.has(entry.name) ? undefined : await this.#absent(checkout, folder, entry);
      if (absent) byName.set(entry.name, { name: entry.name, tracked: true, ...absent });
    }
    return [...byName.values()];
  }

  async gitRules(folder: RepoPath): Promise<GitRules | undefined> {
    const checkout = this.listed.get(folder);
    if (checkout && folder === '') return { ...(await checkout.rules()), outside: await checkout.outside() };
    return checkout !== this.listed.get(folderOf(folder)) ? checkout?.rules() : undefined;
  }

  async identify(path: RepoPath): Promise<FileId> {
    return (await this.identifyAll([path]))[0];
  }

  async identifyAll(paths: readonly RepoPath[], signal?: AbortSignal): Promise<FileId[]> {
    const { cache, ids, readers, isRetry } = this.#parts;
    const staged = (path: RepoPath): string | undefined => this.listed.get(folderOf(path))?.staged(path);
    const found = await cache.ids(paths, (lacking) => ids.identify(lacking, { readers, isRetry, staged }, signal));
    for (const path of paths) this.identified.push(path);
    this.lastSeenAt = Date.now();
    return found;
  }

  read(file: TreeFile): Promise<Uint8Array> {
    return this.#parts.ids.read(file);
  }

  async addressOf(file: TreeFile): Promise<FileAddress | undefined> {
    const address = this.#parts.ids.addressOf(file);
    if (address) this.addressed.add(file.path);
    return address;
  }

  sizeOf({ path }: TreeFile): number | undefined {
    return this.#parts.ids.stats.get(path)?.size;
  }

  /** A browser cannot see symlinks, so a link's target is read from HEAD. */
  async readFileOrLink(path: RepoPath): Promise<FileOrLink | undefined> {
    const { folder, readCommitted } = this.#parts;
    const file = await folder.open(path).catch(unlessForbidden);
    if (file) return { text: decodeText(await file.read(0, MAX_FILE_BYTES)) };
    const inHead = folder.hides && (await this.#inHead(path));
    const text =
      inHead?.kind === 'symlink' ? decodeText(await readCommitted({ path, blob: inHead.id })) : folder.linkAt?.(path);
    return text === undefined ? undefined : { text, isSymlink: true };
  }

  readonly committed: SourceTree = {
    list: async (folder) =>
      [...(await this.#committedIn(folder)).values()].map(({ name, kind }) => ({ name, kind, tracked: true })),
    identify: async (path) => ((await this.#inHead(path)) as GitTreeEntry).id,
    read: (file) => this.#parts.readCommitted(file),
  };

  /** The files of a submodule or a nested repo are compared with its own HEAD. */
  async uncommitted(files: readonly TreeFile[]): Promise<Uncommitted | undefined> {
    if (!this.#parts.checkout.commit || [...this.listed.values()].some(({ isIncomplete }) => isIncomplete))
      return undefined;
    const delta: Delta<RepoPath> = { added: [], modified: [], removed: this.#removed.map(({ path }) => path) };
    const committed: CommittedFile[] = [...this.#removed];
    const differing: [TreeFile, Checkout, GitTreeEntry][] = [];
    let last: { folder: RepoPath; checkout: Checkout; entries: TreeEntries } | undefined;
    for (const file of files) {
      if (asInHead.has(file)) continue;
      const folder = folderOf(file.path);
      // A folder's files mostly come together.
      if (last?.folder !== folder) {
        const checkout = this.#checkoutAround(folder);
        last = { folder, checkout, entries: await checkout.committedIn(folder) };
      }
      const inHead = last.entries.get(fileName(file.path));
      if (inHead?.id === file.blob && inHead.kind === 'file') asInHead.add(file);
      if (inHead?.kind !== 'file') delta.added.push(file.path);
      else if (inHead.id !== file.blob && inHead.id !== this.#parts.ids.stats.get(file.path)?.blobWithLf)
        differing.push([file, last.checkout, inHead]);
    }
    const compare = async ([file, checkout, inHead]: (typeof differing)[number]): Promise<void> => {
      const { filtered } = this.#parts.ids.stats.get(file.path) ?? {};
      const known = filtered?.stored === inHead.id ? filtered.blob : undefined;
      if (known === file.blob) return;
      const isSame = await checkout
        .isCheckoutOf(file, inHead)
        .catch((error: unknown) => unlessForbidden(error) ?? false);
      if (isSame) return this.#parts.ids.noteFiltered(file, inHead.id);
      delta.modified.push(file.path);
      committed.push({
        path: file.path,
        blob: inHead.id,
        ...(isSame === undefined && !known && { mayBeUnchanged: true }),
      });
    };
    await pMap(differing, compare, { concurrency: CALLS_IN_FLIGHT });
    return { uncommitted: delta, committed };
  }

  /** A folder that was deleted from disk, or not listed again, belongs to the checkout of its nearest listed ancestor. */
  #checkoutAround(folder: RepoPath): Checkout {
    let listed = folder;
    while (listed !== '' && !this.listed.has(listed)) listed = folderOf(listed);
    return this.listed.get(listed) ?? this.#parts.checkout;
  }

  #committedIn(folder: RepoPath): Promise<TreeEntries> {
    return this.#checkoutAround(folder).committedIn(folder);
  }

  async #inHead(path: RepoPath): Promise<GitTreeEntry | undefined> {
    return (await this.#committedIn(folderOf(path))).get(fileName(path));
  }

  #onDisk(folder: RepoPath): Promise<FolderEntry[] | undefined> {
    return shared(this.#parts.cache.listings, folder, () => this.#parts.folder.list(folder));
  }

  async #checkoutOf(folder: RepoPath, entries: readonly FolderEntry[]): Promise<Checkout> {
    if (folder === '') return this.#parts.checkout;
    const outer = this.listed.get(folderOf(folder)) as Checkout;
    // Git ignores a nested .git in a folder whose files the outer repository tracks.
    if (!entries.some(({ name }) => name === '.git') || (await outer.tracksInside(folder))) return outer;
    const inner = await this.#parts.checkoutAt(folder);
    // A submodule counts even if its git directory cannot be read. Any other .git counts only if it is valid.
    return inner.isRepository || outer.tracks(folder, false) ? inner : outer;
  }

  async #opens(path: RepoPath, kind: FolderEntry['kind']): Promise<boolean> {
    const opening = kind === 'folder' ? this.#onDisk(path) : this.#parts.folder.open(path);
    return (await opening.catch(unlessForbidden)) !== undefined;
  }

  /** Decides how to list an entry that is in HEAD but not on disk. Returns undefined if it has been deleted. */
  async #absent(
    checkout: Checkout,
    folder: RepoPath,
    entry: GitTreeEntry,
  ): Promise<Pick<TreeEntry, 'kind' | 'unavailable'> | undefined> {
    const [path, { kind }, disk] = [joinPath(folder, entry.name), entry, this.#parts.folder];
    if (checkout.leavesOut(path)) return { kind, unavailable: SPARSE };
    // A browser lists no symlinks, so their absence proves nothing.
    if (kind === 'submodule' || (kind === 'symlink' && disk.hides)) return { kind };
    if (disk.hides && isNotUtf8(entry.name)) return { kind, unavailable: NOT_UTF8 };
    if (await disk.hides?.(path)) return { kind: 'hidden' };
    await this.#noteRemoved(checkout, path, entry);
    return undefined;
  }

  async #noteRemoved(checkout: Checkout, path: RepoPath, { kind, id }: GitTreeEntry): Promise<void> {
    if (checkout.leavesOut(path)) return;
    if (kind === 'file') this.#removed.push({ path, blob: id });
    if (kind !== 'folder') return;
    for (const entry of (await checkout.committedIn(path)).values())
      await this.#noteRemoved(checkout, joinPath(path, entry.name), entry);
  }
}
