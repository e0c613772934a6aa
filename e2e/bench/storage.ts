import { drive } from '../support/fixtures';
import { openSession, percentile, report, seconds } from './session';

const UPDATES = 200;
const REPOS = 20;

/** In MB: the bytes of all records, clones included, and what Chromium says that it keeps on disk for them. */
async function stored(session) {
  await session.quiet();
  return session.page.evaluate(async () => {
    const done = (request) =>
      new Promise((resolve) => request.addEventListener('success', () => resolve(request.result)));
    const sizeOf = (value) =>
      typeof value === 'object' && value !== null
        ? (value.byteLength ??
          (value instanceof Map ? [...value] : Object.values(value)).reduce((total, part) => total + sizeOf(part), 0))
        : String(value).length;
    let records = 0;
    for (const { name } of await indexedDB.databases()) {
      const database = await done(indexedDB.open(name));
      for (const table of database.objectStoreNames)
        records += sizeOf(await done(database.transaction(table).objectStore(table).getAll()));
      database.close();
    }
    return [records, (await navigator.storage.estimate()).usageDetails.indexedDB].map((bytes) => bytes / 2 ** 20);
  });
}

export async function benchCreep(session, source) {
  const indexed = async ({ page, host }) => {
    await drive(page).setPreferences({ cardsPaused: true });
    return drive(page).index(host.serve(source));
  };
  const commits = source.git('rev-list', '--first-parent', '--reverse', `-${UPDATES + 1}`, source.tip).split('\n');
  source.moveTo(commits.shift());
  const { id } = await indexed(session);
  const times = [];
  for (const commit of commits) {
    source.moveTo(commit);
    times.push(await seconds(() => drive(session.page).update(id)));
  }
  report(
    `${commits.length} one-commit updates: median / p95`,
    [0.5, 0.95].map((share) => percentile(times, share).toFixed(2)).join(' / '),
    's',
  );
  const updated = await stored(session);
  const other = await openSession();
  await indexed(other);
  const fresh = await stored(other).finally(other.close);
  for (const [i, label] of ['records', 'on disk'].entries())
    report(
      `${label}: after them / a fresh build`,
      `${updated[i].toFixed(1)} / ${fresh[i].toFixed(1)} MB = ${(updated[i] / fresh[i]).toFixed(2)}`,
    );
}

/** Each repo is a source of its own, at another commit. */
export async function benchManyRepos(session, source) {
  const { page, host } = session;
  const app = drive(page);
  await app.setPreferences({ cardsPaused: true });
  for (let count = 1; count <= REPOS; count++) {
    source.moveTo(`${source.tip}~${20 * count}`, `at${count}`);
    const { id } = await app.index(host.serve(source), { ref: `at${count}` });
    if (count > 1 && count < REPOS) continue;
    const rounds = [];
    for (let round = 0; round < 5; round++) {
      await session.quiet();
      await page.reload({ waitUntil: 'domcontentloaded' });
      rounds.push(
        await page.evaluate(async (repoId) => {
          const now = () => performance.now() / 1000;
          const drawn = async () => {
            while (!document.querySelector('.repo')) await new Promise(requestAnimationFrame);
          };
          const search = (options) => window.tidemark.search('resolve config', options);
          return [...(await Promise.all([drawn().then(now), search({ repoId }).then(now)])), await search().then(now)];
        }, id),
      );
    }
    const medians = rounds[0].map((_, i) =>
      percentile(
        rounds.map((times) => times[i]),
        0.5,
      ).toFixed(2),
    );
    report(`${count} in all: on screen / hits in one / hits in all`, medians.join(' / '), 's');
  }
}
