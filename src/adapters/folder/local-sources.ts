/** Folders, uploads and archives: recognising one that is known, and finding the way back to it. */
import { remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { fileName, type RepoPath } from '../../core/paths';
import { listFiles } from '../../core/snapshot/merkle';
import type { LocalInput, Source, Sources, Store } from '../../engine/ports';
import type { FolderLocation, RepoRecord } from '../../engine/storage/records';
import { unpackArchive } from '../archive/archive';
import { blobFile, type Folder, type Folders, memoryFolder } from './folder';
import { FolderSource } from './folder-source';

/** What a code host or a browser adds to an archive's name: `-main`, `-v2.1.0`, `-3f2a9c1`, ` (1)`. */
const VERSION_SUFFIX = /(-(main|master|dev\w*|trunk|v?\d[\w.-]*|[0-9a-f]{7,40}))?( \(\d+\))?$/i;

interface Given {
  name: string;
  folder: Folder;
  /** Stored, to reach it again after a reload. An upload has none. */
  location?: FolderLocation | Blob;
  isSameAs(repo: RepoRecord): Promise<boolean>;
}

export class LocalSources {
  readonly #store: Store;
  readonly #folders: Folders;
  readonly #seeds = new Map<string, FolderSource>();
  readonly #open = new Map<string, FolderSource>();

  constructor(store: Store, folders: Folders) {
    this.#store = store;
    this.#folders = folders;
  }

  readonly adopt: Sources['adopt'] = async (input, known, into) => {
    const { name, folder, location, isSameAs } = await this.#receive(input);
    const awaitsArchive = ({ source, builds }: RepoRecord): boolean =>
      source.kind === 'remote' &&
      builds[0]?.error?.code === 'needs-archive' &&
      `${name}-`.startsWith(`${fileName(source.url).replace(/\.git$/, '')}-`);
    const remote = input.kind === 'archive' && folder.exportOf ? (into ?? known.find(awaitsArchive)) : undefined;
    if (remote?.source.kind === 'remote') {
      this.#seeds.set(remote.id, new FolderSource(remote.sourceId, this.#store, async () => folder));
      return remote;
    }
    if (into && into.source.kind !== input.kind)
      throw new TidemarkError(
        'bad-argument',
        `${into.name} cannot be updated from that. Use the kind of source that it was added as, or its host's own archive.`,
      );
    let same = into;
    for (const repo of known) if (!same && repo.source.kind === input.kind && (await isSameAs(repo))) same = repo;
    const sourceId = same?.sourceId ?? crypto.randomUUID().replaceAll('-', '').slice(0, 12);
    await this.#store.write([{ table: 'locations', key: sourceId, value: location }]);
    this.#open.set(sourceId, new FolderSource(sourceId, this.#store, async () => folder));
    return { id: sourceId, sourceId, name, source: { kind: input.kind } };
  };

  open({ sourceId, source, name }: RepoRecord): Source {
    const reopen = async (): Promise<Folder> => {
      const location = await this.#store.get('locations', sourceId);
      if (!location)
        throw new TidemarkError(
          'source-missing',
          `The browser keeps no way back to ${name}. Pick it again to update it.`,
        );
      return source.kind === 'archive'
        ? (await unpackArchive(location as Blob, name)).folder
        : this.#folders.open(location as FolderLocation);
    };
    return remembered(this.#open, sourceId, () => new FolderSource(sourceId, this.#store, reopen));
  }

  /** An archive that stands in for a remote's download, for one build. */
  seedFor({ id, ref }: RepoRecord): Source | undefined {
    const seed = this.#seeds.get(id);
    return (
      seed && {
        head: async () => ({ ...(await seed.head()), ref, isExport: true }),
        withTree: (head, job, use) => seed.withTree(head, job, use).finally(() => this.#seeds.delete(id)),
        distance: (indexed, head) => seed.distance(indexed, head),
      }
    );
  }

  async forget(sourceId: string): Promise<void> {
    this.#open.delete(sourceId);
    await this.#store.write([
      { table: 'locations', key: sourceId },
      { table: 'fileStats', key: sourceId },
    ]);
  }

  async #receive(input: LocalInput): Promise<Given> {
    if (input.kind === 'folder') {
      const { location } = input;
      const name = await this.#folders.nameOf(location);
      const isSameAs = async ({ sourceId }: RepoRecord): Promise<boolean> => {
        const stored = await this.#store.get('locations', sourceId);
        return stored !== undefined && this.#folders.isSame(location, stored as FolderLocation);
      };
      return { name, location, folder: this.#folders.open(location), isSameAs };
    }
    if (input.kind === 'upload') {
      if (input.files.length === 0)
        throw new TidemarkError('empty-repo', 'Nothing to index: the folder holds no files.');
      const [name] = input.files[0][0].split('/');
      const files = new Map(
        input.files.map(([path, file]) => [path.slice(name.length + 1), blobFile(file, file.lastModified)]),
      );
      return { name, folder: memoryFolder(files), isSameAs: (repo) => this.#resembles(repo, name, [...files.keys()]) };
    }
    const { file } = input;
    if (!(file instanceof Blob))
      throw new TidemarkError('bad-argument', 'That is not a file. Give a .zip or a .tar.gz.');
    const { folder, paths, top } = await unpackArchive(file, file.name ?? 'The archive');
    const name =
      (top ?? file.name?.replace(/\.(zip|tgz|tar\.gz)$/i, '') ?? '').replace(VERSION_SUFFIX, '') || 'archive';
    return { name, folder, location: new Blob([file]), isSameAs: (repo) => this.#resembles(repo, name, paths) };
  }

  /** With no handle to compare, the same name and mostly the same paths have to do. */
  async #resembles(repo: RepoRecord, name: string, paths: readonly RepoPath[]): Promise<boolean> {
    if (repo.name !== name) return false;
    const snapshot = repo.index && (await this.#store.get('snapshots', repo.index.snapshot));
    const before = snapshot ? listFiles(snapshot.tree) : [];
    const now = new Set(paths);
    return before.filter(({ path }) => now.has(path)).length >= Math.min(before.length, now.size) / 2;
  }
}
