/** With storage full, an index still answers, and says what a check has found although that cannot be saved. */
import { EventEmitter, once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { commandLine } from './support/command';
import { drive, dropAndIndex, expect, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { WEB_APP } from './support/samples';
import { startTeam } from './support/team';

const badges = (page) => page.getByRole('region', { name: 'Repos' }).locator('button.badge');

/** Returns what lets them go on. */
function holdRequests(host) {
  const gate = new EventEmitter();
  const opened = once(gate, 'open').then(() => false);
  host.intercept = () => opened;
  return () => gate.emit('open');
}

function pushThree(source) {
  for (const n of [1, 2, 3]) source.commit({ 'README.md': `nginx ${n}\n` });
}

const QUOTA = 2 ** 27;

/** Chromium asks for the quota again only when a write exceeds the room that it last heard of, so `fill` makes one. */
async function openWithQuota(page, site) {
  const cdp = await page.context().newCDPSession(page);
  const setQuota = (quotaSize) => cdp.send('Storage.overrideQuotaForOrigin', { origin: site.origin, quotaSize });
  await setQuota(QUOTA);
  await page.goto(site.url);
  await drive(page).setPreferences({ cardsPaused: true });
  const writeTooMuch = (bytes) =>
    new Promise((resolve) => {
      indexedDB.open('tidemark').onsuccess = ({ target: { result: database } }) => {
        const transaction = database.transaction('locations', 'readwrite');
        transaction.objectStore('locations').put(new Blob([new Uint8Array(bytes)]), 'too much');
        transaction.onabort = () => resolve(transaction.error.name);
      };
    });
  return {
    async fill() {
      await setQuota(1);
      expect(await page.evaluate(writeTooMuch, QUOTA)).toBe('QuotaExceededError');
    },
    free: () => setQuota(QUOTA),
  };
}

test('the page, another tab and a reload show what a check found', async ({ page, context, host, site }) => {
  const [app, storage] = [drive(page), await openWithQuota(page, site)];
  const [remote, folder] = [new TestRepo(WEB_APP), new TestRepo(WEB_APP, { name: 'local' })];
  const ids = [(await app.index(host.serve(remote))).id, (await dropAndIndex(page, folder.dir)).id];
  const other = await context.newPage();
  await other.goto(site.url);
  await expect(badges(other)).toHaveText(['Up to date', 'Up to date']);
  await storage.fill();

  pushThree(remote);
  folder.write({ 'README.md': 'nginx\n' });
  expect(await app.check(ids[0])).toMatchObject({ state: 'behind', commitsBehind: 3, changedFiles: 1 });
  expect(await app.check(ids[1])).toMatchObject({ changedFiles: 1 });
  expect(await app.update(ids[0])).toMatchObject({ status: 'failed', error: { code: 'storage-full' } });
  // The tab that has failed to write to the clone must not keep its lock.
  expect(await drive(other).update(ids[0])).toMatchObject({ status: 'failed', error: { code: 'storage-full' } });
  for (const tab of [page, other]) {
    await expect(badges(tab)).toHaveText(['3 commits behind', '1 file changed']);
    expect((await drive(tab).missing(ids[0])).commits).toHaveLength(3);
    expect((await drive(tab).search('"nginx"')).hits.map(({ upstream }) => upstream)).toEqual(['modified', 'modified']);
  }
  await expect(app.configure(ids[0], { exclude: ['src/'] })).rejects.toMatchObject({ code: 'storage-full' });

  await other.close();
  const release = holdRequests(host);
  await page.reload();
  expect((await app.repos()).map(({ freshness }) => freshness.isStale)).not.toContain(false);
  expect((await app.search('"nginx"', { repoId: ids[0] })).hits[0].upstream).toBe('unknown');
  release();
  await expect(badges(page)).toHaveText(['3 commits behind', '1 file changed']);

  await storage.free();
  for (const id of ids) await app.update(id);
  await expect(badges(page)).toHaveText(['Up to date', 'Up to date']);

  await storage.fill();
  pushThree(remote);
  expect(await app.check(ids[0])).toMatchObject({ commitsBehind: 3 });
  await app.remove(ids[0]);
  expect(await app.repos()).toHaveLength(1);
});

/**
 * Variables for a Node process whose writes to files fail as on a full disk, while `isFull` is set. Each failed write
 * to the database also logs a warning, as background work does.
 */
function disk() {
  const folder = tempFolder();
  const [flag, script] = [join(folder, 'flag'), join(folder, 'disk.cjs')];
  const setFull = (isFull) => writeFileSync(flag, isFull ? 'full' : '');
  setFull(false);
  writeFileSync(
    script,
    `const fs = require('node:fs');
    for (const name of ['writeSync', 'writeFileSync']) {
      const write = fs[name];
      fs[name] = (file, ...rest) => {
        const isFile = typeof file !== 'number' || fs.fstatSync(file).isFile();
        if (!isFile || fs.readFileSync(${JSON.stringify(flag)}).length === 0) return write(file, ...rest);
        if (file !== 2) setImmediate(() => console.warn('A write has failed.'));
        throw Object.assign(new Error('no space left on device'), { code: 'ENOSPC' });
      };
    }`,
  );
  return { setFull, env: { NODE_OPTIONS: `--require ${script}` } };
}

test('the daemon outlives a log that cannot be written, and a new one trusts no stored check', async () => {
  const [source, { setFull, env }] = [new TestRepo(WEB_APP), disk()];
  const cli = commandLine(env);
  await cli.run('index', source.dir, '--no-cards');
  const owners = cli.owners();
  setFull(true);
  source.write({ 'new.txt': 'nginx' });
  expect(await cli.run('search', '"nginx"', source.dir)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/^README.md:7[^\n]*\n$/),
    err: expect.stringMatching(/1 file changed.*Free some space/s),
  });
  const { call, client } = await cli.agent();
  expect(await call('search_code', { query: '"nginx"', path: source.dir })).toMatch(/1 file changed/);
  await client.close();
  expect(cli.owners()).toEqual(owners);

  await cli.run('stop');
  expect((await cli.json('list'))[0].freshness).toMatchObject({ state: 'unknown', error: { code: 'storage-full' } });
  expect((await cli.json('status', source.dir)).freshness).toMatchObject({ changedFiles: 1 });
  setFull(false);
  expect((await cli.json('search', '"nginx"', source.dir)).hits).toHaveLength(2);
});

test('a team’s server outlives its log, and says how far behind it is', async ({ host }) => {
  const [source, { setFull, env }] = [new TestRepo(WEB_APP), disk()];
  const team = await startTeam({ repos: [{ url: host.serve(source, 'team/app') }] }, env);
  await team.reaches({ 'team/app': source.head });
  await team.stop();
  setFull(true);
  pushThree(source);
  const release = holdRequests(host);
  await team.start();
  team.process.stderr.destroy();
  const freshness = async () => (await team.call('repos'))[0].freshness;
  expect(await freshness()).toMatchObject({ state: 'unknown' });
  release();
  await expect.poll(async () => (await team.call('repos'))[0].updateError?.code).toBe('storage-full');
  expect(await freshness()).toMatchObject({ state: 'behind', commitsBehind: 3, changedFiles: 1 });
  expect((await team.call('search', '"nginx"')).hits).toMatchObject([{ path: 'README.md', upstream: 'modified' }]);
});
