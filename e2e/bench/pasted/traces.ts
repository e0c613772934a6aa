/** Scores the frames of real traces, at their own commit and 200 commits later. docs/pasting.md has the method. */
import { execSync, spawnSync } from 'node:child_process';
import { cpSync, readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { parseArgs } from 'node:util';
import { tempFolder } from '../../support/git';
import { openIndexes } from './indexes';

const DISTANCE = 200;
/** A longer hunk says too little about where one of its lines has gone. */
const LONGEST_HUNK = 12;
const PROGRAMS = resolve(import.meta.dirname, 'programs');
/** Each command runs in a checkout. `place` reads a frame's path and line, and shares no code with the search. */
const RUNS = [
  { repo: 'pallets/jinja', command: `python3 ${PROGRAMS}/python.py "$PWD"`, place: /\/app\/(src\/.*)", line (\d+)/ },
  { repo: 'tj/commander.js', command: `node ${PROGRAMS}/node.cjs "$PWD"`, place: /\/app\/(.*\.js):(\d+)/ },
  { repo: 'Shopify/liquid', command: `ruby ${PROGRAMS}/ruby.rb "$PWD"`, place: /\/app\/(.*\.rb):(\d+)/ },
  { repo: 'yuin/goldmark', command: 'go run ./program', place: /\/app\/(?!program\/)(.*\.go):(\d+)/ },
  {
    repo: 'google/gson',
    command:
      'javac -nowarn -d out -cp "$CLASSPATH" $(find gson/src/main/java* -name "*.java" ! -name module-info.java) program/Main.java && java -cp out Main',
    place: /at (com\.google\.[\w.]+?)\.[A-Z][\w$]*\.[\w$<>]+\((\w+\.java):(\d+)/,
    pathOf: ([, pack, file, line]) => [`gson/src/main/java/${pack.replaceAll('.', '/')}/${file}`, line],
  },
];

const { values, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    clones: { type: 'string', default: '.' },
    cache: { type: 'string', default: '.cache/pasted' },
    skip: { type: 'string', default: '0' },
    alone: { type: 'boolean' },
    misses: { type: 'boolean' },
  },
});

/** Follows a line through git's diff. A line that was rewritten gives the lines that replaced its hunk, if they are few. */
function follow(git, from, to, path, line) {
  const renamed = git('diff', '-M', '--name-status', from, to)
    .split('\n')
    .map((row) => row.split('\t'))
    .find(([, old]) => old === path);
  if (renamed?.[0] === 'D') return undefined;
  const now = renamed?.[2] ?? path;
  let shift = 0;
  for (const hunk of git('diff', '-U0', '-w', '--histogram', `${from}:${path}`, `${to}:${now}`).matchAll(
    /^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))?/gm,
  )) {
    const [start, removed, target, added] = [1, 2, 3, 4].map((i) => Number(hunk[i] ?? 1));
    if (line < start + Number(removed === 0)) break;
    if (line < start + removed)
      return added > 0 && added <= LONGEST_HUNK
        ? { path: now, first: target, last: target + added - 1, isRewritten: true }
        : undefined;
    shift += added - removed;
  }
  return { path: now, first: line + shift, last: line + shift };
}

console.log(
  '| Repo | Commits away | Right | Line is gone, marked | Wrong, marked | Wrong, unmarked | Foreign frames placed |',
);
for (const { repo, command, place, pathOf = ([, ...found]) => found } of RUNS) {
  if (positionals.length > 0 && !positionals.includes(repo)) continue;
  const { service, at, git } = await openIndexes(values, repo);
  const [later] = git('rev-list', '--first-parent', `--skip=${values.skip}`, '-1', 'HEAD').split('\n');
  const own = git('rev-list', '--first-parent', later)
    .split('\n')
    .find((commit) => git('rev-list', '--count', '--no-merges', `${commit}..${later}`) >= DISTANCE);
  const exists = (commit, text) =>
    spawnSync('git', ['grep', '-qF', '-e', text, commit], { cwd: git('rev-parse', '--show-toplevel') }).status === 0;
  const checkout = tempFolder('app');
  git('archive', `--output=${checkout}.tar`, own);
  cpSync(PROGRAMS, join(checkout, 'program'), { recursive: true });
  const traces = execSync(`tar -xf ../app.tar && ${command}`, { cwd: checkout, encoding: 'utf8' })
    .split('====\n')
    .slice(0, -1);
  for (const commit of [own, later]) {
    const repoId = await at(commit);
    const [counts, followed, told] = [{ right: 0, gone: 0, marked: 0, silent: 0, foreign: 0 }, new Map(), new Set()];
    for (const trace of traces) {
      const { frames = [] } = await service.search(trace, {
        repoId,
        limit: 1,
        withHistory: !values.alone,
      });
      counts.foreign += frames.filter(({ text, path }) => path && !place.test(text)).length;
      for (const row of trace.split('\n').filter((row) => place.test(row))) {
        const [path, line] = pathOf(place.exec(row));
        const key = `${path}:${line}`;
        if (!followed.has(key)) followed.set(key, follow(git, own, commit, path, Number(line)));
        const [truth, frame] = [followed.get(key), frames.find(({ text }) => text.includes(row.trim()))];
        // Git does not follow code that has moved, so a line with the same text counts too.
        const text = readFileSync(join(checkout, path), 'utf8').split('\n')[line - 1].trim();
        const isSameText = (!truth || truth.isRewritten) && frame?.code?.trim() === text;
        const isRight =
          isSameText || (truth && frame?.path === truth.path && truth.first <= frame.line && frame.line <= truth.last);
        const isMarked = frame && (frame.certainty === 'unsure' || !frame.path);
        const isGone = !truth && !isRight && !exists(commit, text);
        counts[isRight ? 'right' : !isMarked ? 'silent' : isGone ? 'gone' : 'marked']++;
        if (
          values.misses &&
          (!isRight || (isMarked && commit === own)) &&
          told.size < told.add(key + frame?.certainty).size
        )
          console.log(
            `${row.trim().slice(-110)}\n  was ${text}\n  truth ${JSON.stringify(truth)}, got ${frame?.path}:${frame?.line} ${frame?.certainty} ${frame?.code?.trim()}`,
          );
      }
    }
    console.log(`| ${[repo, commit === own ? 0 : DISTANCE, ...Object.values(counts)].join(' | ')} |`);
  }
}
process.exit();
