/** Stores a remote's downloaded history. Packs are only appended, so a force-push removes no commits. */
import pLimit from 'p-limit';
import { sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { type CloneFiles, readJson, writeJson } from './clone-files';
import type { PackSink } from './fetch-pack';
import { IncomingPack } from './incoming-pack';
import type { Indexing } from './index-pack';
import { ObjectReader } from './object-reader';
import { PackFiles, type StoredPack } from './pack-parts';
import { Packs } from './packs';

export interface HistoryState {
  version: 1;
  packs: StoredPack[];
  /** The most recently requested commits. Their ancestors are stored with their trees, back to `shallow`. */
  tips: string[];
  shallow: string[];
  /** Maps a ref's full name to its last known commit, for use when the host is unreachable. */
  refs: Record<string, string>;
  defaultRef?: string;
  /** Some commits were fetched without their blobs. */
  isFiltered?: boolean;
  /** The host has refused a partial clone filter, or a request for individual blobs. */
  refusesFilters?: boolean;
  /** An attempt to deepen the history exceeded this download limit, in bytes. */
  tooLargeFor?: number;
}

const STATE_FILE = 'log.json';
const JOURNAL_FILE = 'log-journal.json';
const EMPTY: HistoryState = { version: 1, packs: [], tips: [], shallow: [], refs: {} };

export async function historyBytes(files: CloneFiles): Promise<number> {
  return sum((await readState(files)).packs.map(({ bytes }) => bytes));
}

async function readState(files: CloneFiles): Promise<HistoryState> {
  const state = await readJson<HistoryState>(files, STATE_FILE);
  return state?.version === 1 ? state : EMPTY;
}

/** A caller must hold the history's lock and call `refresh` before it writes. */
export class HistoryPacks {
  state = EMPTY;
  shallow: ReadonlySet<string> = new Set();
  /** A read has failed, so the next `RemoteObjects.open` clears the stored history. */
  isDamaged = false;
  /** Maps a commit that is not stored to the byte limit that its download exceeded. */
  readonly oversized = new Map<string, number>();
  reader = this.#newReader();
  readonly #files: CloneFiles;
  readonly #packFiles: PackFiles;
  #packs = new Packs();
  readonly #enqueue = pLimit(1);

  constructor(files: CloneFiles) {
    this.#files = files;
    this.#packFiles = new PackFiles(files, JOURNAL_FILE);
  }

  has(id: string): Promise<boolean> {
    return this.#packs.has(id).catch((error: unknown) => this.#fail(error));
  }

  idsStarting(start: string): Promise<string[]> {
    return this.#packs.idsStarting(start);
  }

  /** Loads the packs that other tabs have stored. */
  refresh(): Promise<void> {
    return this.#enqueue(async () => {
      const state = await readState(this.#files);
      if (this.state.packs.some(({ name }, i) => state.packs[i]?.name !== name)) this.#reset();
      for (const pack of state.packs.slice(this.state.packs.length)) {
        const index = await this.#packFiles.readIndex(pack.name);
        if (index) this.#packs.include(this.#packFiles.reader(pack), index);
        else this.isDamaged = true;
      }
      this.#setState(state);
    });
  }

  /**
   * `describe` can read the new pack, and returns the changes to the state. Both become visible in one save. Nothing
   * changes if `download` returns false.
   */
  async add(
    download: (sink: PackSink) => Promise<boolean>,
    indexing: Indexing,
    describe: (has: (id: string) => Promise<boolean>, reader: ObjectReader) => Promise<Partial<HistoryState>>,
  ): Promise<void> {
    const incoming = new IncomingPack(this.#packFiles, `log-${crypto.randomUUID().slice(0, 8)}`);
    try {
      if (!(await download((piece) => incoming.write(piece)))) return;
      const pack = await incoming.end();
      await this.#enqueue(async () => {
        const grown = this.#packs.copy();
        const index = await grown.add(pack, indexing);
        const changes = await describe(
          (id) => grown.has(id),
          this.reader.withStore((id) => grown.blob(id)),
        );
        await incoming.save(index, (stored) =>
          this.#save({ ...this.state, ...changes, packs: [...this.state.packs, stored] }),
        );
        this.#packs = grown;
      });
    } finally {
      await incoming.written();
      await this.deleteLeftovers();
    }
  }

  /** Deletes the packs that the state no longer lists, or that a failed or killed download has left. */
  async deleteLeftovers(): Promise<void> {
    await this.#packFiles.deleteUnlisted((await readState(this.#files)).packs);
  }

  update(changes: Partial<HistoryState>): Promise<void> {
    return this.#enqueue(() => this.#save({ ...this.state, ...changes }));
  }

  clear(kept: Partial<HistoryState> = {}): Promise<void> {
    return this.#enqueue(async () => {
      const { packs, refs, defaultRef, refusesFilters } = this.state;
      await this.#packFiles.note(packs);
      this.#reset();
      await this.#save({ ...EMPTY, refs, defaultRef, refusesFilters, ...kept });
      await this.deleteLeftovers();
    });
  }

  async #save(state: HistoryState): Promise<void> {
    await writeJson(this.#files, STATE_FILE, state);
    await this.#files.commit();
    this.#setState(state);
  }

  #setState(state: HistoryState): void {
    this.state = state;
    this.shallow = new Set(state.shallow);
  }

  #reset(): void {
    [this.#packs, this.reader, this.isDamaged] = [new Packs(), this.#newReader(), false];
    this.#setState(EMPTY);
  }

  #newReader(): ObjectReader {
    return new ObjectReader((id) => this.#packs.blob(id).catch((error: unknown) => this.#fail(error)));
  }

  #fail(cause: unknown): never {
    this.isDamaged = true;
    throw new TidemarkError('storage-damaged', 'A part of the stored history is lost. Try again to download it anew.', {
      cause,
    });
  }
}
