/** Locates a checkout's git directory and reads its refs. See gitrepository-layout(5). */
import { decodeText } from '../../core/inclusion/content';
import { joinPath, type RepoPath, resolveInside } from '../../core/paths';
import { gitDirLink, parseGitConfig } from '../../core/source/git-config';
import type { Folder } from '../folder/folder';
import { refsInTable } from './reftable';

/** Resolves a path that is written in one of git's files. In a browser, a path outside the folder gives undefined. */
export function resolveGitPath(folder: Folder, from: RepoPath, target: string): RepoPath | undefined {
  return folder.diskContext ? folder.diskContext.locate(from, target) : resolveInside(from, target);
}

/** Retries, because git replaces its files by renaming, which can happen between the open and the read. */
async function readGitFile(folder: Folder, path: RepoPath, tries = 3): Promise<Uint8Array | undefined> {
  const file = await folder.open(path);
  return file
    ?.read()
    .catch((error: unknown) => (tries > 1 ? readGitFile(folder, path, tries - 1) : Promise.reject(error)));
}

export async function readGitText(folder: Folder, path: RepoPath): Promise<string | undefined> {
  const bytes = await readGitFile(folder, path);
  return bytes && decodeText(bytes);
}

/** An instance caches the config and the packed refs, so create a new one for each operation. */
export class GitDir {
  /** Holds what belongs to this checkout alone: HEAD, the index, a merge under way. */
  readonly own: RepoPath;
  /** Holds what all worktrees share. */
  readonly common: RepoPath;
  readonly config: ReadonlyMap<string, string>;
  readonly #folder: Folder;
  #packedRefs: Promise<string | undefined> | undefined;
  #tableRefs: Promise<Map<string, string | null>> | undefined;

  /** Returns undefined if the checkout has no git directory that this platform can read. */
  static async of(folder: Folder, top: RepoPath): Promise<GitDir | undefined> {
    const dotGit = joinPath(top, '.git');
    const link = gitDirLink((await readGitText(folder, dotGit)) ?? '');
    const own = link ? resolveGitPath(folder, top, link) : dotGit;
    if (own === undefined || !(await folder.open(`${own}/HEAD`))) return undefined;
    const shared = (await readGitText(folder, `${own}/commondir`))?.trim();
    const common = shared ? resolveGitPath(folder, own, shared) : own;
    if (common === undefined) return undefined;
    return new GitDir(folder, own, common, parseGitConfig((await readGitText(folder, `${common}/config`)) ?? ''));
  }

  private constructor(folder: Folder, own: RepoPath, common: RepoPath, config: Map<string, string>) {
    this.#folder = folder;
    this.own = own;
    this.common = common;
    this.config = config;
  }

  get isSha256(): boolean {
    return this.config.get('extensions.objectformat') === 'sha256';
  }

  text(name: string): Promise<string | undefined> {
    return readGitText(this.#folder, `${this.common}/${name}`);
  }

  /** Returns an object id, `ref: NAME` for a symbolic ref, or null if there is no such ref. */
  async ref(name: string): Promise<string | null> {
    const inTables = await this.#refsInTables();
    if (inTables) return inTables.get(name) ?? null;
    const loose = await readGitText(this.#folder, `${name === 'HEAD' ? this.own : this.common}/${name}`);
    if (loose !== undefined) return loose.trim();
    this.#packedRefs ??= this.text('packed-refs');
    const packed = (await this.#packedRefs) ?? '';
    const at = packed.indexOf(` ${name}\n`);
    return at < 0 ? null : packed.slice(at - 40, at);
  }

  async refNames(): Promise<string[]> {
    const inTables = await this.#refsInTables();
    if (inTables) return [...inTables].flatMap(([name, value]) => (value ? name : []));
    const names = new Set((await this.text('packed-refs'))?.match(/(?<=^\w+ )refs\/.+/gm));
    const folders = ['refs'];
    for (const folder of folders) {
      for (const { name, kind } of (await this.#folder.list(`${this.common}/${folder}`)) ?? []) {
        if (kind === 'folder') folders.push(`${folder}/${name}`);
        else if (!name.endsWith('.lock')) names.add(`${folder}/${name}`);
      }
    }
    return [...names].sort();
  }

  #refsInTables(): Promise<Map<string, string | null>> | undefined {
    if (this.config.get('extensions.refstorage') === 'reftable') this.#tableRefs ??= this.#readTables();
    return this.#tableRefs;
  }

  /** Later tables overrule earlier ones, and a worktree's own come last. */
  async #readTables(): Promise<Map<string, string | null>> {
    const refs = new Map<string, string | null>();
    for (const home of new Set([this.common, this.own])) {
      for (const name of (await readGitText(this.#folder, `${home}/reftable/tables.list`))?.match(/.+/g) ?? []) {
        const table = await readGitFile(this.#folder, `${home}/reftable/${name}`);
        if (!table) throw new Error('a file of its reftable is missing');
        for (const [ref, value] of refsInTable(table)) refs.set(ref, value);
      }
    }
    return refs;
  }
}
