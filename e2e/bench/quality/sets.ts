/** Sets of queries with their right answers, and the metric. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { roleOf } from '../../../src/core/inclusion/role';
import { languageOfPath } from '../../../src/core/languages';
import { runGit } from '../../support/git';

/** `folder` holds a folder for each style of query, with a JSON file for each repo. */
export function readLabels(folder, clones) {
  return readdirSync(folder, { recursive: true })
    .filter((path) => path.endsWith('.json'))
    .sort()
    .map((path) => {
      const labels = JSON.parse(readFileSync(join(folder, path), 'utf8'));
      const flat = labels.github.replace('/', '+');
      const gitDir = [labels.github, join(flat, 'repo'), flat, labels.name]
        .map((name) => resolve(clones, name))
        .find(existsSync);
      if (!gitDir) throw new Error(`Clone ${labels.github} into ${join(clones, labels.github)} first.`);
      return { ...labels, style: basename(resolve(folder, path, '..')), gitDir };
    });
}

const CHORE =
  /^(chore|docs?|test|ci|build|style|release|bump|merge|revert)\b|typo|lint|format|cleanup|clean up|refactor|warning|spelling/i;

/** Commit subjects of 4 to 20 words, against the 1 to 3 source files that each changed and that are still there. */
export function mineCommits(gitDir, wanted = 50) {
  const git = (...args) => runGit(gitDir, args);
  const present = new Set(git('ls-tree', '-r', '--name-only', 'HEAD').split('\n'));
  const queries = git('log', '-3000', '--no-merges', '--no-renames', '--name-only', '--format=%x00%s')
    .split('\0')
    .flatMap((entry) => {
      const [subject, ...paths] = entry.split('\n').filter(Boolean);
      if (!subject || CHORE.test(subject)) return [];
      const query = subject
        .replace(/^[\w-]+(\(.*?\))?!?: |\(?#\d+\)?/g, '')
        .replace(/[`"]/g, '')
        .trim();
      const relevant = paths.filter((path) => roleOf(path, languageOfPath(path)) === 'source');
      const words = query.split(/\s+/).length;
      const fits =
        words >= 4 &&
        words <= 20 &&
        relevant.length >= 1 &&
        relevant.length <= 3 &&
        relevant.every((path) => present.has(path));
      return fits ? [{ query, relevant }] : [];
    });
  const name = basename(resolve(gitDir).replace(/\/(repo|\.git)$/, ''));
  return {
    name,
    style: 'mined-commits',
    gitDir,
    revision: git('rev-parse', 'HEAD'),
    root: '',
    queries: queries.slice(0, wanted),
  };
}

/** For each target, the rank from 0 of the first hit on it, or -1. */
export function targetRanks({ relevant, secondary = [] }, hits, root) {
  return [...relevant, ...secondary].map((target) => {
    const { path = target, start_line = 0, end_line = Number.POSITIVE_INFINITY } = target;
    return hits.findIndex(
      (hit) => join(root, hit.path) === path && hit.startLine <= end_line && start_line <= hit.endLine,
    );
  });
}

export function ndcgAt10(ranks) {
  const gain = (places) =>
    [...new Set(places)].reduce((total, rank) => total + (rank >= 0 && rank < 10 ? 1 / Math.log2(rank + 2) : 0), 0);
  return gain(ranks) / gain(ranks.map((_, place) => place));
}
