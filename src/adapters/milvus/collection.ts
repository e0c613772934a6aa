/** One Milvus collection of chunks, within the limits that Milvus documents. */
import { inGroupsOf } from '../../core/collections';
import { quickHash } from '../../core/hash';
import type { DocKey } from '../../core/segment/segment';
import type { Vector } from '../../core/vector/vectors';
import type { DocRows, RowId } from '../../engine/external/port';
import type { MilvusClient, Status } from './sdk';

/** The number of dimensions of the built-in model's vectors. */
const WIDTH = 384;
const MOST_RESULTS = 16_384;
const MAX_EF = 32_768;
/** Milvus accepts requests of up to 64 MB, and this many rows take about 1 MB. */
const ROWS_PER_WRITE = 500;
/** These two limits keep a filter expression under Milvus's maximum of 65,535 characters. */
const DOCS_PER_FILTER = 5000;
const IDS_PER_FILTER = 600;
const TIMEOUT_MS = { probe: 10_000, search: 30_000, write: 120_000 };
/** For this long after a write, searches use Strong consistency. It is twice the lag that Bounded allows. */
const LAG_MS = 10_000;

const FIELDS = [
  { name: 'id', data_type: 'VarChar', max_length: 96, is_primary_key: true },
  { name: 'doc', data_type: 'Int64' },
  { name: 'dense', data_type: 'FloatVector', dim: WIDTH },
];
const INDEXES = [
  { field_name: 'dense', index_type: 'AUTOINDEX', metric_type: 'IP' },
  { field_name: 'doc', index_type: 'INVERTED' },
];

/** A collection of version 1 also has a sparse vector, which is not searched. It needs an index, and a value in each row. */
const VERSION_1 = {
  prefix: 'tidemark_v1_',
  index: { field_name: 'sparse', index_type: 'SPARSE_INVERTED_INDEX', metric_type: 'IP' },
  row: { sparse: { 0: 1 } },
};

/** Hashes a doc's key to a short number, so that a filter can list many. A collision only lets extra rows through. */
const numberOf = (key: DocKey): number => quickHash(key) % 1e12;
const idOf = ({ key, ordinal }: RowId): string => `${key}#${ordinal}`;
const denseOf = ({ values, scale }: Vector): number[] => Array.from(values, (value) => value * scale);

/** The SDK resolves its promise even when Milvus returns an error. */
async function checked<Reply extends Status | { status: Status }>(call: Promise<Reply>): Promise<Reply> {
  const reply = await call;
  const { error_code, reason } = 'status' in reply ? reply.status : reply;
  if (error_code !== 'Success') throw new Error(reason);
  return reply;
}

export class Collection {
  readonly name: string;
  readonly #client: MilvusClient;
  readonly #isVersion1: boolean;
  /** This starts at the current time, because a previous process may have just written. */
  #writtenAt = Date.now();

  constructor(client: MilvusClient, name: string) {
    this.#client = client;
    this.name = name;
    this.#isVersion1 = name.startsWith(VERSION_1.prefix);
  }

  async state(): Promise<'missing' | 'unloaded' | 'loaded'> {
    const { state } = await checked(this.#client.getLoadState(this.#request('probe')));
    return state === 'LoadStateNotExist' ? 'missing' : state === 'LoadStateLoaded' ? 'loaded' : 'unloaded';
  }

  async create(): Promise<void> {
    await checked(this.#client.createCollection({ ...this.#request('write'), fields: FIELDS }));
  }

  /** Also creates any missing indexes, in case the collection's creation was interrupted. */
  async load(): Promise<void> {
    const request = this.#request('write');
    for (const index of this.#isVersion1 ? [...INDEXES, VERSION_1.index] : INDEXES) {
      const { field_name } = index;
      const { index_descriptions } = await this.#client.describeIndex({ ...request, field_name });
      if (!index_descriptions?.some((made) => made.field_name === field_name))
        await checked(this.#client.createIndex({ ...request, ...index, index_name: field_name }));
    }
    await checked(this.#client.loadCollection(request));
  }

  async upsert(docs: readonly DocRows[]): Promise<void> {
    const rows = docs.flatMap(({ key, vectors }) => vectors.map((vector, ordinal) => ({ key, ordinal, vector })));
    for (const group of inGroupsOf(ROWS_PER_WRITE, rows)) {
      const data = group.map((row) => ({
        id: idOf(row),
        doc: numberOf(row.key),
        dense: denseOf(row.vector),
        ...(this.#isVersion1 && VERSION_1.row),
      }));
      await checked(this.#client.upsert({ ...this.#request('write'), data }));
      this.#writtenAt = Date.now();
    }
  }

  async delete(rows: readonly RowId[]): Promise<void> {
    for (const ids of inGroupsOf(IDS_PER_FILTER, rows.map(idOf)))
      await checked(this.#client.delete({ ...this.#request('write'), filter: `id in ${JSON.stringify(ids)}` }));
  }

  async flush(): Promise<void> {
    await checked(this.#client.flush({ collection_names: [this.name], timeout: TIMEOUT_MS.write }));
  }

  async count(): Promise<number> {
    const request = { ...this.#request('write'), output_fields: ['count(*)'], consistency_level: 'Strong' };
    const { data } = await checked(this.#client.query(request));
    return Number(data[0]['count(*)']);
  }

  /** `among.share` is the fraction of the collection's rows that belong to those docs. */
  async search(vector: Vector, count: number, among?: { keys: readonly DocKey[]; share: number }): Promise<RowId[]> {
    const groups = among ? inGroupsOf(DOCS_PER_FILTER, among.keys.map(numberOf)) : [undefined];
    const limit = Math.min(count, MOST_RESULTS);
    // A graph search also visits rows that the filter rejects, so `ef` grows as the filter gets more selective.
    const ef = Math.min(MAX_EF, Math.ceil((limit * groups.length) / Math.min(1, among?.share ?? 1)));
    const request = {
      ...this.#request('search'),
      anns_field: 'dense',
      data: [denseOf(vector)],
      params: { ef },
      metric_type: 'IP',
      limit,
      output_fields: ['id'],
      consistency_level: Date.now() - this.#writtenAt < LAG_MS ? 'Strong' : 'Bounded',
    };
    const found = [];
    for (const docs of groups)
      found.push((await checked(this.#client.search({ ...request, filter: docs && `doc in [${docs}]` }))).results);
    return found
      .flat()
      .sort((a, b) => b.score - a.score)
      .slice(0, limit)
      .map(({ id }) => ({ key: id.slice(0, id.lastIndexOf('#')), ordinal: Number(id.slice(id.lastIndexOf('#') + 1)) }));
  }

  #request(kind: keyof typeof TIMEOUT_MS): { collection_name: string; timeout: number } {
    return { collection_name: this.name, timeout: TIMEOUT_MS[kind] };
  }
}
