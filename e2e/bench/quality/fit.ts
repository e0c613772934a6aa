/** Fits the signals' weights to sets of queries, and prints them. docs/ranking.md has the method. */
import { parseArgs } from 'node:util';
import { loadNodeTransformer } from '../../../src/adapters/node/transformer';
import { groupBy, sum } from '../../../src/core/collections';
import { ALL_SIGNALS, ORDER_SIGNALS } from '../../../src/core/rank/signals';
import { assets } from '../../support/engine';
import { cachedModel, engineFor } from './indexing';
import { overlaps, readLabels, targetsOf } from './sets';

/** No mined target is a test, a doc or a name alone, so the sets cannot speak for these. */
const FIXED = new Set([
  'test',
  'inline-test',
  'qualifier',
  'example',
  'generated',
  'doc',
  'config',
  'asked-for',
  'definition',
  'use',
]);
/** The styles that are fitted on. Any other is only reported. */
const SHARES = { 'mined-lines': 0.45, 'mined-commits': 0.25, topics: 0.12, 'plain-words': 0.18 };
const PULL = 0.0015;
const POOL = 130;
const NAMES = ALL_SIGNALS.map(({ name }) => name);
const OWN = NAMES.length - ORDER_SIGNALS.length;

/** Each query's best hits, with the value of each signal, and a bit for each target that a hit is on. */
async function candidatesOf(set, searcher) {
  const queries = [];
  for (const labels of set.queries) {
    const { hits } = await searcher.search(labels.query, { limit: POOL, weak: true, explain: true });
    const targets = targetsOf(labels);
    const values = NAMES.slice(0, OWN).map(() => new Float32Array(hits.length));
    for (const [row, { why }] of hits.entries())
      for (const { signal, points } of why) {
        const k = NAMES.indexOf(signal);
        if (k < OWN) values[k][row] = points / ALL_SIGNALS[k].weight;
      }
    queries.push({
      style: set.style,
      repo: set.name,
      values,
      targets: targets.length,
      files: hits.map(({ path }) => hits.findIndex((other) => other.path === path)),
      lines: hits.map(({ startLine, endLine }) => endLine - startLine + 1),
      found: hits.map((hit) => sum(targets.map((target, i) => (overlaps(hit, set.root, target) ? 1 << i : 0)))),
    });
  }
  return queries;
}

/** The rows as the engine orders them, with their scores. */
function ordered({ values, files }, weights) {
  const scores = new Float32Array(files.length);
  for (const [k, column] of values.entries())
    for (let row = 0; row < column.length; row++) scores[row] += weights[k] * column[row];
  const rows = files.map((_, row) => row).sort((a, b) => scores[b] - scores[a]);
  const counts = new Uint8Array(rows.length);
  const best = new Float32Array(rows.length);
  for (const row of rows) {
    if (counts[files[row]] === 0) best[files[row]] = scores[row];
    const above = {
      behind: best[files[row]] - scores[row],
      earlier: counts[files[row]]++,
    };
    for (let i = 0; i < ORDER_SIGNALS.length; i++)
      scores[row] += weights[OWN + i] * ORDER_SIGNALS[i].value(undefined, above);
  }
  return { rows: rows.sort((a, b) => scores[b] - scores[a]).slice(0, 50), scores };
}

/** The metrics of `sets.ts`. A soft one counts a target for more the earlier it comes, so that small steps show. */
function scoreOf({ style, targets, files, lines, found }, rows, isSoft) {
  const [isByLine, ranked] = [style.endsWith('lines'), []];
  let [met, read, gain] = [0, 0, 0];
  for (const row of rows) {
    if (!ranked.includes(files[row])) ranked.push(files[row]);
    const rank = ranked.indexOf(files[row]);
    for (let fresh = found[row] & ~met; fresh; fresh &= fresh - 1) {
      if (!isByLine) gain += rank < 10 ? 1 / Math.log2(rank + 2) : 0;
      else gain += isSoft ? 1 / (1 + (read / 150) ** 2) : Number(read + lines[row] / 2 < 200);
    }
    [met, read] = [met | found[row], read + lines[row]];
  }
  return Math.min(1, gain / sum(Array.from({ length: targets }, (_, i) => (isByLine ? 1 : 1 / Math.log2(i + 2)))));
}

/** Coordinate ascent on the styles' scores, weighed by `SHARES`. A step must earn more than `PULL` charges for leaving `start`. */
function fittedWeights(queries, start) {
  const counts = groupBy(queries, ({ style }) => style);
  const worthOf = (weights) =>
    sum(
      queries.map(
        (query) =>
          (SHARES[query.style] * scoreOf(query, ordered(query, weights).rows, true)) / counts.get(query.style).length,
      ),
    ) -
    PULL * sum(weights.map((weight, k) => (weight - start[k]) ** 2));
  let [weights, best] = [start, worthOf(start)];
  for (const step of [0.8, 0.4, 0.2])
    for (const k of NAMES.flatMap((name, k) => (FIXED.has(name) ? [] : k)))
      for (const change of [step, -step]) {
        const before = best;
        for (let worth; (worth = worthOf(weights.with(k, weights[k] + change))) > best; best = worth)
          weights = weights.with(k, weights[k] + change);
        if (best > before) break;
      }
  return weights;
}

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: { clones: { type: 'string', default: '.' } },
});
const model = cachedModel(await loadNodeTransformer(assets), '.cache/card-vectors');
const all = [];
for (const set of positionals.flatMap((folder) => readLabels(folder, values.clones)))
  all.push(...(await candidatesOf(set, (await engineFor(set, model)).searcher)));
const byStyle = groupBy(all, ({ style }) => style);
const scoresOf = (weights) =>
  [...byStyle.values()].map(
    (own) => sum(own.map((query) => scoreOf(query, ordered(query, weights).rows))) / own.length,
  );
const row = (...cells) => console.log(`| ${cells.join(' | ')} |`);

const start = ALL_SIGNALS.map(({ weight }) => weight);
const [now, fitted] = [
  scoresOf(start),
  fittedWeights(
    all.filter(({ style }) => style in SHARES),
    start,
  ),
];
row('Signal', 'Weight', 'Fitted', ...byStyle.keys());
row('all, as they are', '', '', ...now.map((score) => score.toFixed(3)));
row('all, as fitted', '', '', ...scoresOf(fitted).map((score) => score.toFixed(3)));
for (const [k, name] of NAMES.entries())
  row(
    `without \`${name}\``,
    start[k],
    fitted[k].toFixed(1),
    ...scoresOf(start.with(k, 0)).map((score, i) => (score - now[i]).toFixed(3)),
  );
process.exit();
