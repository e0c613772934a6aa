/** The external index on Milvus. The ledger is updated before Milvus, so either process can be killed at any point. */
import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import pLimit from 'p-limit';
import { coalesced } from '../../core/async';
import { inGroupsOf, sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import type { DocKey } from '../../core/segment/segment';
import type { Vector } from '../../core/vector/vectors';
import { quotedReason } from '../../core/wording';
import type { DocRows, ExternalIndex, HeldFile, RowId } from '../../engine/external/port';
import { Collection } from './collection';
import { Ledger } from './ledger';
import type { MilvusClient, Sdk } from './sdk';

/** This is part of a collection's name. Increase it when the row layout or the embedding model changes. */
const ROWS_VERSION = 2;
const SEARCHES_AT_ONCE = 8;
const FILES_PER_YIELD = 2000;
const DOCS_PER_DELETE = 2000;
const COUNT_EVERY_MS = 5 * 60_000;
/** Milvus indexes rows only after a flush. It allows one flush every 10 seconds, and each creates a segment. */
const FLUSH = { rows: 500, everyMs: 15_000, quietMs: 1000, rowsWhileBusy: 10_000 };

export interface MilvusSettings {
  address: string;
  token?: string;
}

export class MilvusIndex implements ExternalIndex {
  /** Why the index cannot be used now. It is undefined while the index works. */
  problem: string | undefined = 'It has not been reached yet.';
  /** `stored` counts the rows that the ledger records as written, and `written` those that this process wrote. */
  readonly rows = { stored: 0, written: 0 };
  /** When the collection was last opened: at startup, after a failure, or when it was replaced. */
  openedAt = 0;
  readonly #sdk: Sdk;
  readonly #settings: MilvusSettings;
  readonly #ledger: Ledger;
  /** The running searches, oldest first. */
  readonly #searches = new Set<{ beganAt: number }>();
  /** Serialises all operations that change the collection or compare it with the ledger. */
  readonly #exclusively = pLimit(1);
  readonly #searching = pLimit(SEARCHES_AT_ONCE);
  /** A failed health check rejects the pending searches through these, long before they would time out. */
  readonly #waiting = new Set<(error: Error) => void>();
  #client: MilvusClient | undefined;
  #collection: Collection | undefined;
  #countedAt = 0;
  #unflushed = { rows: 0, writtenAt: 0, flushedAt: 0 };

  constructor(sdk: Sdk, settings: MilvusSettings, folder: string) {
    this.#sdk = sdk;
    this.#settings = settings;
    this.#ledger = new Ledger(join(folder, 'milvus.sqlite'), () => {
      this.problem = 'The server’s record of its rows was damaged.';
    });
  }

  get collectionName(): string | undefined {
    return this.#ledger.collection;
  }

  /** Call this before any build. `snapshots` maps every repo to its live snapshot, if it has one. */
  reconcile(snapshots: ReadonlyMap<string, string | undefined>): void {
    for (const id of this.#ledger.repos()) if (!snapshots.has(id)) this.#ledger.forget(id);
    for (const [id, snapshot] of this.#ledger.filled()) if (snapshot !== snapshots.get(id)) this.#ledger.unfill(id);
  }

  /** Connects if necessary, and creates a new collection if the last one is lost. A failure is put in `problem`. */
  readonly check: () => Promise<unknown> = coalesced(async () => {
    try {
      if (this.problem || (await this.#collection?.state()) !== 'loaded') await this.#exclusively(() => this.#open());
      this.problem = undefined;
    } catch (error) {
      this.problem = describe(error);
      for (const fail of this.#waiting) fail(this.#unavailable(this.problem));
      this.close();
    }
  });

  /** Flushes new rows so that they are indexed, deletes unused rows, and periodically checks that none are lost. */
  async tidy(): Promise<void> {
    const now = Date.now();
    const { rows, writtenAt, flushedAt } = this.#unflushed;
    const isDue = rows >= (now - writtenAt > FLUSH.quietMs ? FLUSH.rows : FLUSH.rowsWhileBusy);
    if (isDue && now - flushedAt > FLUSH.everyMs)
      await this.#change(async (collection) => {
        await collection.flush();
        this.#unflushed = { rows: 0, writtenAt, flushedAt: Date.now() };
      });
    while (await this.#change((collection) => this.#deleteDead(collection)));
    if (now - this.#countedAt > COUNT_EVERY_MS) await this.#change((collection) => this.#compareCount(collection));
  }

  close(): void {
    this.#client?.closeConnection().catch(() => {});
    this.#client = undefined;
  }

  whileSearching<T>(search: () => Promise<T>): Promise<T> {
    const running = { beganAt: Date.now() };
    this.#searches.add(running);
    return search().finally(() => this.#searches.delete(running));
  }

  nearest(vector: Vector, count: number, among?: { keys: DocKey[]; chunks: number }): Promise<RowId[]> {
    const filter = among && { keys: among.keys, share: among.chunks / this.rows.stored };
    const search = this.#searching(async () =>
      vector.scale === 0 ? [] : this.#usable().search(vector, count, filter),
    );
    return new Promise((resolve, reject) => {
      this.#waiting.add(reject);
      this.#withDiagnosis(search)
        .then(resolve, reject)
        .finally(() => this.#waiting.delete(reject));
    });
  }

  async filledRepos(): Promise<string[]> {
    this.#usable();
    return [...this.#ledger.filled().keys()];
  }

  async hold(repoId: string, files: readonly HeldFile[]): Promise<DocKey[]> {
    // The lock is held across all groups, so that the ledger cannot be reset between two of them.
    return this.#exclusively(async () => {
      const lacking = new Set<DocKey>();
      for (const group of inGroupsOf(FILES_PER_YIELD, files)) {
        for (const key of this.#ledger.hold(repoId, group)) lacking.add(key);
        await yieldToOthers();
      }
      if (lacking.size === 0) this.#ledger.noteFilled(repoId);
      return [...lacking];
    });
  }

  write(docs: readonly DocRows[]): Promise<void> {
    return this.#change(async (collection) => {
      await collection.upsert(docs);
      const written = docs.map(({ key, vectors }) => ({ key, rows: vectors.length }));
      this.#ledger.noteWritten(written);
      const rows = sum(written.map((doc) => doc.rows));
      this.rows.stored += rows;
      this.rows.written += rows;
      this.#unflushed = { ...this.#unflushed, rows: this.#unflushed.rows + rows, writtenAt: Date.now() };
    });
  }

  async releaseOthers(repoId: string, snapshot: string, files: readonly HeldFile[]): Promise<void> {
    this.#ledger.releaseOthers(repoId, snapshot, files);
  }

  async forget(repoId: string): Promise<void> {
    this.#ledger.forget(repoId);
  }

  async #open(): Promise<void> {
    const client = this.#client ?? (await this.#connect());
    const known = this.#ledger.collection;
    let collection = known === undefined ? undefined : new Collection(client, known);
    if (!collection || (await collection.state()) === 'missing') {
      // A random name cannot be confused with another server's collection, or with an earlier one of this server.
      collection = new Collection(client, `tidemark_v${ROWS_VERSION}_${randomBytes(6).toString('hex')}`);
      this.#ledger.startAfresh(collection.name);
      await collection.create();
    }
    await collection.load();
    await this.#compareCount(collection);
    this.#collection = collection;
    this.openedAt = Date.now();
    this.#unflushed = { rows: FLUSH.rows, writtenAt: 0, flushedAt: 0 };
  }

  async #connect(): Promise<MilvusClient> {
    this.#client = new this.#sdk.MilvusClient({
      ...this.#settings,
      maxRetries: 1,
      logLevel: 'error',
      telemetry: { enabled: false },
      channelOptions: {
        // Milvus Lite drops a connection that pings at the SDK's default rate. `check` detects a dead one anyway.
        'grpc.keepalive_time_ms': 600_000,
        // gRPC clients share their reconnect backoff, which by default grows to two minutes.
        'grpc.max_reconnect_backoff_ms': 1000,
      },
    });
    const client = this.#client;
    await client.connectPromise;
    return client;
  }

  /** If Milvus has fewer rows than were written, as after an old backup is restored, all rows are written again. */
  async #compareCount(collection: Collection): Promise<void> {
    if ((await collection.count()) < this.#ledger.writtenRows) this.#ledger.startAfresh(collection.name);
    this.rows.stored = this.#ledger.writtenRows;
    this.#countedAt = Date.now();
  }

  /** Deletes one batch of the rows that no repo and no running search uses, and returns whether there may be more. */
  async #deleteDead(collection: Collection): Promise<boolean> {
    const [oldest] = this.#searches;
    const dead = this.#ledger.takeDead(oldest?.beganAt ?? Date.now(), DOCS_PER_DELETE);
    if (dead.length === 0) return false;
    await collection.delete(
      dead.flatMap(({ key, chunks }) => Array.from({ length: chunks }, (_, ordinal) => ({ key, ordinal }))),
    );
    this.#ledger.dropDead(dead.map(({ key }) => key));
    this.rows.stored = this.#ledger.writtenRows;
    return true;
  }

  #change<T>(work: (collection: Collection) => Promise<T>): Promise<T> {
    return this.#withDiagnosis(this.#exclusively(() => work(this.#usable())));
  }

  #usable(): Collection {
    if (this.problem || !this.#collection) throw this.#unavailable(this.problem);
    return this.#collection;
  }

  /** A failed call triggers a health check, which often finds a more specific cause. */
  async #withDiagnosis<T>(call: Promise<T>): Promise<T> {
    try {
      return await call;
    } catch (error) {
      if (error instanceof TidemarkError) throw error;
      const before = this.#collection?.name;
      await this.check();
      const isLost = before !== this.#collection?.name;
      throw this.#unavailable(
        this.problem ?? (isLost ? 'Its collection was lost, and is being filled again.' : describe(error)),
      );
    }
  }

  #unavailable(why = ''): TidemarkError {
    return new TidemarkError('retriever-unavailable', `Milvus at ${this.#settings.address} cannot be used. ${why}`);
  }
}

/** The keys are gRPC status codes. */
const CAUSES: Record<number, string> = {
  4: 'It did not answer in time.',
  7: 'It refused MILVUS_TOKEN.',
  14: 'It cannot be reached.',
  16: 'It refused MILVUS_TOKEN.',
};

function describe(error: unknown): string {
  const { code = 0, message } = error as Error & { code?: number };
  return CAUSES[code] ?? `A call failed.${quotedReason(message)}`;
}
