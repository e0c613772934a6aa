/**
 * Keeps in memory what a check or a failed build has learnt when storage cannot take it. Otherwise the last stored check
 * would go on saying "Up to date". Settings and pointers are never kept so: their writes fail, and the user is told.
 */
import { type Failure, toFailure } from '../../core/errors';
import type { Missing } from '../api';
import { learn, stateOf, unreached } from '../freshness/evidence';
import type { Store, Write } from '../ports';
import type { Records, RecordTable, RepoRecord } from './records';

type RecordStore = Pick<Store, 'getMany' | 'all' | 'write'>;

interface Unsaved {
  repo: RepoRecord;
  /** The write to the table `missing` that belongs with it. */
  missing?: Write;
  /** The stored record that it replaces, as JSON. It no longer applies once another has been stored. */
  replaces: string;
  /** When it was made; a repo's latest entry wins. It is 0 if a failed probe made it, and peers then ignore it. */
  at: number;
}

/** The other workers and tabs that use the same storage. */
export interface Peers {
  channel: Pick<BroadcastChannel, 'postMessage' | 'onmessage'>;
  /** Called when a peer reports a record that it could not save. */
  onChange(): void;
}

export const UNSAVED_CHANNEL = 'tidemark unsaved';

/** No repo has this id. */
const PROBE_KEY = 'write probe';

/** The parts of a record whose loss at a restart would lose more than a status. */
function durablePart(repo: RepoRecord): string {
  const { name, source, root, path, settings, servingModel, index, draft } = repo;
  const pointer = index && [index.builtAt, index.snapshot, index.segments];
  return JSON.stringify([name, source, root, path, settings, servingModel, pointer, draft]);
}

const claimsFreshness = ({ check }: RepoRecord): boolean => stateOf(check) !== 'unknown';

/** Demotes the repo's check to `lastKnown`, since a later check may have been lost. */
function withFreshnessUnknown(repo: RepoRecord, cause: Failure): RepoRecord {
  const copy = { ...repo };
  learn(copy, unreached(repo.check, cause));
  return copy;
}

export class UnsavedStatus implements RecordStore {
  readonly #store: RecordStore;
  readonly #peers: Peers | undefined;
  readonly #unsaved = new Map<string, Unsaved>();
  #probed: Promise<void> | undefined;

  constructor(store: RecordStore, peers?: Peers) {
    this.#store = store;
    this.#peers = peers;
    if (!peers) return;
    peers.channel.onmessage = ({ data }: MessageEvent<Unsaved | 'joined'>) => {
      if (data === 'joined') for (const one of this.#unsaved.values()) peers.channel.postMessage(one);
      else if (this.#keep(data)) peers.onChange();
    };
    peers.channel.postMessage('joined');
  }

  async getMany<T extends RecordTable>(table: T, keys: readonly string[]): Promise<(Records[T] | undefined)[]> {
    if (table === 'repos') await this.#probeOnce();
    const stored = await this.#store.getMany(table, keys);
    if (table === 'repos') return (stored as RepoRecord[]).map(this.#latest) as Records[T][];
    if (table !== 'missing' || !keys.some((key) => this.#unsaved.has(key))) return stored;
    return (await this.#store.getMany('repos', keys)).map((repo, i) => {
      const write = this.#unsavedFor(repo)?.missing;
      return write ? (structuredClone(write.value) as Records[T] | undefined) : stored[i];
    });
  }

  async all<T extends RecordTable>(table: T): Promise<Records[T][]> {
    if (table !== 'repos') return this.#store.all(table);
    await this.#probeOnce();
    return (await this.#store.all('repos')).map(this.#latest) as Records[T][];
  }

  async write(writes: readonly Write[]): Promise<void> {
    const edit = writes.find(({ table, isEdit }) => table === 'repos' && isEdit);
    if (edit) return this.#edit(edit.value as RepoRecord, writes);
    try {
      await this.#store.write(writes);
    } catch (error) {
      // File stats are only a cache, so failing to write them must not fail a scan.
      if (!writes.every(({ table }) => table === 'fileStats')) throw error;
    }
  }

  async #edit(repo: RepoRecord, given: readonly Write[]): Promise<void> {
    const readStored = async (): Promise<RepoRecord | undefined> => (await this.#store.getMany('repos', [repo.id]))[0];
    const waiting = this.#unsaved.has(repo.id) ? this.#unsavedFor(await readStored())?.missing : undefined;
    const writes = waiting ? [waiting, ...given] : given;
    try {
      await this.#store.write(writes);
      this.#unsaved.delete(repo.id);
    } catch (error) {
      const stored = await readStored();
      const isOnlyStatus = writes.every(({ table }) => table === 'repos' || table === 'missing');
      if (!stored || !isOnlyStatus || durablePart(stored) !== durablePart(repo)) throw error;
      const unsaved: Unsaved = {
        repo: structuredClone(repo),
        missing: writes.findLast(({ table }) => table === 'missing'),
        replaces: JSON.stringify(await this.#withdrawFreshness(stored, toFailure(error))),
        at: Date.now(),
      };
      this.#unsaved.set(repo.id, unsaved);
      this.#peers?.channel.postMessage(unsaved);
    }
  }

  /** Marks the stored freshness as unknown, since that small write may still fit. Returns what is then stored. */
  async #withdrawFreshness(stored: RepoRecord, cause: Failure): Promise<RepoRecord> {
    if (!claimsFreshness(stored)) return stored;
    const value = withFreshnessUnknown(stored, cause);
    return this.#store.write([{ table: 'repos', key: value.id, value, isEdit: true }]).then(
      () => value,
      () => stored,
    );
  }

  #probeOnce(): Promise<void> {
    // The read that follows reports a store that cannot be opened.
    this.#probed ??= this.#probe().catch(() => {});
    return this.#probed;
  }

  /** If not even one record fits now, an earlier session may have lost a check, so the stored ones are not trusted. */
  async #probe(): Promise<void> {
    const repos = (await this.#store.all('repos')).filter(claimsFreshness);
    if (repos.length === 0) return;
    const bytes = 2 * Math.max(...repos.map((repo) => JSON.stringify(repo).length));
    const value: Missing = { commits: [], files: { added: [' '.repeat(bytes)], modified: [], removed: [] } };
    try {
      await this.#store.write([
        { table: 'missing', key: PROBE_KEY, value },
        { table: 'missing', key: PROBE_KEY },
      ]);
    } catch (error) {
      for (const repo of repos.filter((stored) => !this.#unsavedFor(stored))) {
        const unknown = withFreshnessUnknown(repo, toFailure(error));
        this.#unsaved.set(repo.id, { repo: unknown, replaces: JSON.stringify(repo), at: 0 });
      }
    }
  }

  #keep(unsaved: Unsaved): boolean {
    const isNewest = unsaved.at > 0 && unsaved.at >= (this.#unsaved.get(unsaved.repo.id)?.at ?? 0);
    if (isNewest) this.#unsaved.set(unsaved.repo.id, unsaved);
    return isNewest;
  }

  #unsavedFor(stored: RepoRecord | undefined): Unsaved | undefined {
    const unsaved = stored && this.#unsaved.get(stored.id);
    return unsaved && unsaved.replaces === JSON.stringify(stored) ? unsaved : undefined;
  }

  readonly #latest = (stored: RepoRecord | undefined): RepoRecord | undefined => {
    const unsaved = this.#unsavedFor(stored);
    return unsaved ? structuredClone(unsaved.repo) : stored;
  };
}

/** The same store, with `UnsavedStatus` over its records. */
export function withUnsavedStatus(store: Store, peers?: Peers): Store {
  const status = new UnsavedStatus(store, peers);
  return {
    get: async (table, key) => (await status.getMany(table, [key]))[0],
    getMany: (table, keys) => status.getMany(table, keys),
    all: (table) => status.all(table),
    keys: (table) => store.keys(table),
    read: (table, ...range) => store.read(table, ...range),
    write: (writes) => status.write(writes),
  };
}
