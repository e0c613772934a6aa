import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { GIT_ENV, TestRepo, tempFolder } from '../../../e2e/support/git';
import { memoryClones } from '../../../e2e/support/memory';
import { readersOnThisThread, unwatchedFolders } from '../../../e2e/support/ports';
import { CLONES, diskClones } from '../node/disk-files';
import { Clone } from './clone';
import { readJson, writeJson } from './clone-files';
import { HistoryPacks } from './history-packs';
import { PART_BYTES, PackFiles } from './pack-parts';

const indexing = { readers: readersOnThisThread(unwatchedFolders) };

/** A commit with one file of random bytes, and its pack. */
function fetched(megabytes) {
  const content = randomBytes(megabytes * 2 ** 20);
  const repo = new TestRepo({ 'noise.bin': content });
  const options = { cwd: repo.dir, env: GIT_ENV, input: 'HEAD\n', maxBuffer: 2 ** 26 };
  const pack = execFileSync('git', ['pack-objects', '-q', '--revs', '--stdout', '--compression=0'], options);
  async function download(sink) {
    for (let at = 0; at < pack.length; at += 65_515) await sink(pack.subarray(at, at + 65_515));
    return true;
  }
  const blob = repo.git('rev-parse', 'HEAD:noise.bin');
  const isIn = async (packs) => content.equals(await packs.blob(blob));
  return { commit: repo.head, isFiltered: false, pack, download, isIn };
}
const [first, second, large] = [fetched(1), fetched(2), fetched(33)];

const store = async (files, from, download = from.download) =>
  (await Clone.open(files)).store(from, download, undefined, indexing);

function storage() {
  const clones = memoryClones();
  const files = clones.open('id');
  return { files, names: () => [...clones.clones.get('id').keys()].sort() };
}

/** Runs `work`, and stops it for good at its `nth` change to the files. Returns whether it got that far. */
function killedAt(nth, files, work) {
  return new Promise((resolve, reject) => {
    const mortal =
      (change) =>
      (...args) =>
        --nth > 0 ? change(...args) : new Promise(() => resolve(true));
    work({ ...files, write: mortal(files.write), delete: mortal(files.delete) }).then(() => resolve(false), reject);
  });
}

const fullAt = (nth, files) => ({
  ...files,
  write: (...args) => (--nth > 0 ? files.write(...args) : Promise.reject(new DOMException('', 'QuotaExceededError'))),
});

const filesOf = (name, parts) => [
  `${name}.idx`,
  ...Array.from({ length: parts }, (_, part) => `${name}.pack${part ? `.${part}` : ''}`),
];

test('a pack is stored as it arrives', async () => {
  const { files, names } = storage();
  let received = 0;
  const watched = (sink) =>
    large.download(async (piece) => {
      await sink(piece);
      received += piece.length;
      expect(names().filter((name) => name.includes('.pack'))).toHaveLength(Math.floor(received / PART_BYTES));
    });
  expect(await large.isIn(await store(files, large, watched))).toBe(true);
  expect(await large.isIn(await (await Clone.open(files)).load())).toBe(true);
});

test('only the parts that were read last stay in memory', async () => {
  const read = [];
  const files = { read: async (name) => read.push(name) && Uint8Array.of(1) };
  const reader = new PackFiles(files, 'journal').reader({ name: 'p', bytes: 100, partBytes: 1 });
  await reader(0, 100);
  read.length = 0;
  await Promise.all([reader(99, 1), reader(0, 1)]);
  expect(read).toEqual(['p.pack']);
});

test('a kill at any moment leaves the old commit or the new one, and no other file outlasts the next use', async () => {
  for (let nth = 1, isKilled = true; isKilled; nth++) {
    const { files, names } = storage();
    await store(files, first);
    isKilled = await killedAt(nth, files, (files) => store(files, second));
    const clone = await Clone.open(files);
    await clone.deleteLeftovers();
    const [kept, expected] = clone.has(second.commit)
      ? [second, filesOf('00000002', 3)]
      : [first, filesOf('00000001', 2)];
    expect(await kept.isIn(await clone.load())).toBe(true);
    expect(names()).toEqual([...expected, 'state.json']);
  }
});

test('nor does a kill leave parts of a large pack, or of a history that is stored or cleared', async () => {
  const { files, names } = storage();
  expect(await killedAt(30, files, (files) => store(files, large))).toBe(true);
  await (await Clone.open(files)).deleteLeftovers();
  expect(names()).toEqual([]);

  for (let nth = 1, isKilled = true; isKilled; nth++) {
    const { files, names } = storage();
    isKilled = await killedAt(nth, files, async (files) => {
      const history = new HistoryPacks(files);
      await history.add(first.download, indexing, async () => ({}));
      await history.clear();
    });
    const history = new HistoryPacks(files);
    await history.refresh();
    await history.deleteLeftovers();
    expect(names().filter((name) => name !== 'log.json')).toEqual(
      history.state.packs.flatMap(({ name }) => filesOf(name, 2)),
    );
  }
});

test('a download that fails leaves no part', async () => {
  const { files, names } = storage();
  const cut = (sink) => second.download(sink).then(() => Promise.reject(new Error('cut')));
  await expect(store(files, second, cut)).rejects.toThrow('cut');
  expect(names()).toEqual([]);
});

test('on full storage, a small pack can be read all the same, and a large one is refused', async () => {
  for (let nth = 1; nth <= 7; nth++) {
    const { files, names } = storage();
    await store(files, first);
    expect(await second.isIn(await store(fullAt(nth, files), second))).toBe(true);
    expect(names()).toEqual([...filesOf('00000001', 2), 'state.json']);
  }
  // The 38th write is that of the pack's index.
  for (const nth of [5, 38]) {
    const { files, names } = storage();
    await expect(store(fullAt(nth, files), large)).rejects.toMatchObject({ name: 'QuotaExceededError' });
    expect(names()).toEqual([]);
  }
});

test('a clone of version 1, whose pack is one file, is read and then replaced', async () => {
  const { files, names } = storage();
  await store(files, first);
  const { commits } = await readJson(files, 'state.json');
  await writeJson(files, 'state.json', {
    version: 1,
    commits,
    packs: [{ name: '00000001', bytes: first.pack.length }],
  });
  await Promise.all([files.write('00000001.pack', first.pack), files.delete('00000001.pack.1')]);
  expect(await first.isIn(await (await Clone.open(files)).load())).toBe(true);
  await store(files, second);
  expect(names()).toEqual([...filesOf('00000002', 3), 'state.json']);
});

test('on disk, the part that a killed process was writing is deleted', async () => {
  const cache = tempFolder();
  mkdirSync(`${cache}/${CLONES}/id`, { recursive: true });
  writeFileSync(`${cache}/${CLONES}/id/00000001.pack.7.99.0~`, 'half');
  await store(diskClones(cache, () => {}).open('id'), first);
  expect(readdirSync(`${cache}/${CLONES}/id`).sort()).toEqual([...filesOf('00000001', 2), 'state.json']);
});
