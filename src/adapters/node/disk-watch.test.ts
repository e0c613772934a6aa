/** A check that trusts the watcher, against one that looks at every file. */
import { appendFileSync, linkSync, mkdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import fc from 'fast-check';
import { afterEach, expect, test, vi } from 'vitest';
import { tempFolder, writeFiles } from '../../../e2e/support/git';
import { joinPath } from '../../core/paths';
import { diskFolders } from './disk-folder';
import { Markers } from './markers';

const markers = Markers.open(tempFolder('markers'));
const FILLER = Object.fromEntries(Array.from({ length: 2100 }, (_, i) => [`still/${i % 20}/${i}.txt`, 'x']));

afterEach(() => vi.useRealTimers());

async function readAll(folder, path = '') {
  for (const { name, kind } of (await folder.list(path)) ?? [])
    await (kind === 'folder' ? readAll(folder, joinPath(path, name)) : folder.open(joinPath(path, name)));
}

async function start(prepare = (_root) => {}) {
  const root = tempFolder('watched');
  writeFiles(root, { ...FILLER, 'a/b/one.txt': '1', 'a/two.txt': '2', 'c/b/one.txt': '3' });
  prepare(root);
  // No file is then so new that it counts as changed.
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 600_000 });
  const folders = diskFolders({ watches: true, markers });
  const [watched, scanned] = [folders.open(root), diskFolders({ watches: false }).open(root)];
  const stop = await watched.watch(() => {});
  const peek = folders.peek(root);
  /** Gives what has changed, and how many files the trusting check has looked at. */
  const check = async () => {
    const files = vi.fn(peek.files);
    const changed = (await watched.changes({ ...peek, files })).sort();
    expect(changed).toEqual((await scanned.changes(peek)).sort());
    for (const folder of [watched, scanned]) await readAll(folder);
    return { changed, looked: files.mock.calls[0][0].length };
  };
  for (let i = 0; i < 3; i++) await check();
  return { root, check, stop };
}

test('after any writes, moves and replaced folders, a check finds what a look at every file does', async () => {
  const { root, check, stop } = await start();
  const [anyFolder, anyName] = [fc.constantFrom('a', 'a/b', 'c', 'c/b', 'd'), fc.constantFrom('one.txt', 'two.txt')];
  const edit = fc.tuple(
    fc.constantFrom('write', 'write', 'remove', 'remove all', 'move'),
    anyFolder,
    anyName,
    anyFolder,
  );
  const apply = ([kind, folder, name, other]) => {
    const [file, from, to] = [join(root, folder, name), join(root, folder), join(root, other)];
    mkdirSync(from, { recursive: true });
    if (kind === 'write') appendFileSync(file, 'more');
    else if (kind !== 'move') rmSync(kind === 'remove' ? file : from, { recursive: true, force: true });
    else if (folder[0] !== other[0]) {
      rmSync(to, { recursive: true, force: true });
      mkdirSync(dirname(to), { recursive: true });
      renameSync(from, to);
    }
  };
  const looked = [];
  for (const edits of fc.sample(fc.array(edit, { maxLength: 2 }), { seed: 1, numRuns: 80 })) {
    edits.forEach(apply);
    looked.push((await check()).looked);
  }
  stop();
  expect(looked.filter((count) => count < 20).length).toBeGreaterThan(20);
});

test('an edit is found although the queue of events has overflowed', async () => {
  const { root, check, stop } = await start();
  const queued = Number(readFileSync('/proc/sys/fs/inotify/max_queued_events', 'utf8'));
  for (let i = 0; i <= queued; i++) appendFileSync(join(root, i % 2 ? 'a/two.txt' : 'a/b/one.txt'), 'x');
  writeFileSync(join(root, 'c/b/one.txt'), 'lost');
  expect((await check()).changed).toContain('c/b/one.txt');
  stop();
});

test('an edit through a hard link from outside is found', async () => {
  const outside = join(tempFolder('outside'), 'link');
  const { check, stop } = await start((root) => linkSync(join(root, 'a/two.txt'), outside));
  appendFileSync(outside, 'more');
  expect(await check()).toEqual({ changed: ['a/two.txt'], looked: 1 });
  stop();
});

test('a root that was replaced is looked at whole', async () => {
  const { root, check, stop } = await start();
  renameSync(root, join(tempFolder('moved'), 'root'));
  writeFiles(root, FILLER);
  expect((await check()).changed).toContain('a/two.txt');
  await check();
  writeFiles(root, { 'still/0/0.txt': 'new' });
  expect((await check()).changed).toEqual(['still/0/0.txt']);
  stop();
});
