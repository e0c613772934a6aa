/** What is kept of a remote's history. Packs are only ever added, so a force-push takes nothing away. */
import { sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { type CloneFiles, readJson, writeJson } from './clone';
import { ObjectReader } from './object-reader';
import { packFiles, partSlicer, type StoredPack, storePack } from './pack-parts';
import { Packs } from './packs';

export interface HistoryState {
  version: 1;
  packs: StoredPack[];
  /** The last commits that were asked for. Their ancestors are here with their trees, as far as `shallow`. */
  tips: string[];
  shallow: string[];
  /** By full name, the commits of the refs that were last seen, for when the host is out of reach. */
  refs: Record<string, string>;
  defaultRef?: string;
  /** Some commits came without their files. */
  isFiltered?: boolean;
  /** The host has refused a filter, or single files. */
  refusesFilters?: boolean;
  /** Going deeper has taken more than this many bytes. */
  tooLargeFor?: number;
}

const STATE_FILE = 'log.json';
const EMPTY: HistoryState = { version: 1, packs: [], tips: [], shallow: [], refs: {} };

export async function historyBytes(files: CloneFiles): Promise<number> {
  return sum((await readState(files)).packs.map(({ bytes }) => bytes));
}

async function readState(files: CloneFiles): Promise<HistoryState> {
  const state = await readJson<HistoryState>(files, STATE_FILE);
  return state?.version === 1 ? state : EMPTY;
}

/** A caller that writes holds the history's lock, and has refreshed. */
export class HistoryPacks {
  state = EMPTY;
  shallow: ReadonlySet<string> = new Set();
  /** A read has failed, so the next writer is to start afresh. */
  isDamaged = false;
  /** By commit that is not here: the bytes that its first download has exceeded. */
  readonly oversized = new Map<string, number>();
  reader = this.#newReader();
  readonly #files: CloneFiles;
  #packs = new Packs();
  #refreshing: Promise<unknown> = Promise.resolve();

  constructor(files: CloneFiles) {
    this.#files = files;
  }

  has(id: string): Promise<boolean> {
    return this.#packs.has(id).catch((error: unknown) => this.#fail(error));
  }

  idsStarting(start: string): Promise<string[]> {
    return this.#packs.idsStarting(start);
  }

  /** Takes in what other tabs have stored. */
  refresh(): Promise<void> {
    return this.#inTurn(async () => {
      const state = await readState(this.#files);
      if (this.state.packs.some(({ name }, i) => state.packs[i]?.name !== name)) this.#forget();
      for (const pack of state.packs.slice(this.state.packs.length)) {
        const index = await this.#files.read(`${pack.name}.idx`);
        if (index) this.#packs.include(partSlicer(this.#files, pack), index);
        else this.isDamaged = true;
      }
      this.#take(state);
    });
  }

  /** `describe` sees the pack's objects, and says what else has changed. Until it has, a reload finds neither. */
  add(
    pack: Uint8Array<ArrayBuffer>,
    onProgress: (done: number, total: number) => void,
    describe: (has: (id: string) => Promise<boolean>, reader: ObjectReader) => Promise<Partial<HistoryState>>,
  ): Promise<void> {
    return this.#inTurn(async () => {
      const grown = this.#packs.copy();
      const offsets = await grown.add(pack, onProgress);
      const changes = await describe(
        (id) => grown.has(id),
        this.reader.over((id) => grown.blob(id)),
      );
      const stored = await storePack(this.#files, `log-${crypto.randomUUID().slice(0, 8)}`, pack, offsets);
      await this.#save({ ...this.state, ...changes, packs: [...this.state.packs, stored] });
      this.#packs = grown;
    });
  }

  update(changes: Partial<HistoryState>): Promise<void> {
    return this.#inTurn(() => this.#save({ ...this.state, ...changes }));
  }

  clear(kept: Partial<HistoryState> = {}): Promise<void> {
    return this.#inTurn(async () => {
      const { packs, refs, defaultRef, refusesFilters } = this.state;
      this.#forget();
      await this.#save({ ...EMPTY, refs, defaultRef, refusesFilters, ...kept });
      await Promise.all(packs.flatMap(packFiles).map((name) => this.#files.delete(name)));
      await this.#files.commit();
    });
  }

  #inTurn(work: () => Promise<void>): Promise<void> {
    const turn = this.#refreshing.then(work);
    this.#refreshing = turn.catch(() => {});
    return turn;
  }

  async #save(state: HistoryState): Promise<void> {
    await writeJson(this.#files, STATE_FILE, state);
    await this.#files.commit();
    this.#take(state);
  }

  #take(state: HistoryState): void {
    this.state = state;
    this.shallow = new Set(state.shallow);
  }

  #forget(): void {
    [this.#packs, this.reader, this.isDamaged] = [new Packs(), this.#newReader(), false];
    this.#take(EMPTY);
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
