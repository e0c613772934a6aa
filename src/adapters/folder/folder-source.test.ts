import { renameSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { functionsFile, WEB_APP } from '../../../e2e/support/samples';

async function open(dir) {
  const running = await startEngine();
  const repo = await running.addFolder(dir);
  await running.engine.configure(repo.id, { autoUpdate: 'off' });
  return { ...running, repo, check: () => running.engine.check(repo.id) };
}

test('a file gives the same hit however it was saved', async () => {
  const text = `// 🙂 校验JWT用户令牌\n\n${functionsFile('cart', 9)}`;
  const utf16 = Buffer.from(`\ufeff${text}`, 'utf16le');
  const folder = tempFolder();
  const forms = {
    'plain.js': text,
    'bom.js': `\ufeff${text}`,
    'crlf.JS': text.replaceAll('\n', '\r\n'),
    'le.js': utf16,
    'be.js': Buffer.from(utf16).swap16(),
  };
  writeFiles(folder, {
    ...forms,
    'latin.py': Buffer.from('# café\n\ndef brew(): pass\n', 'latin1'),
    run: '#!/usr/bin/env python3\ndef launch(): pass\n',
  });
  const { searcher, engine, repo } = await open(folder);
  for (const query of ['cartStep7', '令牌']) {
    const hits = (await searcher.search(query, { mode: 'keyword' })).hits.slice(0, 5);
    expect(hits.map(({ path }) => path).sort()).toEqual(Object.keys(forms).sort());
    expect(new Set(hits.map(({ startLine, endLine, text }) => `${startLine} ${endLine} ${text}`)).size).toBe(1);
  }
  expect((await searcher.search('brew')).hits[0]).toMatchObject({ path: 'latin.py', endLine: 3 });
  expect((await searcher.search('launch')).hits[0]).toMatchObject({ path: 'run', language: 'python' });
  expect((await engine.files(repo.id)).filter(({ reason }) => reason)).toEqual([
    { path: 'latin.py', status: 'indexed', reason: expect.stringMatching(/not valid UTF-8/i) },
  ]);
});

test.each([
  ['index v4', (repo) => repo.git('update-index', '--index-version', '4')],
  ['packed refs and objects', (repo) => repo.git('gc', '-q', '--aggressive')],
  ['a detached HEAD', (repo) => repo.git('checkout', '-q', '--detach')],
])('%s has no effect on freshness', async (_, rearrange) => {
  const source = new TestRepo(WEB_APP);
  const { check } = await open(source.dir);
  for (let size = 20; size < 26; size++)
    source.commit({
      ...Object.fromEntries(Array.from({ length: 30 }, (_, i) => [`lib/${i}.txt`, 'x'])),
      'lib/cart.js': functionsFile('cart', size),
    });
  rearrange(source);
  expect(await check()).toMatchObject({
    state: 'behind',
    commitsBehind: 6,
    changedFiles: 31,
    uncommittedFiles: 0,
    headCommit: source.head,
  });
});

test('a repo without commits is indexed, and falls behind its first one', async () => {
  const source = new TestRepo();
  source.write(WEB_APP);
  const { repo, check } = await open(source.dir);
  expect(repo).toMatchObject({ ref: 'main', index: { files: 6 }, freshness: { state: 'no-history', isStale: false } });
  source.commit({});
  expect(await check()).toMatchObject({ state: 'behind', commitsBehind: 1, isStale: false });
});

const derived = (...args) => {
  const dir = join(tempFolder(), 'copy');
  const source = new TestRepo(WEB_APP);
  source.git(...args.map((arg) => arg.replace('$to', dir)));
  return dir;
};

test('with SHA-256 ids the files are indexed, tracked ones too, and the history is unknown', async () => {
  const source = new TestRepo(WEB_APP, { init: ['--object-format=sha256'] });
  source.commit({ '.gitignore': '*.js\n' });
  const { repo, check } = await open(source.dir);
  expect(repo.index.files).toBe(7);
  expect(await check()).toMatchObject({
    state: 'unknown',
    commitsBehind: null,
    isStale: false,
    hint: expect.stringMatching(/SHA-256/),
  });
});

test('an autocrlf checkout is clean, and only indexable edits make it stale', async () => {
  const dir = derived('clone', '-q', '-c', 'core.autocrlf=true', '.', '$to');
  const { check } = await open(dir);
  writeFiles(dir, { 'new.png': '\0', 'package-lock.json': '[]' });
  expect(await check()).toMatchObject({ state: 'current', isStale: false, uncommittedFiles: 0 });
  writeFiles(dir, { 'src/retry.go': null, 'README.md': 'new', 'b.txt': 'b' });
  expect(await check()).toMatchObject({ state: 'current', isStale: true, changedFiles: 3, uncommittedFiles: 3 });
  expect(runGit(dir, ['config', 'core.autocrlf'])).toBe('true');
});

test('an edit in the same clock tick, of the same size, is still seen', async () => {
  const folder = tempFolder();
  const now = new Date();
  const save = (text) => {
    writeFiles(folder, { 'a.txt': text });
    utimesSync(join(folder, 'a.txt'), now, now);
  };
  save('one');
  const { check } = await open(folder);
  save('two');
  expect((await check()).changedFiles).toBe(1);
});

test('a folder that has gone keeps its index, with freshness unknown', async () => {
  const { dir } = new TestRepo(WEB_APP);
  const { check, paths, engine, repo } = await open(dir);
  renameSync(dir, `${dir}-moved`);
  expect(await check()).toMatchObject({ state: 'unknown', isStale: null });
  expect((await engine.update(repo.id)).error.code).toBe('source-missing');
  expect((await paths('signCookie'))[0]).toBe('src/session.js');
});

test('under a filter, a file is uncommitted when git says so, or else the answer says that it is not known', async () => {
  const source = new TestRepo({
    '.gitattributes': '*.rot filter=rot13\n',
    'sub/.gitattributes': 'plain.rot -filter\n',
  });
  for (const way of ['clean', 'smudge']) source.git('config', `filter.rot13.${way}`, 'tr a-z n-za-m');
  source.commit({ 'a.rot': 'alder\n', 'b.rot': 'birch\n', 'c.rot': 'cedar\n', 'sub/plain.rot': 'hazel\n' });
  let time = 1_000_000_000;
  const touch = (path) => utimesSync(join(source.dir, path), ++time, time);
  touch('c.rot');
  const { app, repo, check } = await open(source.dir);
  const changed = async () => {
    const { isStale, leftOutDiffers } = await check();
    if (isStale || leftOutDiffers) await app.update(repo.id);
    const { hits, notes } = await app.search('/./ is:changed');
    const others = [
      await app.changes(repo.id, { against: 'HEAD' }),
      await app.compare(repo.id, { against: 'ref:main' }),
    ];
    for (const other of others) expect(other.notices).toEqual(expect.arrayContaining(messagesOf(notes)));
    return [hits.map(({ path }) => path).sort(), messagesOf(notes)];
  };
  expect(await changed()).toEqual([['c.rot'], [expect.stringMatching(/^Whether c.rot changed is not known/)]]);
  expect((await check()).uncommittedFiles).toBeUndefined();
  expect(source.git('status', '-s')).toBe('');
  expect(await changed()).toEqual([[], []]);

  touch('a.rot');
  source.write({ 'b.rot': 'larch\n', 'sub/plain.rot': 'maple\n' });
  const edited = await changed();
  expect(edited).toEqual([source.git('diff', '--name-only').split('\n'), []]);
  source.write({ 'b.rot': 'birch\n' });
  expect(await changed()).toEqual([['sub/plain.rot'], []]);
});
