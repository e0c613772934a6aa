/** Scores how often a log line's first hit is the call that wrote it. docs/pasting.md has the method. */
import { parseArgs } from 'node:util';
import { groupBy, sum } from '../../../src/core/collections';
import { roleOf } from '../../../src/core/inclusion/role';
import { languageOfPath } from '../../../src/core/languages';
import { indexedIn } from '../../support/engine';
import { openIndexes } from './indexes';
import { logLine, messagesIn } from './log-lines';

const PER_REPO = 100;
const READ = /^(?:javascript|typescript|python|go|rust|java|csharp|ruby)$/;

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clones: { type: 'string', default: '.' },
    cache: { type: 'string', default: '.cache/pasted' },
    misses: { type: 'boolean' },
  },
});
const sets = [];
for (const repo of positionals) {
  const { service, at, git } = await openIndexes(values, repo);
  const repoId = await at(git('rev-parse', 'HEAD'));
  const all = [];
  for (const path of await indexedIn(service, repoId)) {
    const language = languageOfPath(path);
    if (!READ.test(language) || roleOf(path, language) !== 'source') continue;
    for (const one of await messagesIn(language, (await service.readFile(repoId, path)).text))
      all.push({ ...one, path });
  }
  // Where several calls have one message, each of them is right.
  const distinct = [...groupBy(all, ({ template }) => template)];
  const step = Math.max(1, distinct.length / PER_REPO);
  const lines = distinct
    .filter((_, i) => Math.floor(i / step) > Math.floor((i - 1) / step))
    .map(([template, places], n) => ({ line: logLine(template, n), places }));
  sets.push({ repo, lines, search: async (line) => (await service.search(line, { repoId, limit: 1 })).hits[0] });
}

console.log('| Repo | Lines | Right line first | Lines of the next repo with a string named |');
const totals = [];
for (const [i, { repo, lines, search }] of sets.entries()) {
  let right = 0;
  for (const { line, places } of lines) {
    const hit = await search(line);
    if (
      places.some(
        ({ path, startLine, endLine }) => hit?.path === path && hit.startLine <= endLine && startLine <= hit.endLine,
      )
    )
      right++;
    else if (values.misses)
      console.log(
        `${line}\n  ${places[0].path}:${places[0].startLine}, but ${hit?.path}:${hit?.startLine} ${hit?.origin}`,
      );
  }
  const foreign = sets[(i + 1) % sets.length].lines;
  let claimed = 0;
  for (const { line } of foreign) {
    const hit = await search(line);
    if (hit?.origin && ++claimed && values.misses) console.log(`Foreign: ${line}\n  ${hit.text.trim()}`);
  }
  totals.push([lines.length, right, foreign.length, claimed]);
  console.log(`| ${repo} | ${lines.length} | ${right} | ${claimed} of ${foreign.length} |`);
}
const [lines, right, foreign, claimed] = [0, 1, 2, 3].map((k) => sum(totals.map((row) => row[k])));
console.log(`| All | ${lines} | ${((100 * right) / lines).toFixed(1)}% | ${((100 * claimed) / foreign).toFixed(1)}% |`);
process.exit();
