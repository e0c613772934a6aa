/** Kinds of checkout that Debian's git cannot make. */
import { utimesSync } from 'node:fs';
import { join } from 'node:path';
import { filesByGit, indexedPaths } from '../support/checkouts';
import { startEngine } from '../support/engine';
import { dropAndIndex, expect, test } from '../support/fixtures';
import { GIT_ENV, runGit, TestRepo, tempFolder } from '../support/git';
import { WEB_APP } from '../support/samples';
import { TOOLS_ENV } from './programs';

const { PATH } = GIT_ENV;
test.beforeAll(() => Object.assign(GIT_ENV, { PATH: TOOLS_ENV.PATH }));
test.afterAll(() => Object.assign(GIT_ENV, { PATH }));

test('refs in a reftable are followed, in a worktree and in the page', async ({ page, app }) => {
  const source = new TestRepo({ 'a.txt': 'a' }, { init: ['--ref-format=reftable'] });
  // Enough for several blocks, and later tables that change and delete refs.
  const branches = Array.from({ length: 900 }, (_, n) => `create refs/heads/a-long-branch-name/${n} HEAD\n`);
  runGit(source.dir, ['update-ref', '--stdin'], { input: branches.join('') });
  source.git('tag', '-a', 'v1', '-m', 'one');
  source.git('pack-refs', '--all');
  const worktree = join(tempFolder(), 'tree');
  source.git('worktree', 'add', '-q', '-b', 'work', worktree);
  const { engine, addFolder } = await startEngine();
  const { id, ...added } = await addFolder(worktree);
  expect(added).toMatchObject({ ref: 'work', index: { commit: source.head } });
  await engine.configure(id, { autoUpdate: 'off' });
  for (const subject of ['one', 'two']) runGit(worktree, ['commit', '-q', '--allow-empty', '-m', subject]);
  expect(await engine.check(id)).toMatchObject({ state: 'behind', commitsBehind: 2 });

  await dropAndIndex(page, source.dir);
  source.git('checkout', '-q', 'a-long-branch-name/899');
  source.git('branch', '-D', 'main');
  source.commit({ 'b.txt': 'b' });
  await expect
    .poll(async () => (await app.repos())[0])
    .toMatchObject({ ref: 'a-long-branch-name/899', index: { commit: source.head }, freshness: { state: 'current' } });
});

test('a file in Git LFS is modified only when it has been edited', async ({ page, app }) => {
  const source = new TestRepo();
  source.git('lfs', 'install', '--local');
  source.git('lfs', 'track', '*.csv');
  source.commit({ 'src/session.js': WEB_APP['src/session.js'], 'prices.csv': 'item,price\ntea,3\n' });
  expect(source.git('show', 'HEAD:prices.csv')).toContain('git-lfs');
  const { id, freshness } = await dropAndIndex(page, source.dir);
  expect([freshness.uncommittedFiles, indexedPaths(await app.files(id))]).toEqual([0, filesByGit(source.dir)]);
  utimesSync(join(source.dir, 'prices.csv'), 1e9, 1e9);
  expect((await app.check(id)).uncommittedFiles).toBe(0);
  source.write({ 'prices.csv': 'item,price\ntea,4\n' });
  expect((await app.check(id)).uncommittedFiles).toBe(1);
});
