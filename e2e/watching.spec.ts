import { mkdirSync, renameSync, rmSync, symlinkSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { filesByGit, indexedPaths, REACHING_OUTSIDE, SELF_CONTAINED } from './support/checkouts';
import { startEngine } from './support/engine';
import { drop, dropAndIndex, expect, firstCurrentAt, test } from './support/fixtures';
import { runGit, TestRepo, tempFolder, writeFiles } from './support/git';
import { manyFiles, WEB_APP } from './support/samples';

const finds = (app, word, path) =>
  expect.poll(() => app.paths(word, { mode: 'keyword' }), { intervals: [50] }).toEqual([path]);

test('thirty large switches of branch, with renamed folders, each equal a fresh build', async ({ page, app }) => {
  const version = (name, top) =>
    Object.fromEntries(
      Array.from({ length: 120 }, (_, i) => [
        `${i % 2 ? top : 'lib'}/part${i % 9}/deep${i % 4}/file${i}.txt`,
        `${i % 3 ? name : 'both'} ${i}\n`,
      ]),
    );
  const source = new TestRepo(version('old', 'examples'));
  source.git('checkout', '-qb', 'new');
  source.commit({ examples: null, ...version('new', 'samples') });
  const fresh = {};
  for (const branch of ['main', 'new']) {
    source.git('checkout', '-q', branch);
    fresh[branch] = (await (await startEngine()).addFolder(source.dir)).index;
  }
  const { id } = await dropAndIndex(page, source.dir);
  for (let round = 0; round < 30; round++) {
    const branch = ['main', 'new'][round % 2];
    source.git('checkout', '-q', branch);
    // The first index that is called current at the new commit must be right, and not only a later one.
    const index = await firstCurrentAt(page, id, fresh[branch].commit);
    expect(index.merkleRoot, `switch ${round}`).toBe(fresh[branch].merkleRoot);
  }
  source.write({ 'samples/part1/deep1/file1.txt': 'afterwards' });
  await finds(app, 'afterwards', 'samples/part1/deep1/file1.txt');
});

test('changes whose events are dropped are found all the same', async ({ page, app }) => {
  const source = new TestRepo(WEB_APP);
  await app.repos();
  await page
    .workers()
    .find((worker) => worker.url().includes('engine'))
    .evaluate(() => {
      const Observer = self.FileSystemObserver;
      self.FileSystemObserver = class extends Observer {
        constructor(callback) {
          super((records) =>
            callback(records.filter(({ relativePathComponents }) => relativePathComponents[0] === 'seen.txt')),
          );
        }
      };
    });
  await dropAndIndex(page, source.dir);
  source.write({ 'seen.txt': 'reported', 'src/unseen.txt': 'dropped' });
  await finds(app, 'dropped', 'src/unseen.txt');
  source.commit({ 'src/later.txt': 'silent' });
  await finds(app, 'silent', 'src/later.txt');
});

test('a folder that is deleted or moved away and cloned again is followed again', async ({ page, app }) => {
  const source = new TestRepo(WEB_APP);
  const dir = join(tempFolder(), 'shop');
  const clone = () => source.git('clone', '-q', '.', dir);
  clone();
  await dropAndIndex(page, dir);
  const ways = {
    alder: () => rmSync(dir, { recursive: true }),
    async birch() {
      rmSync(dir, { recursive: true });
      await expect(page.getByRole('alert')).toContainText('no longer there');
    },
    cedar: () => renameSync(dir, `${dir}-old`),
  };
  for (const [word, remove] of Object.entries(ways)) {
    await remove();
    source.commit({ 'cloned.txt': word });
    clone();
    await finds(app, word, 'cloned.txt');
    await page.waitForTimeout(700);
    writeFiles(dir, { 'src/edited.txt': `${word}wood` });
    await finds(app, `"${word}wood"`, 'src/edited.txt');
  }
  await expect(page.getByText('Up to date')).toBeVisible();
});

test('submodules, nested repos and sparse checkouts give git’s files, and a worktree shows no error', async ({
  page,
  app,
}) => {
  for (const kind of ['a sparse index', 'files that a filter stores in another form', 'a nested repo', 'a submodule']) {
    const dir = SELF_CONTAINED[kind]();
    const { id, freshness } = await dropAndIndex(page, dir);
    expect(indexedPaths(await app.files(id)), kind).toEqual(filesByGit(dir));
    expect(freshness, kind).toMatchObject({
      state: 'current',
      headCommit: runGit(dir, ['rev-parse', 'HEAD']),
      uncommittedFiles: 0,
    });
  }
  const worktree = REACHING_OUTSIDE['a linked worktree']();
  expect((await dropAndIndex(page, worktree)).freshness).toMatchObject({ state: 'no-history', isStale: false });
  writeFiles(worktree, { 'new.txt': 'novelty' });
  await finds(app, 'novelty', 'new.txt');
  await expect(page.getByRole('alert')).toHaveCount(0);
});

test('Latin-1 names are skipped, and files of one size and time are told apart', async ({ page, app }) => {
  const source = new TestRepo({ 'p.txt': 'needle', 'q.txt': 'noodle', 'v.txt': 'alder' });
  const latin1 = (name) => Buffer.concat([Buffer.from(`${source.dir}/`), Buffer.from(name, 'latin1')]);
  const setTime = (path, time) => utimesSync(join(source.dir, path), time, time);
  writeFileSync(latin1('café.txt'), 'c');
  source.commit({ 'web/a.txt': 'a' });
  mkdirSync(latin1('web/dé'));
  for (const path of ['p.txt', 'q.txt']) setTime(path, 499_162_500.25);
  setTime('v.txt', 499_162_500);
  await app.repos();
  const engine = page.workers().find((worker) => worker.url().includes('engine'));
  await engine.evaluate(() => delete self.FileSystemObserver);
  const { id } = await dropAndIndex(page, source.dir);
  expect((await app.files(id)).filter(({ reason }) => reason)).toEqual(
    ['caf\ufffd.txt', 'web/\ufffd/'].map((path) => ({
      path,
      status: 'skipped',
      reason: expect.stringMatching(/UTF-8/),
    })),
  );
  source.git('mv', '-f', 'q.txt', 'p.txt');
  source.write({ 'v.txt': 'birch' });
  setTime('v.txt', 499_162_500);
  await app.check(id);
  await finds(app, 'noodle', 'p.txt');
  await finds(app, 'birch', 'v.txt');
});

for (const count of [3, 300])
  test(`among ${count} files, an edit that keeps size and time is found although no tab was open`, async ({
    page,
    app,
    site,
  }) => {
    const folder = tempFolder();
    const save = (text) => {
      writeFiles(folder, { 'v.txt': text });
      utimesSync(join(folder, 'v.txt'), 499_162_500.25, 499_162_500.25);
    };
    writeFiles(folder, manyFiles(count, 1));
    save('alder');
    await dropAndIndex(page, folder);
    await page.goto('about:blank');
    save('birch');
    await page.goto(site.url);
    await app.repos();
    await drop(page, folder);
    await finds(app, 'birch', 'v.txt');
  });

test('an ignore file that is a committed symlink holds in a folder and in an upload', async ({ page, app }) => {
  const source = new TestRepo();
  source.write({ 'config/ignore': 'hush/\n', 'hush/plan.txt': 'takeover' });
  symlinkSync('config/ignore', join(source.dir, '.cursorignore'));
  source.commit({});
  const { id } = await dropAndIndex(page, source.dir);
  await page.evaluate(() =>
    document.body.insertAdjacentHTML('beforeend', '<input id="upload" type="file" webkitdirectory>'),
  );
  await page.setInputFiles('#upload', source.dir);
  const uploaded = await page.evaluate(() => window.tidemark.addUpload(document.querySelector('#upload').files));
  await app.settled(uploaded.id);
  await expect(page.evaluate(() => window.tidemark.addUpload([new File(['x'], 'a.py')]))).rejects.toThrow(
    'folder input',
  );
  for (const one of [id, uploaded.id])
    expect((await app.files(one)).filter(({ status }) => status === 'indexed')).toMatchObject([
      { path: 'config/ignore' },
    ]);
});
