/** The same job on joined repos and on a tenth of their files. */
import { drive } from '../support/fixtures';
import { appendTo, joinRepos } from './joined';
import { mineQueries, timeQueries } from './queries';
import { firstIndex, timeReload } from './remote';
import { movableCopy, openSession, percentile, report, seconds } from './session';

export async function benchScale(gitDirs) {
  const mined = gitDirs.map((gitDir) => mineQueries(movableCopy(gitDir)));
  const mixed = (kind) => mined.flatMap((queries) => queries[kind]).filter((_, i) => i % mined.length === 0);
  for (const every of [10, 1]) {
    console.log(every === 1 ? '\nall files' : '\na tenth of the files');
    const source = joinRepos(gitDirs, every);
    const session = await openSession();
    await drive(session.page).setPreferences({ cardsPaused: true });
    const { id } = await firstIndex(session, session.host.serve(source));
    await afterIndexing(session, id, source, { identifier: mixed('identifier'), sentence: mixed('sentence') }).finally(
      session.close,
    );
  }
}

export async function afterIndexing(session, id, source, queries) {
  const { page } = session;
  const app = drive(page);
  // With cards paused it has nothing to wait for, so only merging is waited out.
  await session.quiet();
  await timeQueries(page, 'identifier', queries.identifier);
  await timeQueries(page, 'sentence', queries.sentence);
  await timeQueries(page, 'sentence, keyword mode', queries.sentence, { mode: 'keyword' });

  const paths = (await app.files(id))
    .filter(({ status, path }) => status === 'indexed' && path.endsWith('.java'))
    .map(({ path }) => path);
  const [updates, searchable] = [[], []];
  for (let round = 0; round < 7; round++) {
    await session.quiet();
    const word = `mark${'abcdefg'[round]}${Date.now().toString(36).replace(/\d/g, 'x')}`;
    appendTo(source.dir, paths[Math.floor((paths.length * round) / 7)], `// ${word}`);
    updates.push(await seconds(() => app.update(id)));
    searchable.push(
      updates[round] +
        (await seconds(async () => {
          if ((await app.paths(word)).length === 0) throw new Error(`${word} was not found`);
        })),
    );
  }
  const spread = (times) => `${percentile(times, 0.5).toFixed(2)} / ${percentile(times, 1).toFixed(2)}`;
  report('a one-file update: median / worst of 7', spread(updates), 's');
  report('with the first search that finds it', spread(searchable), 's');
  report('peak memory of the renderer', await session.peakMb(), 'MB');
  await session.quiet();
  await timeReload(page, queries.sentence[0], 3);
}
