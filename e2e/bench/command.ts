/** The command against git grep, on one checkout. Each time is that of a whole process. */
import { execFileSync, spawnSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { COMMAND, commandLine } from '../support/command';
import { runGit, tempFolder, writeFiles } from '../support/git';
import { percentile, report } from './session';

const RUNS = 15;
const COLD_RUNS = 5;
/** Until then a file's time proves nothing, and it is read at every scan. */
const SETTLE_MS = 2500;

export async function benchCommand(source) {
  const cwd = tempFolder('checkout');
  runGit(cwd, ['clone', '-q', '--shared', source.dir, '.']);
  const { env, owners, json } = commandLine({}, { cwd });
  const timed = (file, args, more = {}) => {
    const began = performance.now();
    const { status, stderr } = spawnSync(file, args, { cwd, env: { ...env, ...more }, maxBuffer: 2 ** 28 });
    if (status > 1) throw new Error(String(stderr));
    return performance.now() - began;
  };
  const tidemark = (...args) => timed(process.execPath, [COMMAND, ...args]);
  const median = (runs, run) =>
    percentile(
      Array.from({ length: runs }, (_, i) => run(i)),
      0.5,
    );
  await sleep(SETTLE_MS);

  report('a first index, without cards', tidemark('index', '--no-cards') / 1000, 's');
  const phrase = '"import.meta.hot"';
  report(
    'a warm phrase, while cards are made',
    median(RUNS, () => tidemark('search', phrase)),
    'ms',
  );
  report('  until the cards are made', tidemark('index') / 1000, 's');
  report(
    'git grep -in',
    median(RUNS, () => timed('git', ['grep', '-inF', JSON.parse(phrase)])),
    'ms',
  );
  report(
    'git grep -n',
    median(RUNS, () => timed('git', ['grep', '-nF', JSON.parse(phrase)])),
    'ms',
  );
  report(
    'node alone',
    median(RUNS, () => timed(process.execPath, ['-e', ''])),
    'ms',
  );
  for (const [name, query] of Object.entries({
    phrase,
    name: 'resolveConfig',
    sentence: 'how are css imports rewritten',
  }))
    report(
      `a warm ${name}`,
      median(RUNS, () => tidemark('search', query)),
      'ms',
    );
  const edit = (i) => writeFiles(cwd, { 'edited.js': `export const edit = ${i};\n` }) ?? tidemark('search', phrase);
  report('a phrase just after an edit', median(COLD_RUNS, edit), 'ms');
  const memory = () => Number(/VmRSS:\s*(\d+)/.exec(readFileSync(`/proc/${owners()[0]}/status`, 'utf8'))[1]) / 1024;
  report('the daemon’s memory, with both models', memory(), 'MB');

  await sleep(SETTLE_MS);
  tidemark('index');
  const cold = (query, more = {}) =>
    median(COLD_RUNS, () => {
      tidemark('stop');
      execFileSync('sleep', ['0.3']);
      return timed(process.execPath, [COMMAND, 'search', query], more);
    });
  report('a cold phrase', cold(phrase), 'ms');
  report('  the daemon’s memory then', memory(), 'MB');
  report('a phrase with TIDEMARK_DAEMON=off', cold(phrase, { TIDEMARK_DAEMON: 'off' }), 'ms');
  report('a cold sentence', cold('how are css imports rewritten'), 'ms');
  const worktree = join(tempFolder(), 'second');
  runGit(cwd, ['worktree', 'add', '-q', worktree]);
  report('a second worktree', tidemark('index', worktree, '--no-cards') / 1000, 's');
  report('  files parsed', String((await json('status', worktree)).lastBuild.parsedFiles));
  tidemark('stop');
}
