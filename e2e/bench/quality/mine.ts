/** Makes sets of queries from the history of git repos, and writes them as a folder of labels. */
import { mkdirSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { groupBy, remembered } from '../../../src/core/collections';
import { roleOf } from '../../../src/core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../../src/core/languages';
import { runGit } from '../../support/git';

const WANTED = { commits: 50, lines: 120 };
const COMMITS_READ = 2500;
const CHORE =
  /^(chore|docs?|test|ci|build|style|release|bump|merge|revert)\b|typo|lint|format|cleanup|clean up|refactor|warning|spelling/i;
const NOT_CODE = /^\s*($|\/\/|#|\/?\*|--)/;

/** Those that are no chores, with the source files that each changed, if all of them are still there. */
function commitsOf(git) {
  const present = new Set(git('ls-tree', '-r', '--name-only', 'HEAD').split('\n'));
  const isSource = (path) =>
    LANGUAGES[languageOfPath(path)].kind === 'code' && roleOf(path, languageOfPath(path)) === 'source';
  return git('log', `-${COMMITS_READ}`, '--no-merges', '--no-renames', '--name-only', '--format=%x00%H %s')
    .split('\0')
    .flatMap((entry) => {
      const [head = '', ...changed] = entry.split('\n').filter(Boolean);
      const [commit, subject, paths] = [head.slice(0, 40), head.slice(41), changed.filter(isSource)];
      const query = subject
        .replace(/^[\w-]+(\(.*?\))?!?: |\(?#\d+\)?/g, '')
        .replace(/[`"():/]/g, ' ')
        .replace(/(^|\s)-+/g, ' ')
        .replace(/\s+/g, ' ')
        .trim();
      const fits = !CHORE.test(subject) && paths.length > 0 && paths.every((path) => present.has(path));
      return fits ? [{ commit, query, paths, words: query.split(' ').length }] : [];
    });
}

/** Subjects of 4 to 20 words, against the 1 to 3 source files that each changed. */
function byFile(commits) {
  const fit = commits.filter(({ words, paths }) => words >= 4 && words <= 20 && paths.length <= 3);
  return fit.slice(0, WANTED.commits).map(({ query, paths }) => ({ query, relevant: paths }));
}

/** Subjects of 5 to 20 words, against the 1 or 2 short ranges of code that `git blame` still gives each commit. */
function byLine(commits, git) {
  const blames = new Map();
  const blameOf = (path) =>
    remembered(blames, path, () => {
      const lines = [...git('blame', '-l', '-s', 'HEAD', '--', path).matchAll(/^(\S+) (?:\S+ +)?? *(\d+)\) (.*)/gm)];
      return groupBy(
        lines.filter(([, , , text]) => !NOT_CODE.test(text)),
        ([, commit]) => commit,
      );
    });
  const queries = [];
  for (const { commit, query, paths, words } of commits) {
    if (words < 5 || words > 20 || paths.length > 2 || queries.length === WANTED.lines) continue;
    const relevant = [];
    for (const path of paths)
      for (const line of (blameOf(path).get(commit) ?? []).map(([, , number]) => Number(number))) {
        const last = relevant.at(-1);
        if (last?.path === path && line - last.end_line <= 12) last.end_line = line;
        else relevant.push({ path, start_line: line, end_line: line });
      }
    const isShort = relevant.every(({ start_line, end_line }) => end_line - start_line < 49);
    if (relevant.length > 0 && relevant.length <= 2 && isShort) queries.push({ query, relevant });
  }
  return queries;
}

const [out, ...gitDirs] = process.argv.slice(2);
if (gitDirs.length === 0) {
  console.error('Usage: npm run bench:mine -- <folder to write> <git dir>...');
  process.exit(2);
}
for (const gitDir of gitDirs.map((dir) => resolve(dir))) {
  const git = (...args) => runGit(gitDir, args);
  const name = basename(gitDir.replace(/\/(repo|\.git)$/, ''));
  const commits = commitsOf(git);
  for (const [style, queries] of Object.entries({
    'mined-commits': byFile(commits),
    'mined-lines': byLine(commits, git),
  })) {
    mkdirSync(join(out, style), { recursive: true });
    const set = { name, gitDir, revision: git('rev-parse', 'HEAD'), root: '', queries };
    writeFileSync(join(out, style, `${name}.json`), JSON.stringify(set, null, 1));
    console.log(`${name}: ${queries.length} ${style}`);
  }
}
