/** Times bug reports on one commit of a repo, each as the first search for its words. */
import { parseArgs } from 'node:util';
import { openIndexes } from './indexes';
import { bugReports } from './report-sets';

const LENGTH = 5000;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clones: { type: 'string', default: '.' },
    cache: { type: 'string', default: '.cache/pasted' },
    instances: { type: 'string' },
    ids: { type: 'string' },
  },
});
const [repo] = positionals;
const reports = bugReports(values.instances, values.ids).filter((report) => report.repo === repo);
const { service, at } = await openIndexes(values, repo);
const repoId = await at(reports.at(-1).commit);
await service.search('warm up', { repoId });

// Few reports are that long, so each is filled up with those that follow it.
const texts = reports.map((_, i) =>
  [...reports.slice(i), ...reports]
    .map(({ text }) => text)
    .join('\n')
    .slice(0, LENGTH),
);
const times = [];
for (const text of texts) {
  const began = performance.now();
  await service.search(text, { repoId, limit: 20 });
  times.push(performance.now() - began);
}
const [first, ...later] = times.map(Math.round);
later.sort((a, b) => a - b);
const share = (part) => later[Math.floor(part * (later.length - 1))];
console.log(`First ${first} ms; then median ${share(0.5)}, 90th percentile ${share(0.9)}, worst ${share(1)}.`);
process.exit();
