import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder } from '../../../e2e/support/git';
import { byLine, gitBlame, gitLog, gitNumstat, idsOf, numstat } from '../../../e2e/support/git-oracle';
import { messagesOf } from '../../../e2e/support/notes';
import { gitHost } from '../../../e2e/support/servers';
import { cart, story } from '../../../e2e/support/story';

const PATH = 'src/cart.js';

async function opened(source = story(), folder = '') {
  const running = await startEngine();
  return { ...running, source, id: (await running.addFolder(join(source.dir, folder))).id };
}

describe('commit search', async () => {
  const { app, source, id } = await opened();
  const firstWords = async (query) =>
    (await app.search(query)).commits.map(({ subject }) => subject.split(' ')[0]).join(' ');

  test.each([
    ['type:commit tax', 'Raise'],
    ['type:commit law', 'Raise'],
    ['type:commit car delivery', 'Explain'],
    ['type:commit author:grace', 'Avoid Raise'],
    ['TYPE:Commit -author:grace after:2023-06 before:2024-06-01', 'Merge Move'],
    ['type:commit path:src/', 'Avoid Move'],
    ['type:commit is:doc OR author:grace', 'Explain Avoid Raise'],
    ['type:commit /^(move|merge) the/', 'Merge Move'],
    [`type:commit ${source.ids.move.slice(0, 8)}`, 'Move'],
    ['type:commit after:2024-02-30', ''],
    ['type:commit -is:tset OR author:grace', 'Avoid Raise'],
    ['type:diff "1.25"', 'Raise'],
    ['type:diff return true', 'Avoid'],
    ['type:diff /1\\.2\\b/ author:ada', 'Start'],
    ['type:diff "items" path:checkout', 'Start'],
  ])('%s', async (query, expected) => expect(await firstWords(query)).toBe(expected));

  test.each(
    ['is:tset', '-is:tset', 'NOT lang:rubby', '-after:soon', '-is:changed', `like:${PATH}`, 'type:comit'].flatMap(
      (filter) => [`type:commit ${filter}`, `type:diff "items" ${filter}`],
    ),
  )('%s finds nothing, and says why', async (query) => {
    const { commits, notes } = await app.search(query);
    expect(commits).toEqual([]);
    expect(notes.filter(({ kind }) => kind === 'query')).toMatchObject([
      { message: expect.stringContaining(query.split(':').at(-1)) },
    ]);
  });

  test('type:diff equals git log -S, and states its window', async () => {
    const { commits, notes } = await app.search('type:diff "items" case:yes');
    expect(idsOf(commits)).toEqual(gitLog(source.dir, '-Sitems'));
    expect(commits[0].files).toEqual([{ path: PATH, added: 1, removed: 0 }]);
    expect(messagesOf(notes)).toEqual([expect.stringContaining('5 commits, from 2022-01-10 to 2024-06-01')]);
  });

  test('without a type, its filters are text', async () => {
    const { commits, notes } = await app.search('author:grace type:string');
    expect([commits, messagesOf(notes)[0]]).toEqual([undefined, expect.stringContaining('type:commit')]);
  });

  test.each([
    [{ lines: [1, 2] }, 'bad-argument'],
    [{ path: PATH, lines: [3, 2] }, 'bad-argument'],
    [{ path: PATH, lines: [0, 2] }, 'bad-argument'],
    [{ path: PATH, lines: [10, 12] }, 'bad-argument'],
    [{ path: 'nope.js', lines: [1, 1] }, 'unknown-file'],
    [{ at: '../../config' }, 'ref-not-found'],
    [{ at: 'v1^' }, 'ref-not-found'],
  ])('a log of %j is refused', (options, code) => expect(app.history(id, options)).rejects.toMatchObject({ code }));
});

test('uncommitted lines have no commit, and lines are followed from where they now stand', async () => {
  const { app, source, id } = await opened();
  source.write({ [PATH]: `// One\n// Two\n${source.git('show', `HEAD:${PATH}`)}\n`, 'new.js': 'a\nb' });
  await app.update(id);
  const ranges = await app.blame(id, PATH);
  expect(byLine(ranges)).toEqual(gitBlame(source.dir, PATH));
  expect(ranges.find(({ startLine }) => startLine === 5)).toMatchObject({
    commit: { id: source.ids.raise, subject: 'Raise the tax rate', body: 'The law changes in March.', author: 'Grace' },
    origin: { path: 'cart.js', line: 3 },
    before: { commit: source.ids.start, path: 'cart.js', line: 3 },
  });
  expect(idsOf((await app.history(id, { path: PATH, lines: [5, 5] })).commits)).toEqual([
    source.ids.raise,
    source.ids.start,
  ]);
  expect(await app.blame(id, 'new.js')).toEqual([{ startLine: 1, endLine: 2, commit: null }]);
});

test.each([
  ['CRLF', (text) => text.replaceAll('\n', '\r\n')],
  ['a BOM', (text) => `\ufeff${text}`],
  ['UTF-16', (text) => Buffer.from(`\ufeff${text}`, 'utf16le')],
  ['CR', (text) => text.replaceAll('\n', '\r')],
])('a file with %s has the history of a clean one', async (_name, saved) => {
  const source = new TestRepo({ 'a b/ü.js': saved(cart()) });
  const [first, second] = [source.head, source.commit({ 'a b/ü.js': saved(cart({ rate: '2' })) })];
  const { app, id } = await opened(source);
  expect(byLine(await app.blame(id, 'a b/ü.js'))).toEqual([first, first, second, ...Array(5).fill(first)]);
  source.write({ 'a b/ü.js': saved(cart({ rate: '3' })) });
  await app.update(id);
  expect(numstat(await app.compare(id, { against: `ref:${first}` }))).toEqual(['1 1 a b/ü.js']);
  expect(await app.diff(id, 'a b/ü.js', { against: `ref:${first}` })).toMatchObject({
    before: cart(),
    after: cart({ rate: '3' }),
  });
});

test('a sub-folder has paths of its own, and a nested repo’s file is not called uncommitted', async () => {
  const { app, source, id, addFolder } = await opened(story(), 'src');
  expect((await app.history(id, { path: 'cart.js' })).commits.map(({ path }) => path)).toEqual([
    'cart.js',
    'cart.js',
    '../cart.js',
    '../cart.js',
  ]);
  expect(await app.compare(id, { against: 'ref:main', head: 'discount' })).toMatchObject({
    files: [{ path: 'cart.js' }],
    notices: [expect.stringContaining('1 changed file outside')],
  });
  source.git('clone', '-q', story().dir, 'inner');
  const whole = await addFolder(source.dir);
  await expect(app.blame(whole.id, 'inner/README.md')).rejects.toMatchObject({ code: 'history-unavailable' });
});

test('a branch is compared from its merge base, down to signatures and tests, with its uncommitted work', async () => {
  const source = story();
  source.git('checkout', '-q', 'discount');
  source.commit({ '.env': 'KEY=1\n', 'yarn.lock': 'a\n' });
  const { app, id } = await opened(source);
  const sides = { against: 'ref:main' };
  const comparison = await app.compare(id, sides);
  expect(comparison).toMatchObject({ base: { name: 'main' }, head: { name: 'discount' }, commitCount: 2 });
  expect(comparison.files[0].path).toBe(PATH);
  expect(numstat(comparison)).toEqual(['- - .env', ...gitNumstat(source.dir, 'main...', '--', ':!.env')].sort());
  expect(await app.diff(id, '.env', sides)).toMatchObject({ before: '', after: '', hunks: [] });
  expect(await app.changes(id, sides)).toMatchObject({
    files: { added: ['.env', 'NOTES.md', 'yarn.lock'], modified: [PATH], removed: [] },
    symbols: {
      modified: [
        {
          name: 'total',
          signature: { before: 'export function total(items)', after: 'export function total(items, discount)' },
        },
      ],
    },
    affectedFiles: [{ path: 'checkout.js' }, { path: 'checkout.test.js', hasTests: true }],
  });
  expect((await app.changes(id, { ...sides, direct: true })).files.removed).toEqual(['README.md']);
  expect((await app.search('"total" changed:main')).hits.map(({ path }) => path).sort()).toEqual(['NOTES.md', PATH]);

  source.write({ 'NOTES.md': null, 'checkout.js': 'export {};\n' });
  await app.update(id);
  expect((await app.changes(id, sides)).files).toMatchObject({
    added: ['.env', 'yarn.lock'],
    modified: [PATH, 'checkout.js'],
  });
  expect((await app.changes(id, { ...sides, head: 'HEAD' })).files.modified).toEqual([PATH]);
});

test('a first build has no baseline, and a build that changes nothing keeps the last one', async () => {
  const { app, engine, source, id } = await opened();
  expect(await app.changes(id)).toMatchObject({
    files: { added: [] },
    notices: [expect.stringContaining('no earlier index')],
  });
  source.commit({ [PATH]: cart() });
  await app.update(id);
  utimesSync(join(source.dir, PATH), 0, 0);
  source.commit({});
  await app.update(id);
  await engine.rebuild(id);
  await engine.compactionIdle();
  expect(numstat(await app.compare(id))).toEqual([`1 2 ${PATH}`]);
});

test('files that patterns leave out or put back are no change', async () => {
  const { app, engine, id, settled } = await opened();
  // A new pattern holds for the previous index too, so only a file that is put back is on one side alone.
  for (const [exclude, notices] of [
    [['src/'], []],
    [[], [expect.stringContaining('1 file is left out of one side’s index')]],
  ]) {
    await engine.configure(id, { exclude });
    await settled(id);
    expect(await app.changes(id)).toMatchObject({
      files: { added: [], modified: [], removed: [] },
      notices,
    });
    expect((await app.search('changed:previous')).hits).toEqual([]);
  }
});

test('a folder’s refs are listed, and any of them or a commit can be searched', async () => {
  const { app, engine, source, id, settled } = await opened();
  source.git('tag', '-a', 'v10', '-m', 'ten');
  source.git('pack-refs', '--all');
  source.git('tag', 'v2');
  expect((await engine.refs(id)).map(({ name }) => name)).toEqual(['discount', 'guard', 'main', 'v10', 'v2', 'v1']);
  expect(idsOf((await app.history(id, { at: 'v10', limit: 1 })).commits)).toEqual([source.head]);
  const short = source.ids.raise.slice(0, 7);
  for (const ref of [short, 'discount']) await settled((await engine.addRef(id, ref)).id);
  expect((await app.search(`"1.25" rev:${short}`)).hits).toMatchObject([{ path: 'cart.js' }]);
  expect((await app.search('"discount"')).hits).toEqual([]);
  const branch = (await engine.repos()).at(-1);
  source.git('branch', '-f', 'discount', source.git('commit-tree', '-p', 'discount', '-m', 'more', 'main^{tree}'));
  expect(await app.check(branch.id)).toMatchObject({ state: 'behind', commitsBehind: 1 });
});

test('a pull request is compared with its target, also once it has been merged', async () => {
  const [source, host] = [story(), await gitHost()];
  onTestFinished(host.close);
  for (const [number, branch] of [
    [1, 'guard'],
    [2, 'discount'],
    [3, 'discount'],
  ])
    source.git('update-ref', `refs/pull/${number}/head`, branch);
  source.git(
    'update-ref',
    'refs/pull/3/merge',
    source.git('commit-tree', '-p', 'v1', '-p', 'discount', '-m', 'trial', 'discount^{tree}'),
  );
  const { app, index } = await startEngine();
  const { id } = await index(`${host.serve(source).replace('.git', '')}/pulls/2/files`);
  const pull = (number) => app.compare(id, { against: 'target', head: `refs/pull/${number}/head` });
  expect(idsOf((await pull(1)).commits)).toEqual([source.ids.avoid]);
  expect(await pull(2)).toMatchObject({
    base: { name: 'main' },
    head: { name: '#2' },
    commitCount: 1,
    notices: [expect.stringContaining('does not say')],
  });
  expect(await pull(3)).toMatchObject({ from: source.ids.start, notices: [] });
  await expect(pull(4)).rejects.toMatchObject({ code: 'ref-not-found' });
});

test('submodules, and changes that only the bytes show, count as they do for git', async () => {
  const latin1 = (letter) => Buffer.from(`# One\nname = 'caf${letter}'\n`, 'latin1');
  const source = new TestRepo({ 'a.py': latin1('é'), 'b.py': '\ufeffa\nb\n', 'c.py': 'a\r\nb\r\n' });
  source.commit({ 'a.py': latin1('è'), 'b.py': 'a\nb', 'c.py': 'a\nb\n' });
  source.git('update-index', '--add', '--cacheinfo', `160000,${source.head},lib`);
  source.git('commit', '-q', '--amend', '--no-edit');
  const { app, id } = await opened(source);
  expect(numstat(await app.compare(id, { against: 'parent' }))).toEqual(gitNumstat(source.dir, 'HEAD^', 'HEAD'));
  for (const path of ['a.py', 'b.py', 'c.py'])
    expect(byLine(await app.blame(id, path))).toEqual(gitBlame(source.dir, path));
});

test('a rename that is not committed keeps the file’s history', async () => {
  const source = story();
  source.git('mv', PATH, 'basket.js');
  source.write({ 'basket.js': `// Moved\n${source.git('show', `HEAD:${PATH}`)}\n` });
  const { app, id } = await opened(source);
  expect(byLine(await app.blame(id, 'basket.js'))).toEqual([null, ...gitBlame(source.dir, PATH, 'HEAD')]);
  expect(idsOf((await app.history(id, { path: 'basket.js' })).commits)).toEqual(
    gitLog(source.dir, '--follow', '--', PATH),
  );
});

test('a partial clone says what it lacks, and how to get it', async () => {
  const [source, dir] = [story(), tempFolder()];
  runGit(dir, ['clone', '-q', '--filter=blob:none', `file://${source.dir}`, '.']);
  const { app, id } = await opened({ dir });
  const { message } = await app.blame(id, PATH).catch((error) => error);
  runGit(dir, /partial clone.* git (.*) gets them/.exec(message)[1].split(' '));
  expect(byLine(await app.blame(id, PATH))).toEqual(gitBlame(source.dir, PATH));
});

test('a checkout’s base is said to be behind origin’s, and is origin’s if it has none', async () => {
  const source = new TestRepo({ 'a.js': 'a' });
  source.git('checkout', '-qb', 'topic');
  source.git('update-ref', 'refs/remotes/origin/main', source.commit({ 'theirs.js': 'b' }));
  source.commit({ 'mine.js': 'c' });
  const { app, id } = await opened(source);
  const compared = async () => {
    const { base, files, notices } = await app.compare(id, { against: 'ref:main' });
    return [base.name, files.map(({ path }) => path), notices.filter((notice) => notice.includes('origin'))];
  };
  expect(await compared()).toEqual([
    'main',
    ['mine.js', 'theirs.js'],
    [expect.stringContaining('already has 1 of these')],
  ]);
  source.git('branch', '-f', 'main', 'origin/main');
  expect(await compared()).toEqual(['main', ['mine.js'], []]);
  source.git('branch', '-D', 'main');
  expect(await compared()).toEqual(['origin/main', ['mine.js'], []]);
  expect((await app.compare(id, { against: 'ref:main', direct: true })).base.name).toBe('origin/main');
});

test('blame of a file that git stores through a filter gives its commit, or says why it cannot', async () => {
  const source = new TestRepo({ '.gitattributes': 'a.js filter=short\nb.js filter=first\n' });
  source.git('config', 'filter.short.clean', 'sed s/LONG/X/');
  source.git('config', 'filter.first.clean', 'head -1');
  source.commit({ 'a.js': 'one\nLONG\n', 'b.js': 'one\ntwo\n' });
  const { app, addFolder } = await startEngine();
  const { id } = await addFolder(source.dir);
  expect(byLine(await app.blame(id, 'a.js'))).toEqual(gitBlame(source.dir, 'a.js'));
  await expect(app.blame(id, 'b.js')).rejects.toThrow(/through a filter/);
});
