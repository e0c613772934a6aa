/** Fits the weights of a sum so that a report's edited functions and files get a high share of the softmax. */
import { groupBy } from '../../../src/core/collections';
import { fileSupport } from '../../../src/core/rank/report-signals';

/** No target is a test, a doc or a config file, and no text a trace alone, so the sets cannot speak for these. */
const FIXED = new Set(['test', 'example', 'generated', 'doc', 'config', 'only-trace']);
const PINNED = 50;
const STEPS = 60;
const RATE = 0.15;
const PULL = 0.01;

const prepared = new WeakMap();

/** A hit that a message has put first has no signals, and stays first. */
function prepare(report, signals) {
  if (prepared.has(report)) return prepared.get(report);
  const places = new Map(signals.map(({ name }, k) => [name, k]));
  const isPinned = ({ why }) => why.some(({ points }) => points > PINNED);
  const ranked = report.hits.filter((hit) => !isPinned(hit));
  const values = ranked.map(({ why }) => {
    const row = new Float64Array(signals.length);
    for (const { signal, points } of why)
      if (places.has(signal)) row[places.get(signal)] = points / signals[places.get(signal)].weight;
    return row;
  });
  const rowsWith = (test) => ranked.flatMap((hit, row) => (test(hit) ? row : []));
  const { files, functions } = report.targets;
  const groups = [
    ...functions.map((key) => ({ share: 1 / functions.length, rows: rowsWith(({ keys }) => keys.includes(key)) })),
    ...files.map((file) => ({ share: 1 / files.length, rows: rowsWith(({ path }) => path === file) })),
  ].filter(({ rows }) => rows.length > 0);
  return prepared.set(report, { pinned: report.hits.filter(isPinned), ranked, values, groups }).get(report);
}

function scoresOf(values, weights) {
  return values.map((row) => {
    let score = 0;
    for (let k = 0; k < row.length; k++) score += row[k] * weights[k];
    return score;
  });
}

/** Adam on the log loss, with a pull towards zero. */
export function fitWeights(reports, signals) {
  const all = reports.map((report) => prepare(report, signals));
  const weights = signals.map(({ name, weight }) => (FIXED.has(name) ? weight : 0));
  const [mean, square] = [0, 1].map(() => new Float64Array(weights.length));
  for (let step = 1; step <= STEPS; step++) {
    const gradient = weights.map((weight) => PULL * weight);
    for (const { values, groups } of all) {
      const odds = scoresOf(values, weights).map(Math.exp);
      const total = odds.reduce((a, b) => a + b, 0);
      const pulls = new Float64Array(odds.length);
      for (const { share, rows } of groups) {
        const own = rows.reduce((sum, row) => sum + odds[row], 0);
        for (let row = 0; row < odds.length; row++) pulls[row] += (share * odds[row]) / total;
        for (const row of rows) pulls[row] -= (share * odds[row]) / own;
      }
      for (let row = 0; row < odds.length; row++)
        for (let k = 0; k < weights.length; k++) gradient[k] += (pulls[row] * values[row][k]) / all.length;
    }
    for (const [k, { name }] of signals.entries()) {
      mean[k] = 0.9 * mean[k] + 0.1 * gradient[k];
      square[k] = 0.99 * square[k] + 0.01 * gradient[k] ** 2;
      if (!FIXED.has(name))
        weights[k] -= (RATE * mean[k]) / (1 - 0.9 ** step) / (Math.sqrt(square[k] / (1 - 0.99 ** step)) + 1e-8);
    }
  }
  return weights;
}

/** Orders each report's hits by weights that were fitted on the other repos. */
export function crossValidated(reports, signals) {
  const orders = new Map();
  for (const [repo, own] of groupBy(reports, ({ repo }) => repo)) {
    const weights = fitWeights(
      reports.filter((report) => report.repo !== repo),
      signals,
    );
    for (const report of own) {
      const { pinned, ranked, values } = prepare(report, signals);
      const own = scoresOf(values, weights);
      const support = fileSupport(
        own,
        ranked.map(({ path }) => path),
      );
      const scores = own.map((score, row) => score + support[row]);
      orders.set(report, [
        ...pinned,
        ...[...ranked.keys()].sort((a, b) => scores[b] - scores[a]).map((row) => ranked[row]),
      ]);
    }
  }
  return orders;
}
