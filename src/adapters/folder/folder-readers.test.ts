import { renameSync, rmSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, beforeAll, expect, test, vi } from 'vitest';
import { runGit, TestRepo, writeFiles } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { unwatchedFolders as folders } from '../../../e2e/support/ports';
import { NO_PATTERNS } from '../../core/inclusion/scope';
import { LIMITS } from '../../engine/build/limits';
import { scan } from '../../engine/build/scan';
import { readerTasks } from '../readers/readers';
import { folderFileReader } from './file-address';
import { FolderSource } from './folder-source';

const FILES = 10_500;
const pathOf = (i) => `top${i % 3}/d${i % 2100}/f${i}.txt`;
const job = { signal: new AbortController().signal, report() {} };
let dir;

beforeAll(() => {
  const repo = new TestRepo({ 'lines.txt': 'one\ntwo\n' });
  dir = repo.dir;
  repo.write(Object.fromEntries(Array.from({ length: FILES }, (_, i) => [pathOf(i), `text ${i}`])));
  repo.write({ 'top2/d2099/large.txt': 'x'.repeat(2 ** 20 + 1) });
  repo.commit({ 'top2/d2099/crlf.txt': 'one\ntwo\n' });
  repo.write({ 'top2/d2099/crlf.txt': 'one\r\ntwo\r\n' });
}, 120_000);

afterEach(() => vi.useRealTimers());

/** No file is then so new that it must be read again. */
const aMinuteLater = () => vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });

/** Its readers get and give copies, as workers do, and count the paths that they are given. */
function open(store = memoryStore(), { crashes = false } = {}) {
  const given = { hashFiles: 0, peekFiles: 0, peekListings: 0 };
  const tasks = readerTasks(folders);
  const counting = (name) => async (location, paths) => {
    given[name] += paths.length;
    if (crashes) throw new Error('crashed');
    return structuredClone(await tasks[name](location, structuredClone(paths)));
  };
  const remote = Object.fromEntries(Object.keys(given).map((name) => [name, counting(name)]));
  const readers = { size: 2, run: (use) => use(remote) };
  const source = new FolderSource('id', { store, folders, readers }, async () => folders.open(dir));
  const list = async (then = async (_tree, _scanned) => {}) =>
    source.withTree(await source.head(), job, async (tree) => {
      const scanned = await scan({ walks: new Map(), limits: LIMITS }, tree, { repoId: 'id', scope: NO_PATTERNS, job });
      await then(tree, scanned);
      return scanned;
    });
  return { source, store, given, list };
}

const idsIn = ({ candidates }) => candidates.map(({ path, blob }) => `${path} ${blob}`).sort();

function idsByGit() {
  const gone = new Set([...runGit(dir, ['ls-files', '-d']).split('\n'), 'top2/d2099/large.txt']);
  const paths = runGit(dir, ['ls-files', '-co'])
    .split('\n')
    .filter((path) => !gone.has(path));
  const blobs = runGit(dir, ['hash-object', '--no-filters', '--stdin-paths'], { input: paths.join('\n') }).split('\n');
  return paths.map((path, i) => `${path} ${blobs[i]}`).sort();
}

test.each([false, true])(
  'a large folder has git’s ids (its readers crash: %s)',
  async (crashes) => {
    aMinuteLater();
    const { source, list, given } = open(undefined, { crashes });
    const scanned = await list();
    expect(idsIn(scanned)).toEqual(idsByGit());
    expect(scanned.skipped).toMatchObject([{ path: 'top2/d2099/large.txt', reason: { kind: 'too-large' } }]);
    expect(scanned.againstHead.uncommitted).toEqual({ added: [], modified: [], removed: [] });
    expect(given.hashFiles).toBeGreaterThan(FILES);
    expect(await source.stamp()).toBe(await source.stamp());
    expect(Math.min(given.peekFiles, given.peekListings)).toBeGreaterThan(0);
  },
  60_000,
);

test('every kind of change to what readers have seen is found, also after reopening, and only that is read', async () => {
  const keepingTime = (path, text) => {
    writeFiles(dir, { [path]: text });
    utimesSync(join(dir, path), 1e9, 1e9);
  };
  keepingTime(pathOf(9000), 'before');
  aMinuteLater();
  const { source, store, list, given } = open();
  await list();
  given.hashFiles = 0;
  for (const change of [
    () => keepingTime(pathOf(9000), 'behind'),
    () => writeFiles(dir, { 'top1/d1/new.txt': 'new' }),
    () => rmSync(join(dir, pathOf(8000))),
    () => renameSync(join(dir, 'top0/d3'), join(dir, 'top0/moved')),
  ]) {
    const before = await source.stamp();
    change();
    expect(await source.stamp()).not.toBe(before);
  }
  const expected = idsByGit();
  expect(idsIn(await list())).toEqual(expected);
  const reopened = open(store);
  expect(idsIn(await reopened.list())).toEqual(expected);
  expect([given.hashFiles, reopened.given.hashFiles]).toEqual([0, 0]);

  const before = await reopened.source.stamp();
  keepingTime(pathOf(9000), 'beyond');
  expect(await reopened.source.stamp()).not.toBe(before);
}, 60_000);

test('a file that is written again before each read is still indexed', async () => {
  aMinuteLater();
  const path = pathOf(7000);
  let writes = 0;
  await open().list(async (tree, { candidates }) => {
    const addresses = await Promise.all(candidates.map((file) => tree.addressOf(file)));
    const at = candidates.findIndex((file) => file.path === path);
    writeFiles(dir, { [path]: `write ${++writes}` });
    const bytes = await (addresses[at] ? folderFileReader(folders)(addresses[at], true) : tree.read(candidates[at]));
    expect(new TextDecoder().decode(bytes)).toBe('write 1');
  });
  expect(writes).toBe(2);
}, 60_000);
