/** The cached copy of a remote: one shallow pack, plus later fetches' thin packs, which hold deltas against it. */

import { sum } from '../../core/collections';
import { ignoringCodes } from '../../core/errors';
import type { Commit } from '../../core/freshness/distance';
import { type CloneFiles, readJson, writeJson } from './clone-files';
import type { PackSink } from './fetch-pack';
import { IncomingPack } from './incoming-pack';
import type { Indexing } from './index-pack';
import { PackFiles, type StoredPack } from './pack-parts';
import { Packs } from './packs';

interface State {
  version: 1 | 2 | 3;
  packs: StoredPack[];
  /** The commits whose trees are in the packs, oldest first. */
  commits: Commit[];
  /** The packs lack the files that are too large to index. */
  isFiltered?: boolean;
}

const STATE_FILE = 'state.json';
const HISTORY_FILE = 'history.json';
const JOURNAL_FILE = 'journal.json';
const EMPTY: State = { version: 3, packs: [], commits: [] };
const MOST_PACKS = 250;
const MOST_GROWTH = 1.4;
const HAVES_SENT = 8;
const COMMITS_REMEMBERED = 5000;

/** Full storage is not an error here: a small pack is still in memory, so a check can still compare with it. */
const unlessFull = ignoringCodes('storage-full');

/** The caller must hold the source's lock. A clone is only a cache, so any damage is fixed by fetching again. */
export class Clone {
  readonly #files: CloneFiles;
  readonly #packFiles: PackFiles;
  #state: State;

  static async open(files: CloneFiles): Promise<Clone> {
    const state = await readJson<State>(files, STATE_FILE);
    return new Clone(files, state && [1, 2, 3].includes(state.version) ? state : EMPTY);
  }

  private constructor(files: CloneFiles, state: State) {
    this.#files = files;
    this.#packFiles = new PackFiles(files, JOURNAL_FILE);
    this.#state = state;
  }

  has(commit: string): boolean {
    return this.commits.some(({ id }) => id === commit);
  }

  get commits(): readonly Commit[] {
    return this.#state.commits;
  }

  get isFiltered(): boolean {
    return this.#state.isFiltered ?? false;
  }

  /** Returns every known commit, whether or not its files are stored. */
  async history(): Promise<Commit[]> {
    const counted = await readJson<{ version: 1; commits: Commit[] }>(this.#files, HISTORY_FILE);
    return [...(counted?.version === 1 ? counted.commits : []), ...this.commits];
  }

  /** Stores the newest commits, which a host may drop after a force-push. They never change, so it needs no lock. */
  async remember(all: Iterable<Commit>): Promise<void> {
    const commits = [...all].sort((a, b) => b.time - a.time).slice(0, COMMITS_REMEMBERED);
    // The source may have been removed while the commits were fetched.
    if (!(await this.#files.read(STATE_FILE))) return;
    await writeJson(this.#files, HISTORY_FILE, { version: 1, commits })
      .then(() => this.#files.commit())
      .catch(unlessFull);
  }

  get bytes(): number {
    return sum(this.#state.packs.map(({ bytes }) => bytes));
  }

  /** The haves for the next fetch. There are none once the packs have grown too much, so one new pack replaces them. */
  get bases(): string[] {
    const { packs, commits } = this.#state;
    const isTooLarge = packs.length >= MOST_PACKS || this.bytes > MOST_GROWTH * (packs[0]?.bytes ?? 0);
    return isTooLarge ? [] : commits.slice(-HAVES_SENT).map(({ id }) => id);
  }

  /** Returns undefined if a pack's index is missing. A missing pack is detected only when it is read. */
  async load(): Promise<Packs | undefined> {
    const packs = new Packs();
    const indexes = await Promise.all(this.#state.packs.map(({ name }) => this.#packFiles.readIndex(name)));
    for (const [i, index] of indexes.entries()) {
      if (!index) return undefined;
      packs.include(this.#packFiles.reader(this.#state.packs[i]), index);
    }
    return packs;
  }

  /** For a thin pack, pass the result of `load` as `onto`. Without it, the new pack replaces all others. */
  async store(
    { commit, isFiltered }: { commit: string; isFiltered: boolean },
    download: (sink: PackSink) => Promise<void>,
    onto: Packs | undefined,
    indexing: Indexing,
  ): Promise<Packs> {
    const before = this.#state;
    const name = String(Number(before.packs.at(-1)?.name ?? 0) + 1).padStart(8, '0');
    const [packs, kept] = onto ? [onto, before] : [new Packs(), EMPTY];
    const incoming = new IncomingPack(this.#packFiles, name);
    try {
      await download((piece) => incoming.write(piece));
      const index = await packs.add(await incoming.end(), indexing);
      const commits = [...kept.commits, await packs.commit(commit)];
      const state = { version: 3 as const, commits, isFiltered: isFiltered || kept.isFiltered };
      await incoming
        .save(index, (pack) => this.#save({ ...state, packs: [...kept.packs, pack] }))
        .catch((error: unknown) => {
          if (!incoming.isInMemory) throw error;
          unlessFull(error);
          this.#state = { ...this.#state, isFiltered: state.isFiltered };
        });
      return packs;
    } finally {
      await incoming.written();
      await this.deleteLeftovers();
    }
  }

  async clear(): Promise<void> {
    await this.#save(EMPTY);
    await this.deleteLeftovers();
  }

  /** Deletes the packs that the state no longer lists, or that a failed or killed fetch has left. */
  deleteLeftovers(): Promise<void> {
    return this.#packFiles.deleteUnlisted(this.#state.packs);
  }

  async #save(state: State): Promise<void> {
    await this.#packFiles.note(this.#state.packs.filter((pack) => !state.packs.includes(pack)));
    await writeJson(this.#files, STATE_FILE, state);
    this.#state = state;
    await this.#files.commit();
  }
}
