/** The same job on joined repos and on a tenth of their files. */
import assert from 'node:assert/strict';
import { drive } from '../support/fixtures';
import { benchExact } from './exact';
import { appendTo, joinRepos } from './joined';
import { mineMixedQueries, timeQueries } from './queries';
import { firstIndex, timeReload } from './remote';
import { openSession, percentile, report, seconds } from './session';

export async function benchScale(gitDirs) {
  const queries = mineMixedQueries(gitDirs);
  for (const every of [10, 1]) {
    console.log(every === 1 ? '\nall files' : '\na tenth of the files');
    const source = joinRepos(gitDirs, every);
    const session = await openSession();
    await drive(session.page).setPreferences({ cardsPaused: true });
    const { id } = await firstIndex(session, session.host.serve(source));
    await afterIndexing(session, id, source, queries).finally(session.close);
  }
}

async function afterIndexing(session, id, source, queries) {
  const { page } = session;
  const app = drive(page);
  await session.quiet();
  report('peak memory of the renderer so far', await session.peakMb(), 'MB');
  await timeQueries(page, 'identifier', queries.identifier);
  await timeQueries(page, 'sentence', queries.sentence);
  await timeQueries(page, 'sentence, keyword mode', queries.sentence, { mode: 'keyword' });

  const paths = (await app.files(id))
    .filter(({ status, path }) => status === 'indexed' && /\.(java|ts|js|go|cs|c|rs|php)$/.test(path))
    .map(({ path }) => path);
  let round = 0;
  const update = async () => {
    const word = `mark${'abcdefghijk'[round]}zq`;
    appendTo(source.dir, paths[Math.floor((paths.length * round++) / 11)], `// ${word}`);
    const took = await seconds(() => app.update(id));
    return [
      took,
      took + (await seconds(async () => assert((await app.search(word)).hits.some(({ text }) => text.includes(word))))),
    ];
  };
  const times = [];
  while (times.length < 7) times.push(await session.quiet().then(update));
  for (const [i, label] of ['a one-file update', 'with the search that finds it'].entries())
    report(
      `${label}: median / worst of 7`,
      [0.5, 1]
        .map((share) =>
          percentile(
            times.map((pair) => pair[i]),
            share,
          ).toFixed(2),
        )
        .join(' / '),
      's',
    );
  report('peak memory of the renderer', await session.peakMb(), 'MB');

  await app.setPreferences({ cardsPaused: false });
  while (round < 11) await page.waitForTimeout(10_000).then(update);
  report('and after four more updates while cards are made', await session.peakMb(), 'MB');
  await app.setPreferences({ cardsPaused: true });
  await session.quiet();
  await timeReload(page, queries.sentence[0], 3);
  await benchExact(session, id, source, queries.identifier);
}
