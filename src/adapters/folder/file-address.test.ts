import { execFileSync } from 'node:child_process';
import { rmSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, expect, test, vi } from 'vitest';
import { runGit, tempFolder, writeFiles } from '../../../e2e/support/git';
import { memoryStore } from '../../../e2e/support/memory';
import { readersOnThisThread, unwatchedFolders } from '../../../e2e/support/ports';
import { folderFileReader } from './file-address';
import { FolderSource } from './folder-source';

const read = folderFileReader(unwatchedFolders);
const text = (bytes) => new TextDecoder().decode(bytes);
const HEAD = { commit: null, ref: null };

afterEach(() => vi.useRealTimers());

function save(location, content) {
  writeFiles(location, { 'a.txt': content });
  utimesSync(join(location, 'a.txt'), 1e9 + 0.5, 1e9 + 0.5);
}

/** Like a browser's folder, it shows only sizes and times. */
function withoutInodes(location) {
  const folder = unwatchedFolders.open(location);
  const open = async (path) => folder.open(path).then((file) => file && { ...file, inode: undefined });
  return { location, list: folder.list, open };
}

test('an address gives the listed blob, or with no check whatever the file holds', async () => {
  const location = tempFolder();
  save(location, 'one');
  const address = { kind: 'file', location, path: 'a.txt', blob: runGit(location, ['hash-object', 'a.txt']) };
  expect(text(await read(address, true))).toBe('one');
  save(location, 'two');
  await expect(read(address, true)).rejects.toMatchObject({ code: 'source-changed' });
  expect(text(await read(address, false))).toBe('two');
});

test.each([
  ['gone', () => {}],
  ['a symlink', (path) => symlinkSync('other.txt', path)],
  ['a pipe', (path) => execFileSync('mkfifo', [path])],
  ['too large', (path) => writeFiles('/', { [path]: 'x'.repeat(2 ** 20 + 1) })],
])('a file that is now %s is not read, even with no check', async (_, replace) => {
  const location = tempFolder();
  writeFiles(location, { 'a.txt': 'one', 'other.txt': 'other' });
  rmSync(join(location, 'a.txt'));
  replace(join(location, 'a.txt'));
  await expect(read({ kind: 'file', location, path: 'a.txt', blob: '' }, false)).rejects.toMatchObject({
    code: 'source-changed',
  });
});

test.each([
  ['on disk', unwatchedFolders],
  ['with only sizes and times', { ...unwatchedFolders, peek: undefined, open: withoutInodes }],
])('%s, the scan after a failed read finds an edit that kept size and time', async (_, folders) => {
  const [location, store] = [tempFolder(), memoryStore()];
  save(location, 'one');
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 60_000 });
  const ports = { store, folders, readers: readersOnThisThread(folders) };
  const open = () => new FolderSource('id', ports, async () => folders.open(location));
  const listed = async (tree) => ({ path: 'a.txt', blob: (await tree.list('')) && (await tree.identify('a.txt')) });
  await open().withTree(HEAD, {}, listed);

  const addresses = [];
  const content = await open().withTree(HEAD, {}, async (tree) => {
    const file = await listed(tree);
    const address = await tree.addressOf(file);
    if (addresses.push(address?.kind) === 1) save(location, 'two');
    expect(tree.sizeOf(file)).toBe(3);
    return text(address ? await read(structuredClone(address), true) : await tree.read(file));
  });
  expect([content, addresses]).toEqual(['two', ['file', undefined]]);
});
