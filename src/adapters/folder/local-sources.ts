/** Matches a folder, upload or archive to an existing repo, and reopens it after a reload. */
import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import { fileName } from '../../core/paths';
import { checkReplacement, findReplaced, type Succession } from '../../core/snapshot/succession';
import { unnumbered, unusedName } from '../../core/wording';
import type { LocalInput, Source, Sources, Store } from '../../engine/ports';
import type { FolderLocation, RepoRecord } from '../../engine/storage/records';
import { unpackArchive } from '../archive/archive';
import { blobFile, type Folder, type Folders, memoryFolder } from './folder';
import { FolderSource, type LocalPorts } from './folder-source';
import { archiveStem, archiveSuccession, uploadSuccession, withoutVersion } from './succession';

interface ReceivedInput {
  name: string;
  /** The name including its version, which is used if another repo has the short name. */
  fullName: string;
  folder: Folder;
  /** This is stored so that the source can be reopened after a reload. An upload has none. */
  location?: FolderLocation | Blob;
  path?: string;
  successionTo(repo: RepoRecord): Promise<Succession>;
}

/** A replaced repo keeps its name only if the name still fits, so that `chi-5.2.2` never holds version 5.2.3. */
function nameOf(
  { name, fullName }: ReceivedInput,
  replaced: RepoRecord | undefined,
  known: readonly RepoRecord[],
): string {
  if (replaced && [name, fullName].map(unnumbered).includes(unnumbered(replaced.name))) return replaced.name;
  const taken = known.filter(({ id }) => id !== replaced?.id).map((repo) => repo.name);
  return unusedName(taken.includes(name) ? fullName : name, taken);
}

export class LocalSources {
  readonly #ports: LocalPorts;
  readonly #store: Store;
  readonly #folders: Folders;
  readonly #seeds = new Map<string, FolderSource>();
  readonly #open = new Map<string, FolderSource>();

  constructor(ports: LocalPorts) {
    this.#ports = ports;
    this.#store = ports.store;
    this.#folders = ports.folders;
  }

  readonly adopt: Sources['adopt'] = async (input, known, { into, ...options }) => {
    const given = await this.#receive(input);
    const { name, fullName, folder, location, path, successionTo } = given;
    const awaitsArchive = ({ source, builds }: RepoRecord): boolean =>
      source.kind === 'remote' &&
      builds[0]?.error?.code === 'needs-archive' &&
      `${name}-`.startsWith(`${fileName(source.url).replace(/\.git$/, '')}-`);
    const remote = input.kind === 'archive' && folder.exportOf ? (into ?? known.find(awaitsArchive)) : undefined;
    if (remote?.source.kind === 'remote') {
      this.#seeds.set(remote.id, new FolderSource(remote.sourceId, this.#ports, async () => folder));
      return remote;
    }
    if (into && into.source.kind !== input.kind)
      throw new TidemarkError(
        'bad-argument',
        `${into.name} cannot be updated from that. Use the kind of source that it was added as, or its host's own archive.`,
      );
    const candidate = { label: fullName, successionTo };
    if (into?.index) await checkReplacement(into, candidate, options);
    const ofItsKind = known.filter(({ source }) => source.kind === input.kind);
    const same = into ?? (await findReplaced(ofItsKind, candidate, options));
    const sourceId = same?.sourceId ?? crypto.randomUUID().replaceAll('-', '').slice(0, 12);
    // The cached stats are deleted, because a different upload can have a file of the same path, size and time.
    if (input.kind === 'upload') await this.#store.write([{ table: 'fileStats', key: sourceId }]);
    const keep = (value?: ReceivedInput['location']): Promise<void> =>
      this.#store.write([{ table: 'locations', key: sourceId, value }]);
    // WebKit cannot store files in a private window. The archive is then kept only in memory, like an upload.
    await keep(location).catch((error: unknown) =>
      input.kind === 'archive' && !hasCode(error, 'storage-full') ? keep() : Promise.reject(error),
    );
    this.#open.set(sourceId, new FolderSource(sourceId, this.#ports, async () => folder));
    return {
      id: sourceId,
      sourceId,
      name: input.kind === 'folder' ? (same?.name ?? name) : nameOf(given, same, known),
      source: { kind: input.kind },
      ...(path && { path }),
    };
  };

  open({ sourceId, source, name }: RepoRecord): FolderSource {
    const reopen = async (): Promise<Folder> => {
      const location = await this.#store.get('locations', sourceId);
      if (!location)
        throw new TidemarkError('source-missing', `${name} cannot be reopened. Pick it again to update it.`);
      return source.kind === 'archive'
        ? (await unpackArchive(location as Blob, name)).folder
        : this.#folders.open(location as FolderLocation);
    };
    return remembered(this.#open, sourceId, () => new FolderSource(sourceId, this.#ports, reopen));
  }

  /** Returns the archive that the user supplied in place of a remote's download. It serves one build. */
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

  async #receive(input: LocalInput): Promise<ReceivedInput> {
    if (input.kind === 'folder') {
      const { name, location, path } = await this.#folders.find(input.location);
      const successionTo = async ({ sourceId }: RepoRecord): Promise<Succession> => {
        const stored = await this.#store.get('locations', sourceId);
        return stored && (await this.#folders.isSame(location, stored as FolderLocation)) ? 'later' : 'unrelated';
      };
      return { name, fullName: name, location, path, folder: this.#folders.open(location), successionTo };
    }
    if (input.kind === 'upload') {
      if (input.files.length === 0)
        throw new TidemarkError('empty-repo', 'Nothing to index: the folder holds no files.');
      const [name] = input.files[0][0].split('/');
      const files = new Map(
        input.files.map(([path, file]) => [path.slice(name.length + 1), blobFile(file, file.lastModified)]),
      );
      // A browser omits symlinks from an upload. Defining `hides` tells the scan not to count them as deleted.
      const folder = { ...memoryFolder(files), hides: async () => false };
      const times = new Map([...files].map(([path, { modified }]) => [path, modified]));
      return {
        name,
        fullName: name,
        folder,
        successionTo: (repo) => uploadSuccession(this.#store, repo, name, { folder, times }),
      };
    }
    const { file } = input;
    if (!(file instanceof Blob))
      throw new TidemarkError('bad-argument', 'That is not a file. Give a .zip or a .tar.gz.');
    const unpacked = await unpackArchive(file, file.name ?? 'The archive');
    const name = withoutVersion(unpacked.top ?? archiveStem(file)) || 'archive';
    return {
      name,
      fullName: archiveStem(file) || name,
      folder: unpacked.folder,
      location: new File([file], file.name ?? ''),
      successionTo: (repo) => archiveSuccession(this.#store, repo, file, unpacked),
    };
  }
}
