import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { tempFolder } from '../../../e2e/support/git';
import { Collection } from './collection';
import { Ledger } from './ledger';

const FIXTURE = 'e2e/fixtures/milvus-ledger-v1.sqlite.gz';

const open = (path = join(tempFolder(), 'milvus.sqlite')) =>
  new Ledger(path, () => expect.unreachable('It is damaged.'));
const filesOf = (docs) => docs.map((doc, i) => ({ path: `${i}.js`, key: `doc${doc}`, chunkCount: 1 + doc }));

test('after any builds, cut-off builds, removals and collections, exactly the live docs have rows', () => {
  const step = fc.record({
    kind: fc.constantFrom('build', 'cut-off build', 'remove', 'collect', 'cut-off collection'),
    repo: fc.constantFrom('a', 'b', 'c'),
    docs: fc.array(fc.nat(5), { maxLength: 4 }),
  });
  const check = (steps) => {
    const [ledger, live, inMilvus] = [open(), new Map(), new Set()];
    const write = (repo, files) => {
      const lacking = new Set(ledger.hold(repo, files));
      for (const key of lacking) inMilvus.add(key);
      return files.filter(({ key }) => lacking.has(key)).map(({ key, chunkCount }) => ({ key, rows: chunkCount }));
    };
    const build = (repo, files) => {
      ledger.noteWritten(write(repo, files));
      ledger.releaseOthers(repo, 'snapshot', files);
      live.set(repo, files);
    };
    const deleteDead = () => {
      const keys = ledger.takeDead(Number.MAX_SAFE_INTEGER, 100).map(({ key }) => key);
      for (const key of keys) inMilvus.delete(key);
      return keys;
    };
    const liveKeys = () => new Set([...live.values()].flat().map(({ key }) => key));
    for (const { kind, repo, docs } of steps) {
      if (kind === 'build') build(repo, filesOf(docs));
      else if (kind === 'cut-off build') write(repo, filesOf(docs));
      else if (kind === 'remove') live.delete(ledger.forget(repo) ?? repo);
      else if (kind === 'collect') ledger.dropDead(deleteDead());
      else deleteDead();
      expect([...liveKeys()].filter((key) => !inMilvus.has(key))).toEqual([]);
    }
    for (const repo of ['a', 'b', 'c']) build(repo, live.get(repo) ?? []);
    ledger.dropDead(deleteDead());
    expect(inMilvus).toEqual(liveKeys());
    expect(ledger.writtenRows).toBe([...inMilvus].reduce((rows, key) => rows + 1 + Number(key.slice(3)), 0));
  };
  fc.assert(fc.property(fc.array(step, { maxLength: 14 }), check), { seed: 1, numRuns: 60 });
});

test('a ledger of version 1 opens whole', () => {
  const path = join(tempFolder(), 'milvus.sqlite');
  if (process.env.WRITE_FIXTURES && !existsSync(FIXTURE)) {
    const made = open(path);
    made.startAfresh('tidemark_v1_0123456789ab');
    made.hold('a', filesOf([0, 1, 2]));
    made.noteWritten(filesOf([0, 1, 2]).map(({ key, chunkCount }) => ({ key, rows: chunkCount })));
    made.noteFilled('a');
    made.releaseOthers('a', 'snapshot', filesOf([0, 1]));
    made.checkpoint();
    writeFileSync(FIXTURE, gzipSync(readFileSync(path)));
  }
  writeFileSync(path, gunzipSync(readFileSync(FIXTURE)));
  const ledger = open(path);
  expect([ledger.collection, ledger.writtenRows, [...ledger.filled()]]).toEqual([
    'tidemark_v1_0123456789ab',
    6,
    [['a', 'snapshot']],
  ]);
  expect(ledger.takeDead(Number.MAX_SAFE_INTEGER, 10)).toEqual([{ key: 'doc2', chunks: 3 }]);
  ledger.forget('a');
  expect(ledger.takeDead(Number.MAX_SAFE_INTEGER, 10)).toHaveLength(3);
});

/** Milvus Lite enforces none of a full Milvus's limits, so these look at the requests themselves. */
function recorded(name = 'tidemark_v2_0123456789ab') {
  const requests = [];
  const record = async (request) => requests.push(request) && { status: { error_code: 'Success' }, results: [] };
  return { requests, collection: new Collection({ upsert: record, search: record, delete: record }, name) };
}
const vector = { values: new Int8Array([2, -4]), scale: 0.25 };
const keyOf = (i) => `${String(i).padStart(40, 'a')}:typescript:3`;

test.each([
  [1, { sparse: { 0: 1 } }],
  [2, {}],
])('rows of version %i keep their ids, numbers and fields', async (version, others) => {
  const { requests, collection } = recorded(`tidemark_v${version}_0123456789ab`);
  await collection.upsert([{ key: keyOf(1), vectors: [vector] }]);
  const id = 'aaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaaa1:typescript:3#0';
  expect(requests[0].data).toEqual([{ id, doc: 547383286337, dense: [0.5, -1], ...others }]);
});

test('requests stay within Milvus’s limits, and are strongly consistent just after a write', async () => {
  const { requests, collection } = recorded();
  const keys = Array.from({ length: 12_000 }, (_, i) => keyOf(i));
  await collection.upsert([{ key: keys[0], vectors: Array(1200).fill(vector) }]);
  expect(requests.splice(0).map(({ data }) => data.length)).toEqual([500, 500, 200]);
  await collection.search(vector, 50_000, { keys, share: 0.5 });
  expect(requests.map(({ limit, consistency_level }) => [limit, consistency_level])).toEqual(
    Array(3).fill([16_384, 'Strong']),
  );
  expect(requests.filter(({ filter }) => !/^doc in \[[\d,]+\]$/.test(filter))).toEqual([]);
  await collection.delete(keys.map((key) => ({ key, ordinal: 9999 })));
  expect(Math.max(...requests.map(({ filter }) => filter.length))).toBeLessThan(65_535);
});
