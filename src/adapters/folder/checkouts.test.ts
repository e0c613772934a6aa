import { chmodSync, mkdirSync, utimesSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import {
  derived,
  filesByGit,
  indexedPaths,
  project,
  REACHING_OUTSIDE,
  SELF_CONTAINED,
} from '../../../e2e/support/checkouts';
import { startEngine } from '../../../e2e/support/engine';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { unwatchedFolders } from '../../../e2e/support/ports';

async function open(dir, options = undefined) {
  const running = await startEngine(options);
  const repo = await running.addFolder(dir);
  await running.engine.configure(repo.id, { autoUpdate: 'off' });
  const files = await running.engine.files(repo.id);
  const reasons = Object.fromEntries(files.filter(({ reason }) => reason).map(({ path, reason }) => [path, reason]));
  return { ...running, repo, files, reasons, indexed: indexedPaths(files), check: () => running.engine.check(repo.id) };
}

test.each(Object.entries({ ...SELF_CONTAINED, ...REACHING_OUTSIDE }))(
  '%s gives git’s files, commit and count',
  async (_, make) => {
    const dir = make();
    const { repo, indexed, check } = await open(dir);
    expect(indexed).toEqual(filesByGit(dir));
    expect(repo.freshness).toMatchObject({
      state: 'current',
      indexedCommit: runGit(dir, ['rev-parse', 'HEAD']),
      uncommittedFiles: 0,
    });

    for (const subject of ['one', 'two']) runGit(dir, ['commit', '-q', '--allow-empty', '-m', subject]);
    writeFiles(dir, { [indexed.at(-1)]: 'edited' });
    expect(await check()).toMatchObject({ state: 'behind', commitsBehind: 2, changedFiles: 1, uncommittedFiles: 1 });
  },
);

test.each(['a linked worktree', 'alternates'])(
  'where the history of %s is out of reach, files are compared and nothing fails',
  async (kind) => {
    const dir = REACHING_OUTSIDE[kind]();
    const folders = {
      ...unwatchedFolders,
      open: (location) => ({ ...unwatchedFolders.open(location), diskContext: undefined }),
    };
    const { repo, check } = await open(dir, { folders });
    expect(repo.freshness).toMatchObject({ state: 'no-history', isStale: false });
    writeFiles(dir, { 'README.md': 'edited' });
    const freshness = await check();
    expect([freshness.state, freshness.changedFiles, freshness.error]).toEqual(['no-history', 1, undefined]);
  },
);

test('what is staged counts as tracked, and what is unstaged does not', async () => {
  const repo = project();
  repo.git('add', '-f', 'dist/app.js');
  repo.git('rm', '-q', '--cached', 'kept.log');
  expect((await open(repo.dir)).indexed).toEqual(filesByGit(repo.dir));
});

test('git’s global ignore file is read, from its default place or from where the config puts it', async () => {
  const [repo, home] = [project(), tempFolder()];
  repo.write({ 'one.swp': '1', 'two.bak': '2' });
  writeFiles(home, {
    'git/ignore': '*.swp\n',
    'other-ignore': '*.bak\n',
    config: '[include]\npath = more\n',
    more: '[core]\nexcludesFile = ~/other-ignore\n',
  });
  const scratchFiles = async (variables) => {
    const service = (await startEngine()).serviceFor({
      XDG_CONFIG_HOME: home,
      HOME: home,
      homedir: home,
      ...variables,
    });
    const { id } = await service.settled((await service.addLocal({ kind: 'folder', location: repo.dir })).id);
    return (await service.files(id)).filter(({ path }) => /^(one|two)/.test(path)).map(({ reason }) => reason);
  };
  expect(await scratchFiles()).toEqual(['Ignored by “*.swp” in git’s global ignore file', undefined]);
  const variables = { GIT_CONFIG_GLOBAL: join(home, 'config') };
  expect(await scratchFiles(variables)).toEqual([undefined, 'Ignored by “*.bak” in git’s global ignore file']);
  repo.git('config', 'core.excludesFile', join(home, 'git/ignore'));
  expect(await scratchFiles(variables)).toEqual([
    'Ignored by “*.swp” in the file that core.excludesFile names',
    undefined,
  ]);
});

test('an ignored folder that is asked for by name is indexed, under the repository’s other rules', async () => {
  const repo = project();
  repo.write({ '.tidemarkignore': '*.snap\n', 'dist/debug.log': 'log', 'dist/a.snap': 'snap' });
  expect((await open(join(repo.dir, 'dist'))).reasons).toEqual({
    'a.snap': 'Ignored by “*.snap” in .tidemarkignore of the repository',
    'debug.log': 'Ignored by “*.log” in .gitignore of the repository',
  });
  const home = new TestRepo({ '.profile': 'dotfiles' });
  home.write({ '.gitignore': '*\n', 'code/app/main.py': 'pass' });
  expect((await open(join(home.dir, 'code/app'))).indexed).toEqual(['main.py']);
});

test('a sparse checkout and a submodule that is not checked out say what they lack', async () => {
  expect((await open(SELF_CONTAINED['a sparse index']())).reasons['web/']).toMatch(/outside this sparse checkout/);
  const clone = derived({ git: (...args) => runGit(SELF_CONTAINED['a submodule'](), args) }, 'clone', '-q', '.', '$to');
  expect((await open(clone)).reasons['vendor/library']).toMatch(/^Submodule/);
});

test('an edit in a submodule is set against the submodule’s HEAD', async () => {
  const dir = SELF_CONTAINED['a submodule']();
  writeFiles(dir, { 'vendor/library/lib.js': 'edited\n' });
  const { app, repo } = await open(dir);
  expect(await app.diff(repo.id, 'vendor/library/lib.js', { against: 'HEAD' })).toMatchObject({
    before: 'greeting from lib.js\n',
    after: 'edited\n',
  });
});

test('a Latin-1 name, an unreadable folder and 1,000 nested folders are skipped, and the rest is indexed', async () => {
  const repo = new TestRepo({ 'a.txt': 'a', 'locked/b.txt': 'b' });
  const latin1 = (name) => Buffer.concat([Buffer.from(`${repo.dir}/`), Buffer.from(name, 'latin1')]);
  writeFileSync(latin1('café.txt'), 'c');
  mkdirSync(latin1('résumés'));
  repo.commit({ [`${'d/'.repeat(1000)}deep.txt`]: 'deep' });
  // Root may read everything, so it reads as another user.
  const isRoot = process.geteuid() === 0;
  const { engine, addFolder } = await startEngine();
  await addFolder(project().dir);
  for (const folder of [dirname(repo.dir), dirname(dirname(repo.dir))]) chmodSync(folder, 0o755);
  chmodSync(join(repo.dir, 'locked'), 0);
  if (isRoot) process.seteuid(65_534);
  const { id, freshness } = await addFolder(repo.dir).finally(() => isRoot && process.seteuid(0));
  chmodSync(join(repo.dir, 'locked'), 0o755);
  expect(freshness).toMatchObject({ state: 'current', uncommittedFiles: 0 });
  expect(await engine.files(id)).toEqual([
    { path: 'a.txt', status: 'indexed' },
    { path: 'caf\ufffd.txt', status: 'skipped', reason: expect.stringMatching(/not valid UTF-8/) },
    { path: 'd/'.repeat(129), status: 'skipped', reason: 'More than 128 folders deep' },
    { path: 'locked/', status: 'skipped', reason: 'Cannot read locked (EACCES).' },
    { path: 'r\ufffdsum\ufffds/', status: 'skipped', reason: expect.stringMatching(/not valid UTF-8/) },
  ]);
  expect((await engine.importIndex(await engine.exportIndex(id))).index.files).toBe(1);
});

test('with updates held back, the index keeps the name of the branch that it was built from', async () => {
  const source = project();
  const { engine, repo, check, paths } = await open(source.dir);
  const nameAfter = async (...args) => {
    source.git(...args);
    await check();
    return (await engine.repos())[0].ref;
  };
  expect(await nameAfter('branch', '-m', 'trunk')).toBe('trunk');
  source.git('checkout', '-qb', 'side');
  expect(await nameAfter('commit', '-qam', 'side', '--allow-empty')).toBe('trunk');
  expect(await check()).toMatchObject({
    headRef: 'side',
    hint: expect.stringMatching(/index of trunk is 1 commit behind side/),
  });
  expect([await paths('path:README rev:trunk'), await paths('path:README rev:side')]).toEqual([['README.md'], []]);
  await engine.update(repo.id);
  expect((await engine.repos())[0].ref).toBe('side');
});

test('a file is read again when another of its size and time takes its place', async () => {
  const source = new TestRepo({ 'version.txt': '1.0.1' });
  const backdate = () => utimesSync(join(source.dir, 'version.txt'), 499_162_500, 499_162_500);
  backdate();
  const { check } = await open(source.dir);
  source.write({ 'version.txt': '1.0.2' });
  backdate();
  expect((await check()).changedFiles).toBe(1);
});

test('a shallow clone is counted as its whole history would be, or not at all', async () => {
  const source = project();
  const dir = derived(source, 'clone', '-q', '--no-local', '--depth=1', '.', '$to');
  const { check } = await open(dir);
  const afterFetching = (commits) => {
    for (let nth = 0; nth < commits; nth++) source.git('commit', '-qm', 'more', '--allow-empty');
    runGit(dir, ['fetch', '-q', '--depth=1']);
    runGit(dir, ['checkout', '-q', 'origin/main']);
    return check();
  };
  expect(await afterFetching(1)).toMatchObject({ commitsBehind: 1, commitsAhead: 0 });
  expect(await afterFetching(2)).toMatchObject({ state: 'unknown', hint: expect.stringMatching(/is shallow/) });
  runGit(dir, ['fetch', '-q', '--unshallow']);
  expect(await check()).toMatchObject({ commitsBehind: 3, commitsAhead: 0 });
});
