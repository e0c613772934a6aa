/** What a release stored must open whole. A fixture is never rewritten: a new format gets a new folder. */

import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs';
import { join, resolve } from 'node:path';
import { gunzipSync, gzipSync } from 'node:zlib';
import { DiskStore } from '../src/adapters/node/disk-store';
import { encodeRecord } from '../src/adapters/node/record-codec';
import { sealed } from '../src/adapters/node/sealed-file';
import { contentId } from '../src/core/hash';
import { RECIPE } from '../src/core/segment/segment';
import { commandLine } from './support/command';
import { dumpProfile, restoreProfile } from './support/databases';
import { drive, dropAndIndex, expect, quickIf, test } from './support/fixtures';
import { runGit, TestRepo, writeFiles } from './support/git';
import { isFetch } from './support/servers';

test.use({ cards: true });

const VERSIONS = [
  'stored-v1',
  'stored-v2',
  'stored-v3',
  'stored-v4',
  'stored-v5',
  'stored-v6',
  'stored-v7',
  'stored-v8',
  'stored-v9',
];
const FIRST_WITH_HISTORY = 'stored-v7';
const NEWEST = VERSIONS.at(-1);
const NEWEST_INDEX_FILE = VERSIONS.findLast((version) => existsSync(`e2e/fixtures/${version}/app.tidemark`));
const STORED_ORIGIN = 'http://git.invalid';

/** The same commit each time, so that a stored clone can go on from it. */
function storedRepo() {
  const source = new TestRepo();
  source.write({
    'src/garage.py': 'from .doors import unlock\n\ndef park_car(car):\n    """Parks a car."""\n    unlock()\n',
    'src/doors.py': 'def unlock():\n    return True\n',
    'README.md': '# Recipes\n\nBake the bread for an hour.\n',
  });
  source.git('add', '-A');
  const date = '2026-01-01T00:00:00Z';
  runGit(source.dir, ['commit', '-qm', 'first'], { env: { GIT_AUTHOR_DATE: date, GIT_COMMITTER_DATE: date } });
  return source;
}

const storedRecipes = (page) =>
  page.evaluate(
    () =>
      new Promise((resolve) => {
        indexedDB.open('tidemark').onsuccess = ({ target: { result: database } }) => {
          database.transaction('repos').objectStore('repos').getAll().onsuccess = ({ target }) =>
            resolve(target.result.map(({ index }) => index.recipe));
          database.close();
        };
      }),
  );

async function expectWhole(app, source) {
  const [{ id, index }] = await app.repos();
  expect(index).toMatchObject({ commit: source.head, files: 3, embedded: index.chunks, cardsPending: 0 });
  await app.settled(id);
  expect((await app.paths('automobile', { mode: 'meaning' }))[0]).toBe('src/garage.py');
  expect(await app.paths('/the br.ad/')).toEqual(['README.md']);
  expect((await app.symbol(id, 'unlock')).references.map(({ path }) => path)).toContain('src/garage.py');
  expect((await app.verify(id)).problems).toEqual([]);
  return id;
}

for (const version of VERSIONS) {
  const folder = resolve('e2e/fixtures', version);
  const hasHistory = VERSIONS.indexOf(version) >= VERSIONS.indexOf(FIRST_WITH_HISTORY);

  if (process.env.WRITE_FIXTURES && !existsSync(folder)) {
    test(`${version} is written`, async ({ page, app, host }) => {
      const source = storedRepo();
      const { id } = await app.settled((await app.index(host.serve(source))).id, { fully: true });
      await app.blame(id, 'src/doors.py');
      // A count leaves the commits that it has seen. The files are kept back, so that the clone stays as it is.
      source.commit({}, 'taken back');
      host.intercept = (_request, response, body) => body.includes('deepen 1\n') && response.writeHead(503).end();
      await app.check(id);
      source.git('reset', '-q', '--hard', 'HEAD~1');
      await app.check(id);
      const bytes = await page.evaluate(
        async (id) => [...(await (await window.tidemark.exportIndex(id)).bytes())],
        await expectWhole(app, source),
      );
      const profile = (await dumpProfile(page)).replaceAll(host.origin, STORED_ORIGIN);
      mkdirSync(folder);
      writeFileSync(`${folder}/app.tidemark`, Uint8Array.from(bytes));
      writeFileSync(`${folder}/profile.json.gz`, gzipSync(profile));
    });
  }

  test(`a ${version} profile opens whole, and updates by the difference${quickIf(version === NEWEST)}`, async ({
    page,
    site,
    host,
  }) => {
    const source = storedRepo();
    host.serve(source);
    await page.goto(`${site.url}icon.svg`);
    const profile = gunzipSync(readFileSync(`${folder}/profile.json.gz`)).toString();
    await restoreProfile(page, profile.replaceAll(STORED_ORIGIN, host.origin));
    // The page starts its background work from a timer, so the index is first seen just as it was stored.
    await page.clock.pauseAt(Date.now());
    await page.goto(site.url);
    const app = drive(page);
    const id = await expectWhole(app, source);
    await page.clock.resume();
    await expect.poll(() => storedRecipes(page)).toEqual([RECIPE]);
    await app.settled(id, { fully: true });
    await expectWhole(app, source);
    // A history that had to be downloaded again would be among the fetches below.
    if (hasHistory)
      expect(await app.blame(id, 'src/doors.py')).toMatchObject([{ endLine: 2, commit: { id: source.head } }]);

    source.commit({ 'src/boat.py': 'def moor_boat(): pass\n' });
    expect(await app.check(id)).toMatchObject({ state: 'behind', commitsBehind: 1 });
    expect(await app.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
    const fetches = host.requests.filter(({ body }) => isFetch(body) && !body.includes('tree:0'));
    expect(fetches.map(({ body }) => body.includes('have '))).toEqual(hasHistory ? [true, true] : [true]);
  });

  // A version that leaves the index file as it was keeps none.
  if (!existsSync(`${folder}/app.tidemark`)) continue;
  test(`a ${version} index file opens whole${quickIf(version === NEWEST_INDEX_FILE)}`, async ({ page, app }) => {
    await dropAndIndex(page, `${folder}/app.tidemark`);
    await expectWhole(app, storedRepo());
  });
}

/** A fixture's folder lay elsewhere, so its record is pointed at the test's. */
async function pointAt(cache, folder, version) {
  if (version === 'v3') {
    const store = new DiskStore(cache, { onDamage() {}, isOwner: () => true });
    const [repo] = await store.all('repos');
    await store.write([
      { table: 'locations', key: repo.sourceId, value: folder },
      { table: 'repos', key: repo.id, value: { ...repo, path: folder } },
    ]);
    return store.close();
  }
  const [name] = readdirSync(join(cache, 'locations'));
  writeFileSync(join(cache, 'locations', name), sealed(encodeRecord(folder)));
}

/** `v3-v8-16` has the records of `v3` as V8 14.9 writes them. The later names say which format had changed. */
const CACHES = ['v1', 'v2', 'v3', 'v3-v8-16', 'v3-database-2', 'v3-segments-2'];

for (const name of CACHES) {
  test(`a ${name} cache of the command opens whole, and updates by the difference${quickIf(name === CACHES.at(-1))}`, async () => {
    const [version] = name.split('-');
    const fixture = resolve(`e2e/fixtures/command-cache-${name}.json.gz`);
    const [source, { json, env }] = [storedRepo(), commandLine({ TIDEMARK_DAEMON: 'off' })];
    if (process.env.WRITE_FIXTURES && !existsSync(fixture)) {
      // At a path that tells nothing of the machine.
      const [writer, folder] = [commandLine({ TIDEMARK_DAEMON: 'off' }), '/tmp/app'];
      cpSync(source.dir, folder, { recursive: true });
      await writer.run('index', folder);
      rmSync(folder, { recursive: true });
      const names = readdirSync(writer.cache, { recursive: true }).filter((name) =>
        statSync(join(writer.cache, name)).isFile(),
      );
      writeFileSync(
        fixture,
        gzipSync(JSON.stringify(names.map((name) => [name, readFileSync(join(writer.cache, name), 'base64')]))),
      );
    }
    const cache = join(
      env.XDG_CACHE_HOME,
      'tidemark',
      version,
      version === 'v3' ? '' : contentId(source.dir).slice(0, 16),
    );
    const stored = JSON.parse(gunzipSync(readFileSync(fixture)));
    writeFiles(cache, Object.fromEntries(stored.map(([name, bytes]) => [name, Buffer.from(bytes, 'base64')])));
    await pointAt(cache, realpathSync(source.dir), version);
    expect(await json('status', source.dir)).toMatchObject({
      index: { commit: source.head, files: 3, cardsPending: 0 },
      freshness: { state: 'current' },
    });
    // The first update also brings the index to the present recipe.
    for (const name of ['boat', 'raft']) {
      source.commit({ [`src/${name}.py`]: `def moor_${name}(): pass\n` });
      expect((await json('search', 'automobile', source.dir)).hits[0].path).toBe('src/garage.py');
    }
    expect((await json('status', source.dir)).lastBuild).toMatchObject({ status: 'ok', parsedFiles: 1 });
  });
}
