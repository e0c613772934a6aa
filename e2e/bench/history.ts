/** What a history costs in the browser, from a URL and from a folder: its first use, and later ones. */
import { execFileSync } from 'node:child_process';
import { drive, dropAndIndex } from '../support/fixtures';
import { runGit, tempFolder } from '../support/git';
import { percentile, report, seconds } from './session';

const LATER_FILES = 12;
const QUERIES = 30;

export async function benchHistory(session, source) {
  const { host, timed } = session;
  const app = () => drive(session.page);
  await app().setPreferences({ cardsPaused: true });
  const { id } = await app().index(host.serve(source));
  await session.quiet();
  const changes = source.git('log', '--format=', '--name-only', '-3000').split('\n');
  const indexed = (await app().files(id)).filter(
    ({ status, path }) => status === 'indexed' && /\.(?!json|md)\w+$/.test(path),
  );
  const counts = Object.fromEntries(
    indexed.map(({ path }) => [path, changes.filter((changed) => changed === path).length]),
  );
  const [busiest, ...others] = Object.keys(counts).sort((a, b) => counts[b] - counts[a]);
  const medianAndWorst = (times, unit) =>
    `${percentile(times, 0.5).toFixed(0)} / ${Math.max(...times).toFixed(0)} ${unit}`;

  const [bytes, requests] = [host.bytesSent, host.requests.length];
  report(`first blame, of ${busiest}`, await seconds(() => app().blame(id, busiest)), 's');
  const clone = execFileSync('git', ['pack-objects', '-q', '--revs', '--stdout', '--delta-base-offset'], {
    cwd: source.dir,
    input: 'HEAD\n',
    maxBuffer: 2 ** 31,
  });
  report('  its download', (host.bytesSent - bytes) / 2 ** 20, `MB in ${host.requests.length - requests} requests`);
  report('  a full clone', clone.length / 2 ** 20, 'MB');
  report('the same again', await timed('blame', id, busiest), 'ms');
  const later = [];
  for (const path of [
    ...others.slice(0, LATER_FILES / 2),
    ...others.filter((_, i) => i % 300 === 299).slice(0, LATER_FILES / 2),
  ])
    later.push(await timed('blame', id, path));
  report('a blame of another file: median / worst', medianAndWorst(later, 'ms'));

  const subjects = source
    .git('log', '--format=%s', '-3000')
    .split('\n')
    .filter((_, i) => i % (3000 / QUERIES) === 0);
  const queries = subjects.map(
    (subject) =>
      `type:commit ${
        subject
          .match(/[a-z]{4,}/g)
          ?.slice(-3)
          .join(' ') ?? 'fix'
      }`,
  );
  report('first commit search', await timed('search', queries[0]), 'ms');
  const searches = async (filter) => {
    const times = [];
    for (const query of queries) times.push(await timed('search', `${query} ${filter}`));
    return medianAndWorst(times, 'ms');
  };
  report('commit search: median / worst', await searches(''));
  report('  with author: and after:', await searches('author:a after:2022'));
  report('  with path:', await searches(`path:${others[20]}`));
  report('first type:diff', await timed('search', 'type:diff "sourcemap"'), 'ms');
  report('another', await timed('search', 'type:diff "normalizePath("'), 'ms');
  report('a comparison over 100 commits', await timed('compare', id, { against: 'ref:HEAD~100' }), 'ms');
  report('  its symbols and affected code', await timed('changes', id, { against: 'ref:HEAD~100' }), 'ms');
  report('peak memory of the renderer', await session.peakMb(), 'MB');
  await session.restart();
  report('the first blame after a restart', await timed('blame', id, busiest), 'ms');

  const dir = tempFolder();
  runGit(dir, ['clone', '-q', '--no-local', source.dir, '.']);
  const folder = await dropAndIndex(session.page, dir);
  await session.quiet();
  report('from a folder: the first blame', await timed('blame', folder.id, busiest), 'ms');
  report('  another', await timed('blame', folder.id, others[0]), 'ms');
}
