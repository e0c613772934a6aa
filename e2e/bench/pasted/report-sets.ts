/** Bug reports and long commit messages, each with the commit before its fix and the patch that fixed it. */
import { readFileSync } from 'node:fs';
import { roleOf } from '../../../src/core/inclusion/role';
import { LANGUAGES, languageOfPath } from '../../../src/core/languages';
import { runGit } from '../../support/git';
import { cloneOf } from './indexes';

const COMMITS = { read: 3000, wanted: 40, leastBody: 200, mostFiles: 2 };
const CHORE =
  /^(chore|docs?|test|ci|build|style|release|bump|merge|revert|all)\b|typo|lint|format|clean ?up|refactor|warning|spelling/i;
const TRAILER = /^[A-Z][\w-]+: .*$/gm;

/** `instances` is a JSON list in SWE-bench's format, and `ids` a file that names one instance on each line. */
export function bugReports(instances, ids) {
  const wanted = new Set(readFileSync(ids, 'utf8').split(/\s+/));
  return JSON.parse(readFileSync(instances, 'utf8'))
    .filter(({ instance_id }) => wanted.has(instance_id))
    .map(({ instance_id: id, repo, base_commit: commit, problem_statement: text, golden_patch: patch }) => ({
      set: 'bug reports',
      ...{ id, repo, commit, text, patch },
    }));
}

/** The newest commits with a long body that edit one or two source files, and add or remove none. */
export function commitMessages(clones, repo) {
  const git = (...args) => runGit(cloneOf(clones, repo), args);
  const isSource = (path) =>
    LANGUAGES[languageOfPath(path)].kind === 'code' && roleOf(path, languageOfPath(path)) === 'source';
  return git(
    'log',
    `-${COMMITS.read}`,
    '--no-merges',
    '--no-renames',
    '--name-status',
    '--format=%x00%H%x01%P%x01%B%x01',
  )
    .split('\0')
    .slice(1)
    .map((entry) => {
      const [id, commit, message, changes] = entry.split('\x01');
      const [subject, ...body] = message.split('\n');
      const files = changes.split('\n').map((row) => row.split('\t'));
      const sources = files.filter(([, path]) => path && isSource(path));
      return { id, commit, subject, body: body.join('\n').replace(TRAILER, '').trim(), sources };
    })
    .filter(({ subject, body }) => !CHORE.test(subject) && body.length >= COMMITS.leastBody)
    .filter(({ sources }) => sources.length > 0 && sources.length <= COMMITS.mostFiles)
    .filter(({ sources }) => sources.every(([change]) => change === 'M'))
    .slice(0, COMMITS.wanted)
    .map(({ id, commit, subject, body, sources }) => ({
      set: repo,
      ...{ id, repo, commit },
      // A prefix such as `http2: ` names the folder, which a report would not.
      text: `${subject.replace(/^[\w/, -]+(\(.*?\))?!?: /, '')}\n\n${body}`,
      patch: git('diff', commit, id, '--', ...sources.map(([, path]) => path)),
    }));
}

/** Maps each edited file to its changed lines, numbered as before the patch. An insertion counts as the line above it. */
export function changedLines(patch) {
  const files = new Map();
  let [lines, line] = [[], 0];
  for (const row of patch.split('\n')) {
    const [, path] = /^--- a\/(.*)/.exec(row) ?? [];
    const [, start] = /^@@ -(\d+)/.exec(row) ?? [];
    if (row.startsWith('diff ')) lines = [];
    else if (path) files.set(path, lines);
    else if (start) line = Number(start) - 1;
    else if (row[0] === '-' && !row.startsWith('--- ')) lines.push(++line);
    else if (row[0] === '+' && !row.startsWith('+++ ')) lines.push(line);
    else line++;
  }
  return files;
}
