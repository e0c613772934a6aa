/** A team's server beside a very slow regex, and then under a stream of pushes and searches. docs/team.md has the results. */

import { parseArgs } from 'node:util';
import { sleep } from '../../../src/core/async';
import { runGit } from '../../support/git';
import { megabytesOf } from '../../support/proc';
import { gitHost } from '../../support/servers';
import { startTeam } from '../../support/team';
import { appendTo, joinRepos } from '../joined';
import { mineMixedQueries, reportTimes } from '../queries';
import { percentile, report, seconds } from '../session';

const SLOW_REGEX = String.raw`/[\s\S]{1,900}\d\W{7}\d{9}/`;
const REPORT_EVERY_MINUTES = 10;

const { values, positionals: gitDirs } = parseArgs({
  allowPositionals: true,
  options: { minutes: { type: 'string', default: '60' } },
});
if (gitDirs.length === 0) {
  console.error('Usage: npm run bench:team-load -- <git dir>... [--minutes <N>]');
  process.exit(2);
}

const [host, { identifier, sentence }] = [await gitHost(), mineMixedQueries(gitDirs)];
const sources = gitDirs.map((gitDir) => joinRepos([gitDir], 1));
const repos = sources.map((source, i) => ({ url: host.serve(source, `load/repo${i}`) }));
const team = await startTeam({ repos, checkEverySeconds: 5 });
const isReady = ({ index }) => index?.cardsPending === 0;
while ((await team.call('repos')).filter(isReady).length < repos.length) await sleep(2000);

let asked = 0;
function timeNext() {
  const at = asked++;
  const query = [
    sentence[at % sentence.length],
    identifier[at % identifier.length],
    `"${identifier[at % identifier.length]}"`,
  ][at % 3];
  return seconds(() => team.call('search', query, { limit: 10 })).then((took) => 1000 * took);
}
await timeNext();

const [slow, others] = [{ took: undefined }, []];
void seconds(() => team.call('search', SLOW_REGEX)).then((took) => (slow.took = took));
while (slow.took === undefined) others.push(await sleep(100).then(timeNext));
report('the slow regex', slow.took, 's');
reportTimes('other searches meanwhile', others);

const paths = sources.map(({ dir }) =>
  runGit(dir, ['ls-tree', '-r', '--name-only', 'HEAD'])
    .split('\n')
    .filter((path) => /\.(ts|js|py|go|rs|c|java)$/.test(path)),
);
for (let [minute, push] = [0, 0]; minute < Number(values.minutes); ) {
  const [readings, until] = [[], Date.now() + REPORT_EVERY_MINUTES * 60_000];
  for (; Date.now() < until; push++) {
    const nth = push % sources.length;
    appendTo(sources[nth].dir, paths[nth][(push * 7919) % paths[nth].length], `push${push}();`);
    // Several at once, so that every searcher takes part.
    await Promise.all([sleep(5000), ...Array.from({ length: 5 }, timeNext)]);
    readings.push(megabytesOf(team.process.pid));
  }
  minute += REPORT_EVERY_MINUTES;
  report(`the server’s memory, median up to minute ${minute} and push ${push}`, percentile(readings, 0.5), 'MB');
}
process.exit();
