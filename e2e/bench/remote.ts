/** The main job on one repo: clone, index, cards, reopen, search. */
import { drive } from '../support/fixtures';
import { mineQueries, timeCalls, timeQueries } from './queries';
import { percentile, report, seconds } from './session';

export async function firstIndex({ page, host }, url) {
  const { repo, phases, total } = await page.evaluate(async (url) => {
    const began = performance.now();
    const phases = {};
    new BroadcastChannel('tidemark').onmessage = ({ data }) => {
      if (data.type === 'progress') phases[data.progress.phase] ??= (performance.now() - began) / 1000;
    };
    const repo = await window.tidemark.settled((await window.tidemark.addRemote({ url })).id);
    return { repo, phases, total: (performance.now() - began) / 1000 };
  }, url);
  if (!repo.index) throw new Error(repo.lastBuild.error.message);
  const { files, chunks, embedded, sourceCardsPending } = repo.index;
  report('files / chunks / with a vector / source files', [files, chunks, embedded, sourceCardsPending].join(' / '));
  report('first download', host.bytesSent / 2 ** 20, 'MB');
  report('clone', phases.listing, 's');
  report(
    'phases began at',
    Object.entries(phases)
      .map(([phase, at]) => `${phase} ${at.toFixed(2)}`)
      .join(', '),
    's',
  );
  report('from URL to every chunk searchable with its vector', total, 's');
  return repo;
}

export async function benchRemote(session, source) {
  const { page, host } = session;
  const repo = await firstIndex(session, host.serve(source));
  const pendingBelow = async (bar) => {
    for (; ; await page.waitForTimeout(100)) {
      const [{ index }] = await drive(page).repos();
      if (index.sourceCardsPending < bar) return index.cardsPending;
    }
  };
  let [first, last] = [];
  const loading = await seconds(async () => (first = await pendingBelow(repo.index.sourceCardsPending)));
  const making = await seconds(async () => (last = await pendingBelow(1)));
  report('cards for the source files, after that', loading + making, 's');
  report('a card, once the model has loaded', (making * 1000) / (first - last), 'ms');
  report('peak memory of the renderer, with cards running', await session.peakMb(), 'MB');
  await page.evaluate(() => window.tidemark.setPreferences({ cardsPaused: true }));
  await session.quiet();

  const queries = mineQueries(source);
  await timeQueries(page, 'identifier', queries.identifier);
  for (const query of ['one sentence loads the cards', 'and the next one their model']) {
    await drive(page).search(query);
    await session.quiet();
  }
  await timeQueries(page, 'sentence', queries.sentence);
  await timeQueries(page, 'sentence, keyword mode', queries.sentence, { mode: 'keyword' });
  report('peak memory of the renderer, with sentences too', await session.peakMb(), 'MB');
  await timeQueries(
    page,
    'phrase',
    queries.identifier.map((name) => `"${name}("`),
  );
  await timeQueries(
    page,
    'regex',
    queries.identifier.map((name) => `/\\b${name.slice(0, 5)}\\w*\\s*[(=]/`),
  );
  await timeCalls(
    page,
    'symbol look-up',
    'symbol',
    queries.identifier.map((name) => [repo.id, name]),
  );
  report('peak memory of the renderer', await session.peakMb(), 'MB');

  await timeReload(page, queries.sentence[0]);
}

export async function timeReload(page, query, rounds = 5) {
  const times = [];
  for (let round = 0; round < rounds; round++) {
    await page.waitForTimeout(3000);
    await page.reload({ waitUntil: 'domcontentloaded' });
    const firstHits = async (query) =>
      (await window.tidemark.search(query)).hits.length > 0 ? performance.now() / 1000 : Number.NaN;
    times.push(await page.evaluate(firstHits, query));
  }
  report(`from a reload to the first hits, median of ${rounds}`, percentile(times, 0.5), 's');
}
