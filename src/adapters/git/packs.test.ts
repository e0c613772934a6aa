import { execFileSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import { readFileSync, writeFileSync } from 'node:fs';
import { deflateSync } from 'node:zlib';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { anyDamage, withoutHugeAllocations } from '../../../e2e/support/damage';
import { GIT_ENV, TestRepo, tempFolder } from '../../../e2e/support/git';
import { functionsFile } from '../../../e2e/support/samples';
import { objectIdOf } from '../../core/object-id';
import { GitIndex } from './git-index';
import { commitsIn } from './index-pack';
import { applyDelta, parseTree } from './pack-format';
import { writeIndex } from './pack-index';
import { inMemory } from './pack-slices';
import { Packs, throwBadPack } from './packs';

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

describe.each([
  ['offset', ['--delta-base-offset']],
  ['id', []],
])('a pack with deltas by %s', async (_, flags) => {
  const pack = Uint8Array.from(git(['pack-objects', '-q', '--revs', '--stdout', ...flags], 'HEAD\n'));
  const index = writeIndex(await new Packs().add(pack));
  const readAll = (pack, index) => {
    const packs = new Packs();
    packs.include(inMemory(pack), index);
    return Promise.all(ids.map((id) => packs.blob(id)));
  };

  test('gives the ids, offsets and bytes that git does', async () => {
    const path = `${tempFolder()}/p`;
    writeFileSync(`${path}.pack`, pack);
    git(['index-pack', `${path}.pack`]);
    const listed = (index) => String(git(['show-index'], index)).replace(/ \(.*/g, '');
    expect(listed(index)).toBe(listed(readFileSync(`${path}.idx`)));
    const objects = ids.map((id) => Uint8Array.from(git(['cat-file', source.git('cat-file', '-t', id), id])));
    expect(await readAll(pack, index)).toEqual(objects);
    expect((await commitsIn(pack)).map(({ id }) => id).sort()).toEqual(
      source.git('rev-list', 'HEAD').split('\n').sort(),
    );
  });

  test('is refused or read after any damage, to it or to its index', () =>
    withoutHugeAllocations(() =>
      fc.assert(
        fc.asyncProperty(anyDamage(pack.subarray(0, -20)), anyDamage(index), async (body, badIndex) => {
          await new Packs().add(sealed(body)).catch(refusedAs('bad-pack'));
          await commitsIn(sealed(body)).catch(throwBadPack).catch(refusedAs('bad-pack'));
          await readAll(body, index).catch(refusedAs('bad-pack'));
          await readAll(pack, badIndex).catch(refusedAs('bad-pack'));
        }),
        { seed: 1, numRuns: 400 },
      ),
    ));

  test('is refused if its checksum is wrong', () =>
    expect(new Packs().add(pack.with(-1, ~pack.at(-1)))).rejects.toThrow(/checksum/));
});

test('a delta may come before its base, but deltas that only lead to each other are refused', async () => {
  const [ab, abc] = await Promise.all(['ab', 'abc'].map((text) => objectIdOf('blob', Buffer.from(text))));
  const [grow, shrink] = [refDelta(ab, [2, 3, 0x90, 2, 1, 0x63]), refDelta(abc, [3, 2, 0x90, 2])];
  const packs = new Packs();
  await packs.add(packOf(grow, Buffer.concat([Buffer.of(0x32), deflateSync('ab')])));
  expect(String(Buffer.from(await packs.blob(abc)))).toBe('abc');

  const circle = packOf(grow, shrink);
  await expect(new Packs().add(circle)).rejects.toThrow(/no base/);
  const stored = new Packs();
  stored.include(
    inMemory(circle),
    writeIndex(
      new Map([
        [abc, 12],
        [ab, 12 + grow.length],
      ]),
    ),
  );
  await expect(stored.blob(ab)).rejects.toThrow(/circle/);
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
