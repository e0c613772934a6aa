/** Queries mined from the repo itself, each asked once, so that no cache can flatter the times. */
import { percentile, report } from './session';

const spread = (all, count) => all.filter((_, i) => i % Math.ceil(all.length / count) === 0);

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

/** Measured in the page, from the call to its answer. */
export async function timeQueries(page, label, queries, options = {}) {
  const times = await page.evaluate(
    async ([queries, options]) => {
      const times = [];
      for (const query of queries) {
        const began = performance.now();
        await window.tidemark.search(query, options);
        times.push(performance.now() - began);
      }
      return times;
    },
    [queries, options],
  );
  reportTimes(label, times);
}

export function reportTimes(label, times) {
  report(
    `${label}: median / p95`,
    `${percentile(times, 0.5).toFixed(1)} / ${percentile(times, 0.95).toFixed(1)}`,
    'ms',
  );
}
