/** Sets of queries with their right answers, and the metrics. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';

/** `folder` holds a folder for each style of query, with a JSON file for each repo. */
export function readLabels(folder, clones) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith('.json'))
    .sort()
    .map((path) => {
      const labels = JSON.parse(readFileSync(join(folder, path), 'utf8'));
      const style = basename(resolve(folder, path, '..'));
      if (labels.gitDir) return { ...labels, style };
      const flat = labels.github.replace('/', '+');
      const gitDir = [labels.github, join(flat, 'repo'), flat, labels.name]
        .map((name) => resolve(clones, name))
        .find(existsSync);
      if (!gitDir) throw new Error(`Clone ${labels.github} into ${join(clones, labels.github)} first.`);
      return { ...labels, style, gitDir };
    });
}

export const overlaps = (hit, root, { path, start_line = 0, end_line = Number.POSITIVE_INFINITY }) =>
  join(root, hit.path) === path && hit.startLine <= end_line && start_line <= hit.endLine;

export const targetsOf = ({ relevant, secondary = [] }) =>
  [...relevant, ...secondary].map((target) => (typeof target === 'string' ? { path: target } : target));

/** Files are ranked in the order of their first hits, as the app groups them. */
function ndcgByFile(labels, hits, root) {
  const files = [...new Set(hits.map(({ path }) => path))];
  const ranks = targetsOf(labels).map((target) => files.indexOf(hits.find((hit) => overlaps(hit, root, target))?.path));
  const gain = (places) =>
    [...new Set(places)].reduce((total, rank) => total + (rank >= 0 && rank < 10 ? 1 / Math.log2(rank + 2) : 0), 0);
  return gain(ranks) / gain(ranks.map((_, place) => place));
}

/** The share of targets in the first 200 lines of hits. */
function recallByLine(labels, hits, root) {
  let left = 200;
  const read = hits.flatMap(({ path, startLine, endLine }) => {
    const count = Math.min(left, endLine - startLine + 1);
    left -= count;
    return count > 0 ? [{ path, startLine, endLine: startLine + count - 1 }] : [];
  });
  const targets = targetsOf(labels);
  return targets.filter((target) => read.some((hit) => overlaps(hit, root, target))).length / targets.length;
}

export const metricOf = (style) => (/lines$/.test(style) ? recallByLine : ndcgByFile);
