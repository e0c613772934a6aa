/** Compares the graph's references with those of the repo's main language's own tools. A use is a name on a line. */
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { groupBy } from '../../../src/core/collections';
import { runGit } from '../../support/git';
import { report } from '../session';
import { ORACLES } from './oracles';

const NAMES_SAMPLED = 200;

export const percent = (part, whole) => `${((100 * part) / whole).toFixed(1)}% of ${whole.toLocaleString('en')}`;
export const sample = (items, count) => items.filter((_, i) => i % Math.ceil(items.length / count) === 0);
const keyOf = ({ path, line, name }) => `${path}:${line} ${name}`;

/** Some tools take minutes, and a commit's answer does not change. */
function remembering(folder, oracle, paths) {
  const file = join(tmpdir(), `tidemark-oracle-${runGit(folder, ['rev-parse', 'HEAD']).trim()}.json`);
  if (!existsSync(file)) writeFileSync(file, JSON.stringify(oracle.uses(folder, paths)));
  return JSON.parse(readFileSync(file, 'utf8'));
}

export async function againstTools({ name, folder, paths, graph, searcher, id }) {
  const [oracle] = ORACLES.toSorted((a, b) => paths.filter(b.takes).length - paths.filter(a.takes).length);
  if (paths.filter(oracle.takes).length < 20) return;
  const truths = groupBy(remembering(folder, oracle, paths.filter(oracle.takes)), keyOf);
  const ours = groupBy(graph.references, keyOf);
  const targetOf = ({ to }) => `${graph.symbols[to].path}:${graph.symbols[to].line}`;
  const isRight = (edge) =>
    truths.get(keyOf(edge)).some(({ targets, others = [] }) => [...targets, ...others].includes(targetOf(edge)));

  const uses = [...truths].filter(([, same]) => same.some(({ targets }) => targets.length > 0)).map(([key]) => key);
  const missed = uses.filter((key) => !ours.get(key)?.some(isRight));
  const certain = uses.filter((key) => ours.get(key)?.some((edge) => edge.resolved && isRight(edge)));
  const judged = [
    ...groupBy(
      graph.references.filter((edge) => truths.has(keyOf(edge))),
      (edge) => `${keyOf(edge)} ${edge.column} ${edge.resolved}`,
    ).values(),
  ];
  const [resolved, likely] = [true, false].map((wanted) => judged.filter(([edge]) => edge.resolved === wanted));
  const wrong = resolved.filter((edges) => !edges.some(isRight));
  report(`${name}: uses linked, against ${oracle.tool}`, percent(uses.length - missed.length, uses.length));
  report('  of which as certain', percent(certain.length, uses.length));
  report('  certain edges that are right', percent(resolved.length - wrong.length, resolved.length));
  report('  likely edges that are right', percent(likely.filter((edges) => edges.some(isRight)).length, likely.length));

  const byName = groupBy(uses, (key) => truths.get(key)[0].name);
  const counts = { uses: 0, shown: 0, denied: 0, times: [] };
  for (const [word, keys] of sample([...byName], NAMES_SAMPLED)) {
    const started = performance.now();
    const { definitions, references, unlinked } = await searcher.symbol(id, word);
    counts.times.push(performance.now() - started);
    const shown = new Map(
      [...definitions, ...references, ...unlinked].map((one) => [`${one.path}:${one.line} ${word}`, one]),
    );
    counts.uses += keys.length;
    counts.shown += keys.filter((key) => shown.has(key)).length;
    counts.denied += keys.filter((key) => shown.get(key)?.why === 'other-symbol').length;
  }
  report(`  uses shown in some group, of ${counts.times.length} names`, percent(counts.shown, counts.uses));
  report('  uses said to be of another symbol', percent(counts.denied, counts.uses));

  const show = (label, key) => {
    const [{ path, line, targets }] = truths.get(key);
    const found = (ours.get(key) ?? []).map((edge) => targetOf(edge).split('/').at(-1) + (edge.resolved ? '' : '?'));
    const text = readFileSync(join(folder, path), 'utf8').split('\n')[line - 1].trim().slice(0, 90);
    console.log(
      `${label} ${key.split('/').at(-1)} → ${targets[0]?.split('/').at(-1)}, found ${found.slice(0, 3)} | ${text}`,
    );
  };
  const count = Number(process.env.SHOW_MISSES ?? 0);
  for (const key of count ? sample(missed, count) : []) show('missed', key);
  for (const [edge] of count ? sample(wrong, count / 2) : []) show('wrong', keyOf(edge));
}
