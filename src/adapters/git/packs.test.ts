import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { afterEach, beforeEach, describe, expect, test, vi } from 'vitest';
import { anyDamage, withoutHugeAllocations } from '../../../e2e/support/damage';
import { GIT_ENV, TestRepo, tempFolder } from '../../../e2e/support/git';
import { readersOnThisThread, unwatchedFolders } from '../../../e2e/support/ports';
import { functionsFile } from '../../../e2e/support/samples';
import { sum } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { objectIdOf } from '../../core/object-id';
import { throwBadPack } from './bad-pack';
import { GitIndex } from './git-index';
import { LocalObjects } from './local-objects';
import { PackChecksum } from './pack-checksum';
import { CommitReader } from './pack-commits';
import { applyDelta, parseTree } from './pack-format';
import { writeIndex } from './pack-index';
import { inMemory } from './pack-slices';
import { readPackedFile } from './packed-file';
import { Packs } from './packs';

const source = new TestRepo({ 'empty.txt': '' });
for (let size = 8; size < 14; size++) source.commit({ 'lib/cart.js': functionsFile('cart', size) });
const git = (args, input = undefined) => execFileSync('git', args, { cwd: source.dir, env: GIT_ENV, input });
const ids = source.git('cat-file', '--batch-all-objects', '--batch-check=%(objectname)').split('\n');

/** Appends the correct checksum, so that damage reaches the code behind that check. */
const sealed = (body) => Uint8Array.from(Buffer.concat([body, createHash('sha1').update(body).digest()]));
const packOf = (...entries) =>
  sealed(Buffer.concat([Buffer.from('PACK\0\0\0\x02\0\0\0'), Buffer.of(entries.length), ...entries]));
const refDelta = (base, delta) =>
  Buffer.concat([Buffer.of(0x70 | delta.length), Buffer.from(base, 'hex'), deflateSync(Buffer.from(delta))]);
const refusedAs =
  (...codes) =>
  (error) =>
    expect(codes).toContain(error.code);

const readers = readersOnThisThread(unwatchedFolders);
const add = (packs, pack, rangeBytes = undefined) =>
  packs.add({ bytes: pack.length, read: inMemory(pack) }, { readers, rangeBytes });
const packed = (revisions, ...flags) =>
  Uint8Array.from(git(['pack-objects', '-q', '--revs', '--stdout', ...flags], `${revisions}\n`));
const objects = ids.map((id) => Uint8Array.from(git(['cat-file', source.git('cat-file', '-t', id), id])));
const byAddress = async (store, id) => readPackedFile(structuredClone(await store.addressOf(id)));
const anyRangeBytes = fc.integer({ min: 40, max: 3000 });

const listed = (index) => String(git(['show-index'], index)).replace(/ \(.*/g, '');
function indexByGit(pack) {
  const path = `${tempFolder()}/p`;
  writeFileSync(`${path}.pack`, pack);
  git(['index-pack', `${path}.pack`]);
  return readFileSync(`${path}.idx`);
}
const listedByGit = (pack) => listed(indexByGit(pack));

const withoutNode = () => vi.spyOn(process, 'getBuiltinModule').mockReturnValue(undefined);
afterEach(() => vi.restoreAllMocks());

async function commitsIn(pack, pieceBytes) {
  const reader = new CommitReader();
  for (let at = 0; at < pack.length; at += pieceBytes) await reader.write(pack.subarray(at, at + pieceBytes));
  return reader.end();
}

describe.each([
  ['offset, in Node', ['--delta-base-offset'], () => {}],
  ['id, in Node', [], () => {}],
  ['offset, in a browser', ['--delta-base-offset'], withoutNode],
  ['id, in a browser', [], withoutNode],
])('a pack with deltas by %s', async (_, flags, setPlatform) => {
  beforeEach(() => void setPlatform());
  const pack = packed('HEAD', ...flags);
  const index = await add(new Packs(), pack);
  const opened = (pack, index) => {
    const packs = new Packs();
    packs.include(inMemory(pack), index);
    return packs;
  };
  const readAll = (packs) => Promise.all(ids.map((id) => packs.blob(id)));
  const readAllByAddress = (packs) => Promise.all(ids.map((id) => byAddress(packs, id)));

  test('gives the ids, offsets, sizes and bytes that git does', async () => {
    const index = await add(new Packs(), pack);
    expect(listed(index)).toBe(listedByGit(pack));
    const packs = opened(pack, index);
    expect(await readAll(packs)).toEqual(objects);
    expect(await readAllByAddress(packs)).toEqual(objects);
    expect(ids.map((id) => packs.sizeOf(id))).toEqual(objects.map(({ length }) => length));
  });

  test('gives the commits that git does, however it is cut into pieces', async () => {
    for (const pieceBytes of [1, 7, 100, 5000, pack.length]) {
      const commits = await commitsIn(pack, pieceBytes);
      expect(commits.map(({ id }) => id).sort()).toEqual(source.git('rev-list', 'HEAD').split('\n').sort());
    }
  });

  test('is read with git’s own index, whose CRCs are not taken for sizes', async () => {
    const packs = opened(pack, indexByGit(pack));
    expect(await readAllByAddress(packs)).toEqual(objects);
    expect(ids.map((id) => packs.sizeOf(id))).toEqual(ids.map(() => undefined));
  });

  test('has the same index however it is split among workers', () =>
    fc.assert(
      fc.asyncProperty(anyRangeBytes, async (rangeBytes) => {
        expect(Buffer.from(await add(new Packs(), pack, rangeBytes)).equals(index)).toBe(true);
      }),
      { seed: 1, numRuns: 60 },
    ));

  test('can be thin, with its bases in older packs', async () => {
    const parts = ['HEAD~4', 'HEAD~2\n^HEAD~4', 'HEAD\n^HEAD~2'].map((range) => packed(range, '--thin', ...flags));
    await expect(add(new Packs(), parts[1])).rejects.toThrow(/no base/);
    for (const rangeBytes of [50, 200, undefined]) {
      const packs = new Packs();
      for (const part of parts) await add(packs, part, rangeBytes);
      expect(await readAll(packs)).toEqual(objects);
      expect(await readAllByAddress(packs)).toEqual(objects);
    }
  });

  test('is refused or read after any damage, to it or to its index', () =>
    withoutHugeAllocations(() =>
      fc.assert(
        fc.asyncProperty(
          anyDamage(pack.subarray(0, -20)),
          anyDamage(index),
          fc.integer({ min: 300, max: 3000 }),
          async (body, badIndex, rangeBytes) => {
            await add(new Packs(), sealed(body), rangeBytes).catch(refusedAs('bad-pack'));
            await commitsIn(sealed(body), rangeBytes).catch(throwBadPack).catch(refusedAs('bad-pack'));
            for (const read of [readAll, readAllByAddress]) {
              await read(opened(body, index)).catch(refusedAs('bad-pack'));
              await read(opened(pack, badIndex)).catch(refusedAs('bad-pack'));
            }
          },
        ),
        { seed: 1, numRuns: 400 },
      ),
    ));
});

test.each([
  ['Node', () => {}],
  ['a browser', withoutNode],
])('in %s, a pack is refused only if its checksum is wrong, however it arrives', async (_, setPlatform) => {
  setPlatform();
  const verify = (pack, lengths) => {
    const checksum = new PackChecksum();
    let at = 0;
    for (const length of [...lengths, pack.length]) checksum.add(pack.subarray(at, (at += length)));
    return checksum.verify();
  };
  const check = async (pack, lengths) => {
    await verify(pack, lengths);
    await expect(verify(pack.with(-1, ~pack.at(-1)), lengths)).rejects.toThrow(/checksum/);
  };
  const anyPack = fc.uint8Array({ maxLength: 100, size: 'max' }).map(sealed);
  await fc.assert(fc.asyncProperty(anyPack, fc.array(fc.nat(45)), check), { seed: 1 });
  await check(sealed(Buffer.alloc(17 * 2 ** 20, 'pack')), Array(17).fill(2 ** 20));
});

test('the entries of a pack that is stored as a file in another are not taken for its own', async () => {
  const outer = new TestRepo({ 'a.txt': 'a', 'inner.pack': Buffer.from(packed('HEAD')), 'z.txt': 'z' });
  const options = { cwd: outer.dir, env: GIT_ENV, input: 'HEAD\n' };
  const flags = ['-q', '--revs', '--stdout', '--compression=0', '--no-reuse-object'];
  const pack = Uint8Array.from(execFileSync('git', ['pack-objects', ...flags], options));
  for (const rangeBytes of [100, 333, 1000])
    expect(listed(await add(new Packs(), pack, rangeBytes))).toBe(listedByGit(pack));
});

test('workers find the entries of their ranges themselves, and a failed worker is not blamed on the pack', async () => {
  const files = Array.from({ length: 400 }, (_, n) => [`${n}.txt`, createHash('sha512').update(`${n}`).digest('hex')]);
  const many = new TestRepo(Object.fromEntries(files.map(([name, text], n) => [`${n % 20}/${name}`, text])));
  const options = { cwd: many.dir, env: GIT_ENV, input: 'HEAD\n' };
  const pack = Uint8Array.from(execFileSync('git', ['pack-objects', '-q', '--revs', '--stdout'], options));
  const [whole, rangeBytes, run] = [{ bytes: pack.length, read: inMemory(pack) }, 8000, vi.fn(readers.run)];
  expect(listed(await new Packs().add(whole, { readers: { size: 3, run }, rangeBytes }))).toBe(listedByGit(pack));
  expect(run).toHaveBeenCalledTimes(Math.ceil((pack.length - 20) / rangeBytes));

  const crashed = new TidemarkError('worker-crashed', 'A background worker crashed.');
  const crashing = { size: 3, run: () => Promise.reject(crashed) };
  await expect(new Packs().add(whole, { readers: crashing, rangeBytes })).rejects.toBe(crashed);
});

test('an address holds only its own bytes, and an index without sizes gives none', async () => {
  const pack = packed('HEAD', '--window=0', '--no-reuse-delta');
  const index = await add(new Packs(), pack);
  const packs = new Packs();
  packs.include(inMemory(pack), index.fill(0, 1032 + ids.length * 20, 1032 + ids.length * 24));
  const entries = (await Promise.all(ids.map((id) => packs.addressOf(id)))).flatMap(({ chain }) => chain);
  expect(sum(entries.map(({ deflated }) => deflated.buffer.byteLength))).toBeLessThan(pack.length);
  expect(new Set(ids.map((id) => packs.sizeOf(id)))).toEqual(new Set([undefined]));
});

test('a checkout gives addresses for its loose and its packed objects', async () => {
  const copy = tempFolder();
  git(['clone', '-q', '--bare', '--no-local', '.', copy]);
  for (const dir of [`${source.dir}/.git`, copy]) {
    const local = new LocalObjects(unwatchedFolders.open(dir), 'objects');
    expect(await Promise.all(ids.map((id) => byAddress(local, id)))).toEqual(objects);
  }
});

test('a delta may come before its base, but deltas that only lead to each other are refused', async () => {
  const [ab, abc] = await Promise.all(['ab', 'abc'].map((text) => objectIdOf('blob', Buffer.from(text))));
  const [grow, shrink] = [refDelta(ab, [2, 3, 0x90, 2, 1, 0x63]), refDelta(abc, [3, 2, 0x90, 2])];
  const packs = new Packs();
  await add(packs, packOf(grow, Buffer.concat([Buffer.of(0x32), deflateSync('ab')])));
  expect(String(Buffer.from(await packs.blob(abc)))).toBe('abc');

  const circle = packOf(grow, shrink);
  await expect(add(new Packs(), circle)).rejects.toThrow(/no base/);
  const stored = new Packs();
  stored.include(
    inMemory(circle),
    writeIndex(
      new Map([
        [abc, { offset: 12, size: 3 }],
        [ab, { offset: 12 + grow.length, size: 2 }],
      ]),
    ),
  );
  await expect(stored.blob(ab)).rejects.toThrow(/circle/);
  await expect(stored.addressOf(ab)).rejects.toThrow(/circle/);
});

test('a long chain of deltas is resolved, in whichever order it is stored', async () => {
  const texts = Array.from({ length: 120 }, (_, n) => 'a'.repeat(n + 1));
  const ids = await Promise.all(texts.map((text) => objectIdOf('blob', Buffer.from(text))));
  const deltas = ids.slice(0, -1).map((id, n) => refDelta(id, [n + 1, n + 2, 0x90, n + 1, 1, 0x61]));
  const entries = [Buffer.concat([Buffer.of(0x31), deflateSync('a')]), ...deltas];
  for (const pack of [packOf(...entries), packOf(...entries.toReversed())])
    expect(listed(await add(new Packs(), pack, 500))).toBe(listedByGit(pack));
});

test('a damaged delta, tree or index file gives an error or a small result', () => {
  const base = new Uint8Array(300).fill(7);
  const delta = Uint8Array.of(0xac, 2, 0xae, 2, 0xb0, 0x2c, 1, 2, 1, 2);
  const tree = git(['cat-file', 'tree', 'HEAD^{tree}']);
  const index = readFileSync(`${source.dir}/.git/index`);
  const readers = [
    [delta, (bytes) => applyDelta(base, bytes)],
    [tree, parseTree],
    [index, (bytes) => ['empty.txt', 'lib'].map((path) => new GitIndex(bytes, 20).tracks(path))],
  ];
  return withoutHugeAllocations(async () => {
    for (const [whole, read] of readers) {
      expect(read(Uint8Array.from(whole)).length).toBeGreaterThan(1);
      await fc.assert(
        fc.asyncProperty(anyDamage(whole), async (bytes) => {
          const outcome = await Promise.resolve(bytes)
            .then(read)
            .catch((error) => error);
          expect(outcome instanceof Error || outcome.length < 1000).toBe(true);
        }),
        { seed: 1, numRuns: 1000 },
      );
    }
  });
});
