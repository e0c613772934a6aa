/** How far the log, blame and comparisons agree with git's on real repos. docs/history.md has the method and the results. */
import { resolve } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { groupBy } from '../../src/core/collections';
import { startEngine } from '../support/engine';
import { runGit, tempFolder } from '../support/git';
import { byLine, gitBlame, gitLog, gitNumstat, idsOf, numstat } from '../support/git-oracle';
import { gitHost } from '../support/servers';
import { spread } from './queries';

const [BUSIEST, FILES, COMPARISONS] = [8, 20, 12];

async function measure({ app, engine }, id, dir) {
  const tallies = {};
  const tally = (name, agreeing, all = 1, about = '') => {
    tallies[name] ??= [0, 0];
    tallies[name][0] += Number(agreeing);
    tallies[name][1] += all;
    if (agreeing < all) console.error(`  differs: ${name} ${about}`);
  };
  const all = gitLog(dir);
  tally('repo log', isDeepStrictEqual(idsOf((await app.history(id)).commits), all));
  const paths = (await engine.files(id)).filter(({ status }) => status === 'indexed').map(({ path }) => path);
  const changed = groupBy(runGit(dir, ['log', '--format=', '--name-only']).split('\n'), (path) => path);
  const busiest = paths
    .toSorted((a, b) => (changed.get(b)?.length ?? 0) - (changed.get(a)?.length ?? 0))
    .slice(0, BUSIEST);
  for (const path of new Set([...busiest, ...spread(paths, FILES)])) {
    const log = (await app.history(id, { path })).commits;
    // Git's log for a path equals it until the first rename.
    const renamedAt = log.findIndex((commit) => commit.path !== path);
    const isRenamed = renamedAt >= 0;
    const own = idsOf(isRenamed ? log.slice(0, renamedAt) : log);
    const gits = gitLog(dir, '--', path);
    tally('file logs', isDeepStrictEqual(own, isRenamed ? gits.slice(0, own.length) : gits), 1, path);
    if (isRenamed) {
      const followed = gitLog(dir, '--follow', '--', path);
      tally('commits of --follow', followed.filter((one) => idsOf(log).includes(one)).length, followed.length, path);
    }
    const [ours, theirs] = [byLine(await app.blame(id, path)), gitBlame(dir, path)];
    tally('blamed lines', theirs.filter((commit, i) => commit === ours[i]).length, theirs.length, path);
    const lines = [Math.ceil(theirs.length / 2), Math.min(theirs.length, Math.ceil(theirs.length / 2) + 15)];
    if (theirs.length > 0)
      tally(
        'line logs',
        isDeepStrictEqual(idsOf((await app.history(id, { path, lines })).commits), gitLog(dir, `-L${lines}:${path}`)),
        1,
        `${lines}:${path}`,
      );
  }
  for (const head of spread(all.slice(0, -30), COMPARISONS)) {
    const base = all[all.indexOf(head) + 25];
    const comparison = await app.compare(id, { against: `ref:${base}`, head });
    const [ours, theirs] = [numstat(comparison), gitNumstat(dir, `${base}...${head}`)];
    tally(
      'compared files',
      theirs.filter((file) => ours.includes(file)).length,
      Math.max(ours.length, theirs.length),
      ours.filter((file) => !theirs.includes(file)).join(', '),
    );
    tally(
      'commit lists',
      isDeepStrictEqual(idsOf(comparison.commits), gitLog(dir, `${base}..${head}`)),
      1,
      `${base}..${head}`,
    );
  }
  return Object.entries(tallies)
    .map(([name, [agreeing, all]]) => `${name} ${agreeing}/${all}`)
    .join(', ');
}

const host = await gitHost();
for (const gitDir of process.argv.slice(2)) {
  const dir = tempFolder();
  runGit(dir, ['clone', '-q', resolve(gitDir), '.']);
  runGit(dir, ['config', 'uploadpack.allowFilter', 'true']);
  const running = await startEngine();
  console.log(`${gitDir}, from a URL: ${await measure(running, (await running.index(host.serve(dir))).id, dir)}`);
  console.log(`${gitDir}, from a folder: ${await measure(running, (await running.addFolder(dir)).id, dir)}`);
}
process.exit();
