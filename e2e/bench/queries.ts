/** Queries mined from the repo itself, each asked once, so that no cache can flatter the times. */
import { movableCopy, percentile, report } from './session';

export const spread = (all, count) => all.filter((_, i) => i % Math.ceil(all.length / count) === 0);

export function mineQueries(repo) {
  const names = repo.git('grep', '-ohIE', '(function|class|def|func|fn|struct) [A-Za-z_]{6,}', 'HEAD').split('\n');
  const subjects = repo.git('log', '-600', '--no-merges', '--format=%s').split('\n');
  return {
    identifier: spread([...new Set(names.map((line) => line.split(' ')[1]))], 100),
    sentence: spread(
      subjects
        .map((subject) =>
          subject
            .replace(/^\w+(\(.*?\))?!?: |\(#\d+\)/g, '')
            .replace(/[^\w ]+/g, ' ')
            .trim(),
        )
        .filter((subject) => subject.split(/ +/).length >= 4),
      100,
    ),
  };
}

/** As many as of one repo, from all of these. */
export function mineMixedQueries(gitDirs) {
  const mined = gitDirs.map((gitDir) => mineQueries(movableCopy(gitDir)));
  const mixed = (kind) => mined.flatMap((queries) => queries[kind]).filter((_, i) => i % mined.length === 0);
  return { identifier: mixed('identifier'), sentence: mixed('sentence') };
}

export function timeQueries(page, label, queries, options = {}) {
  return timeCalls(
    page,
    label,
    'search',
    queries.map((query) => [query, options]),
  );
}

/** Measured in the page, from the call to its answer. */
export async function timeCalls(page, label, method, calls) {
  const { times, stages } = await page.evaluate(
    async ([method, calls]) => {
      const [times, stages] = [[], {}];
      for (const args of calls) {
        const began = performance.now();
        const { stats } = await window.tidemark[method](...args);
        times.push(performance.now() - began);
        for (const [name, value] of Object.entries({ ...stats?.ms, reads: stats?.reads, files: stats?.filesScanned }))
          if (value) stages[name] = (stages[name] ?? 0) + value / calls.length;
      }
      return { times, stages };
    },
    [method, calls],
  );
  reportTimes(label, times);
  const means = Object.entries(stages).map(([name, mean]) => `${name} ${mean.toFixed(1)}`);
  if (means.length > 0) report('  means', means.join(', '));
}

export function reportTimes(label, times) {
  report(
    `${label}: median / p95`,
    `${percentile(times, 0.5).toFixed(1)} / ${percentile(times, 0.95).toFixed(1)}`,
    'ms',
  );
}
