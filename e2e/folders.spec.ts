import { mkdirSync, readFileSync, renameSync, symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { startEngine } from './support/engine';
import { choose, drop, dropAndIndex, expect, test } from './support/fixtures';
import { TestRepo, tempFolder, writeFiles } from './support/git';
import { functionsFile, WEB_APP } from './support/samples';

test('a dropped folder follows saves and commits, and outlives a reload @quick', async ({ page, app }) => {
  const source = new TestRepo();
  symlinkSync('README.md', join(source.dir, 'link'));
  source.commit({ ...WEB_APP, 'aux.js': 'hidden', '.gitignore': 'out/\n' });
  source.write({ 'out/app.js': 'built' });
  const { id } = await dropAndIndex(page, source.dir);

  source.write({ 'src/refund.js': 'export function refundOrder() {}\n' });
  await expect.poll(() => app.paths('refundOrder', { mode: 'keyword' })).toEqual(['src/refund.js']);
  await expect(page.getByText('1 uncommitted')).toBeVisible();
  source.git('checkout', '-qb', 'refunds');
  source.commit({});
  await expect
    .poll(async () => (await app.repos())[0])
    .toMatchObject({ ref: 'refunds', index: { commit: source.head } });

  await choose(page, 'Repo actions', 'Files and settings');
  const dialog = page.getByRole('dialog');
  await expect(dialog.getByRole('listitem').filter({ hasText: 'aux.js' })).toContainText('the browser hides');
  await expect(dialog.getByRole('listitem').filter({ hasText: 'Symlink' })).toContainText('link');
  await dialog.getByLabel('Path').fill('out/app.js');
  await expect(dialog.getByRole('listitem')).toHaveText(/out\/.*Ignored by “out\/” in .gitignore/);
  await dialog.getByRole('button', { name: 'Settings' }).click();
  await dialog.getByLabel('Include').fill('out/app.js');
  await dialog.getByRole('button', { name: 'Save' }).click();
  await expect.poll(() => app.paths('built', { mode: 'keyword' })).toEqual(['out/app.js']);

  await page.goto('about:blank');
  source.commit({ 'src/later.js': 'export function whileClosed() {}\n' });
  await page.goBack();
  await expect(page.getByRole('button', { name: 'Reconnect' })).toBeVisible();
  expect((await app.paths('refundOrder'))[0]).toBe('src/refund.js');
  expect((await app.repos())[0].freshness).toMatchObject({ state: 'unknown', error: { code: 'no-permission' } });
  expect(await dropAndIndex(page, source.dir)).toMatchObject({
    id,
    lastBuild: { parsedFiles: 1 },
    freshness: { state: 'current' },
  });
  expect(source.git('status', '--porcelain')).toBe('');
});

test('whatever happens in a watched folder, it ends as a fresh build would', async ({ page, app }) => {
  const source = new TestRepo(WEB_APP);
  const at = (path) => join(source.dir, path);
  const attempt = (act) => {
    try {
      act();
    } catch {
      // A step can find its file or branch gone; the comparison below is what counts.
    }
  };
  const STEPS = {
    write: (path, n) => source.write({ [path]: functionsFile(`unit${n}`, 1 + (n % 6)) }),
    delete: (path) => source.write({ [path]: null }),
    deleteFolder: () => source.write({ lib: null }),
    rename: (path, n) => renameSync(at(path), at(`moved${n % 2}.js`)),
    moveFolder(_, n) {
      mkdirSync(at(`new${n}`));
      renameSync(at('lib'), at(`new${n}/lib`));
    },
    atomicSave(path, n) {
      source.write({ [`${path}.tmp`]: functionsFile(`saved${n}`, 2) });
      renameSync(at(`${path}.tmp`), at(path));
    },
    ignore: (path, n) => source.write({ '.gitignore': [path, 'lib/', '*.js', ''][n % 4] }),
    switchBranch(_, n) {
      source.commit({});
      source.git('checkout', '-q', '-B', `branch${n % 2}`, 'HEAD~1');
      if (n % 3 === 0) source.git('checkout', '-q', '-');
    },
  };
  const anyStep = fc.tuple(
    fc.constantFrom(...Object.keys(STEPS), 'write', 'write'),
    fc.constantFrom('a.js', 'lib/b.js', 'lib/deep/c.js', 'src/crypto.js'),
    fc.nat(99),
  );
  const { id } = await dropAndIndex(page, source.dir);
  for (const steps of fc.sample(fc.array(anyStep, { minLength: 1, maxLength: 4 }), { seed: 1, numRuns: 25 })) {
    for (const [name, path, n] of steps) attempt(() => STEPS[name](path, n));
    const fresh = await startEngine();
    const { index } = await fresh.addFolder(source.dir);
    await expect
      .poll(async () => (await app.settled(id)).index, { message: JSON.stringify(steps) })
      .toMatchObject({ merkleRoot: index.merkleRoot, commit: index.commit });
    const hits = async (service) =>
      (await service.search('input ready', { mode: 'keyword' })).hits.map(({ path, startLine, score }) => [
        path,
        startLine,
        score,
      ]);
    expect(await hits(app)).toEqual(await hits(fresh.service));
  }
});

test('a steady stream of writes does not starve the update', async ({ page, app }) => {
  const folder = tempFolder();
  writeFiles(folder, WEB_APP);
  await dropAndIndex(page, folder);
  const stream = setInterval(() => writeFiles(folder, { 'log.txt': `streaming ${Date.now()}` }), 25);
  await expect
    .poll(() => app.paths('streaming', { mode: 'keyword' }))
    .toEqual(['log.txt'])
    .finally(() => clearInterval(stream));
});

test('without File System Access, picking a folder again updates the same repo', async ({ page, app }) => {
  await page.evaluate(() => delete window.showDirectoryPicker);
  const folder = tempFolder('shop');
  const pick = async (name) => {
    const chooser = page.waitForEvent('filechooser');
    await page.getByRole('button', { name }).click();
    await (await chooser).setFiles(folder);
  };
  writeFiles(folder, WEB_APP);
  for (const path of Object.keys(WEB_APP)) utimesSync(join(folder, path), 1e9, 1e9);
  await pick('Open folder');
  await expect(page.getByText('Cannot be checked', { exact: true })).toBeVisible();
  writeFiles(folder, { 'src/retry.go': null, 'new.txt': 'novelty' });
  await page.getByRole('button', { name: 'Add repo' }).click();
  await pick('Open folder');
  await expect.poll(() => app.paths('novelty Retry', { mode: 'keyword' })).toEqual(['new.txt']);
  expect(await app.repos()).toMatchObject([{ name: 'shop', lastBuild: { parsedFiles: 1 } }]);
});

test('an archive of another branch is asked about, and a script keeps both', async ({ page, app }) => {
  const source = new TestRepo(WEB_APP);
  const zipOf = (branch) => {
    const path = join(tempFolder(), `mux-${branch}.zip`);
    source.commit({ 'branch.txt': branch });
    source.git('archive', `--prefix=mux-${branch}/`, '-o', path, 'HEAD');
    return path;
  };
  const contents = async () => {
    const repos = await Promise.all((await app.repos()).map(({ id }) => app.settled(id)));
    return Promise.all(repos.map(async ({ id, name }) => `${name}: ${(await app.readFile(id, 'branch.txt')).text}`));
  };
  await dropAndIndex(page, zipOf('main'));
  for (const [branch, answer, expected] of [
    ['develop', 'Cancel', ['mux: main']],
    ['develop', 'Keep both', ['mux: main', 'mux-develop: develop']],
    ['trunk', 'Replace', ['mux: main', 'mux-trunk: trunk']],
  ]) {
    await drop(page, zipOf(branch));
    await page.getByRole('dialog', { name: 'Replace the index?' }).getByRole('button', { name: answer }).click();
    await expect(page.getByRole('dialog')).toHaveCount(0);
    expect(await contents()).toEqual(expected);
  }
  await page.evaluate(
    (bytes) => window.tidemark.addArchive(new File([Uint8Array.from(bytes)], 'mux-master.zip')),
    [...readFileSync(zipOf('master'))],
  );
  expect(await contents()).toEqual(['mux: main', 'mux-trunk: trunk', 'mux-master: master']);
});

test('archives are taken by drop, and a bad one is refused @quick', async ({ page, app }) => {
  const source = new TestRepo(WEB_APP);
  for (const format of ['zip', 'tar.gz']) {
    const path = join(tempFolder(), `shop-main.${format}`);
    source.commit({ [`${format}.txt`]: 'more' });
    source.git('archive', '--prefix=shop-main/', '-o', path, 'HEAD');
    expect((await dropAndIndex(page, path)).index.commit).toBe(source.head);
  }
  source.write({ 'bad.zip': 'PK and no more' });
  await drop(page, join(source.dir, 'bad.zip'));
  await expect(page.getByRole('alert')).toContainText('cut short or corrupt');
  await page.reload();
  const [{ id }, ...others] = await app.repos();
  await app.configure(id, { exclude: ['src/'] });
  expect([(await app.settled(id)).index.files, others]).toEqual([4, []]);
});
