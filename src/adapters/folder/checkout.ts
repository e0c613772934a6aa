/** Git's view of one checkout during one scan. Paths in this interface are relative to the opened folder. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { shared } from '../../core/async';
import { decodeText } from '../../core/inclusion/content';
import { type FolderRules, type GitRules, IGNORE_FILES, OWN_IGNORE_FILES } from '../../core/inclusion/scope';
import { fileName, folderOf, joinPath, type RepoPath } from '../../core/paths';
import type { TreeFile } from '../../core/snapshot/merkle';
import { hasFilter } from '../git/attributes';
import { type GitDir, readGitText } from '../git/git-dir';
import type { GitIndex, TrackedNames } from '../git/git-index';
import { type LocalGit, type TreeEntries, unlessForbidden } from '../git/local-git';
import type { GitTreeEntry } from '../git/objects';
import type { Folder, FolderFile } from './folder';

const NO_ENTRIES: TreeEntries = new Map();

export class Checkout {
  readonly commit: string | null;
  /** A tree of HEAD could not be read, so what differs from HEAD is not known. */
  isIncomplete = false;
  readonly #folder: Folder;
  readonly #git: LocalGit;
  readonly #gitDir: GitDir | undefined;
  readonly #index: GitIndex | undefined;
  /** The opened folder's path within the checkout, if the checkout's root is above it. */
  readonly #prefix: RepoPath;
  readonly #trees = new Map<RepoPath, Promise<TreeEntries>>();

  static async read(folder: Folder, git: LocalGit, commit: string | null, prefix: RepoPath = ''): Promise<Checkout> {
    const gitDir = await git.gitDir();
    return new Checkout(folder, git, { gitDir, index: gitDir && (await git.index(gitDir)), commit, prefix });
  }

  private constructor(
    folder: Folder,
    git: LocalGit,
    state: { gitDir?: GitDir; index?: GitIndex; commit: string | null; prefix: RepoPath },
  ) {
    this.#folder = folder;
    this.#git = git;
    this.#gitDir = state.gitDir;
    this.#index = state.index;
    this.commit = state.commit;
    this.#prefix = state.prefix;
  }

  /** This is another object whenever the index has changed. */
  get index(): object | undefined {
    return this.#index;
  }

  get isRepository(): boolean {
    return this.#gitDir !== undefined;
  }

  /** Returns the entries that HEAD has in a folder. */
  committedIn(folder: RepoPath): Promise<TreeEntries> {
    return this.#treeAt(this.#inCheckout(folder));
  }

  /** Asks git's index, so that staged files count as tracked. Without an index, it falls back to `isInHead`. */
  tracks(path: RepoPath, isInHead: boolean): boolean {
    return this.#index?.tracks(this.#inCheckout(path)) ?? isInHead;
  }

  /** Like `tracks`, for all of a folder's entries. Returns undefined if there is no index. */
  trackedIn(folder: RepoPath): TrackedNames | undefined {
    return this.#index?.namesIn(this.#inCheckout(folder));
  }

  /** Whether git tracks files inside the folder, as opposed to tracking it as a submodule. */
  async tracksInside(folder: RepoPath): Promise<boolean> {
    return this.#index?.tracksInside(this.#inCheckout(folder)) ?? (await this.committedIn(folder)).size > 0;
  }

  staged(path: RepoPath): string | undefined {
    return this.#index?.staged(this.#inCheckout(path));
  }

  leavesOut(path: RepoPath): boolean {
    return this.#index?.leavesOut(this.#inCheckout(path)) ?? false;
  }

  /**
   * Whether a file whose bytes differ from HEAD's blob is nevertheless unedited, because a filter transforms it.
   * Returns undefined if only the filter could tell: Tidemark never runs a program that a repo names.
   */
  async isCheckoutOf({ path }: TreeFile, { id }: GitTreeEntry): Promise<boolean | undefined> {
    const [file, inCheckout] = [await this.#folder.open(path), this.#inCheckout(path)];
    if (!file) return false;
    if (this.#index?.blobOf(inCheckout, file) === id || (await this.#isLfsFileOf(file, id))) return true;
    // Like git, this treats a change of size as an edit.
    const mayBeTouched = this.#index?.staged(inCheckout) === id && this.#index.sizeOf(inCheckout) === file.size;
    return mayBeTouched && (await this.#isFiltered(inCheckout)) ? undefined : false;
  }

  async #isFiltered(inCheckout: RepoPath): Promise<boolean> {
    const folders = await this.#foldersAbove(inCheckout, this.#git.top, ['.gitattributes']);
    const local = await this.#gitDir?.text('info/attributes').catch(unlessForbidden);
    return hasFilter(inCheckout, [
      ...folders.map(({ path, ignoreFiles }) => ({ folder: path, text: ignoreFiles['.gitattributes'] })),
      { folder: '', text: local },
    ]);
  }

  async #isLfsFileOf(file: FolderFile, id: string): Promise<boolean> {
    if (!this.#gitDir?.config.has('lfs.repositoryformatversion')) return false;
    const pointer = decodeText((await (await this.#git.objects()).blob(id)).subarray(0, 1024));
    const digest = /^version https:\/\/git-lfs.*^oid sha256:(\w+)/ms.exec(pointer)?.[1];
    return (
      digest !== undefined &&
      digest === bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', await file.read())))
    );
  }

  async rules(): Promise<GitRules> {
    const [local, named] = await Promise.all([
      this.#gitDir?.text('info/exclude').catch(unlessForbidden),
      this.#gitDir && this.#folder.diskContext?.excludesFileOfRepo(this.#git.top),
    ]);
    return {
      excludes: [
        { text: local ?? '', from: '.git/info/exclude' },
        { text: named ?? '', from: 'the file that core.excludesFile names' },
      ],
      usesGlobalIgnore: this.isRepository && named === undefined,
      ignoresCase: this.#gitDir?.config.get('core.ignorecase') === 'true',
      ...(this.#prefix && { above: await this.#above() }),
    };
  }

  /** Reads Tidemark's own ignore files in the folders above the checkout. That needs access to the whole disk. */
  async outside(): Promise<GitRules['outside']> {
    const { top } = this.#git;
    const path = this.#folder.diskContext?.placeOnDisk(top);
    if (!path) return undefined;
    return {
      path,
      folders: await this.#foldersAbove(path, joinPath(top, path.replace(/[^/]+/g, '..')), OWN_IGNORE_FILES),
    };
  }

  async #above(): Promise<GitRules['above']> {
    const prefix = this.#prefix;
    const isTracked = this.tracks('', (await this.committedIn('')).size > 0);
    return { prefix, isTracked, folders: await this.#foldersAbove(prefix, this.#git.top, IGNORE_FILES) };
  }

  /** The ignore files of each folder from `top` down to the one that holds `path`, which is relative to `top`. */
  #foldersAbove(path: RepoPath, top: RepoPath, names: readonly string[]): Promise<FolderRules[]> {
    const steps = path.split('/');
    const read = async (_: string, depth: number): Promise<FolderRules> => {
      const folder: FolderRules = { path: steps.slice(0, depth).join('/'), ignoreFiles: {} };
      for (const name of names) {
        const text = await readGitText(this.#folder, joinPath(top, joinPath(folder.path, name))).catch(unlessForbidden);
        if (text) folder.ignoreFiles[name] = text;
      }
      return folder;
    };
    return Promise.all(steps.map(read));
  }

  #inCheckout(path: RepoPath): RepoPath {
    if (this.#prefix) return path ? joinPath(this.#prefix, path) : this.#prefix;
    return this.#git.top ? path.slice(this.#git.top.length + 1) : path;
  }

  #treeAt(path: RepoPath): Promise<TreeEntries> {
    const read = async (): Promise<TreeEntries> => {
      if (path === '') return this.commit ? this.#git.rootTree(this.commit) : NO_ENTRIES;
      const entry = (await this.#treeAt(folderOf(path))).get(fileName(path));
      return entry?.kind === 'folder' ? this.#git.tree(entry.id) : NO_ENTRIES;
    };
    return shared(this.#trees, path, () =>
      read().catch((error: unknown) => {
        this.isIncomplete = true;
        return unlessForbidden(error) ?? NO_ENTRIES;
      }),
    );
  }
}
