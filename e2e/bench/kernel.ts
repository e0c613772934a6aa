/** A first index of a very large checkout, beside ripgrep and zoekt. The parts `kernel` and `tenth` take a checkout. */

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { cpSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine } from '../support/command';
import { drive, dropAndIndex } from '../support/fixtures';
import { tempFolder } from '../support/git';
import { cpuOf, megabytesOf } from '../support/proc';
import { firstIndex } from './remote';
import { openSession, percentile, report, seconds } from './session';

const TENTH = ['fs', 'include', 'kernel', 'mm', 'net'];
const PHRASE = 'wake_up_new_task';
const SENTENCE = 'how are dirty pages written back';
/** The merges after a build, and the collection of what they replace, end within this time. */
const MERGES_MS = 40_000;

const exec = (file, args, cwd) =>
  execFileSync(file, args, { cwd, encoding: 'utf8', maxBuffer: 2 ** 28, stdio: 'pipe' });
const ratio = (ours, theirs) => `${ours.toFixed(1)} s, ${(ours / theirs).toFixed(2)} times`;

async function zoekt(folder, ...options) {
  const index = tempFolder('zoekt');
  const took = await seconds(() => exec('zoekt-index', ['-index', index, ...options, folder]));
  rmSync(index, { recursive: true });
  return took;
}

const bytesIn = (folder) =>
  readdirSync(folder, { recursive: true })
    .map((path) => statSync(join(folder, path), { throwIfNoEntry: false }))
    .reduce((total, stats) => total + (stats?.isFile() ? stats.size : 0), 0);

/** Waits for the build to end, and notes when its text stage did and how large the cache became. */
async function follow({ json, cache, owners }, folder, began) {
  const seen = { peakBytes: 0 };
  const sampler = setInterval(() => {
    seen.peakBytes = Math.max(seen.peakBytes, bytesIn(cache));
  }, 500);
  const { notes } = await json('search', SENTENCE, folder);
  const ranked = (performance.now() - began) / 1000;
  assert(notes.some(({ message }) => message.includes('order may still improve')));
  const repo = await json('index', folder, '--no-cards');
  await sleep(MERGES_MS);
  clearInterval(sampler);
  assert.equal(repo.index.embedded, repo.index.chunks);
  const ended = (Date.parse(repo.index.builtAt) - performance.timeOrigin - began) / 1000;
  const [daemon] = owners();
  const memory = megabytesOf(daemon, 'VmHWM');
  return { ...seen, repo, ranked, ended, memory, serial: cpuOf(`${daemon}/task/${daemon}`) / cpuOf(daemon) };
}

async function reportBuild(command, folder, { repo, peakBytes, memory, serial }) {
  const skipped = new Set((await command.json('skipped', folder)).map(({ path }) => path));
  const listed = exec('rg', ['--files', '--hidden', '--glob=!.git', '.'], folder).trim().split('\n');
  const sizes = listed.map((path) => [statSync(join(folder, path)).size, skipped.has(path.slice(2))]);
  const [all, indexed] = [true, false].map((withSkipped) =>
    sizes.reduce((total, [size, isSkipped]) => total + (withSkipped || !isSkipped ? size : 0), 0),
  );
  report('files / chunks', `${repo.index.files} / ${repo.index.chunks}`);
  report(
    'MB of all files / of the indexed ones',
    [all, indexed].map((bytes) => Math.round(bytes / 2 ** 20)).join(' / '),
  );
  for (const [when, bytes] of Object.entries({ 'at the end': bytesIn(command.cache), 'at most': peakBytes }))
    report(`the cache, ${when}, over those two`, [all, indexed].map((text) => (bytes / text).toFixed(2)).join(' / '));
  report('the engine’s thread’s share of the processor time', 100 * serial, '%');
  report('peak memory of the daemon', memory, 'MB');
}

export async function benchKernel(checkout) {
  const folder = resolve(checkout);
  const grep = () => exec('rg', ['-niF', '--no-heading', PHRASE, '.'], folder);
  const expected = grep().match(/(?<=^\.\/)[^:]+:\d+/gm);
  const askFirst = async (command) => {
    const { hits } = await command.json('search', `"${PHRASE}"`, folder, '--limit', '1000');
    assert.deepEqual(hits.map(({ path, startLine }) => `${path}:${startLine}`).sort(), expected.sort());
  };
  const [theirs, ours] = [[], []];
  while (ours.length < 5) {
    theirs.push(await seconds(grep));
    const fresh = commandLine();
    ours.push(await seconds(() => askFirst(fresh)));
    await fresh.run('stop');
  }
  const ripgrep = percentile(theirs, 0.5);
  report('ripgrep, median of 5', ripgrep, 's');
  report('the first exact answer, median of 5, beside ripgrep', ratio(percentile(ours, 0.5), ripgrep));
  const withoutCtags = await zoekt(folder, '-disable_ctags');
  report('zoekt-index without ctags', withoutCtags, 's');

  const command = commandLine();
  const began = performance.now();
  await askFirst(command);
  const built = await follow(command, folder, began);
  report('the text stage and a ranked answer, beside zoekt', ratio(built.ranked, withoutCtags));
  report('every chunk with its vector, beside zoekt', ratio(built.ended, withoutCtags));
  await reportBuild(command, folder, built);
  await command.run('stop');
}

async function tenthOf(checkout) {
  const folder = tempFolder('tenth');
  for (const part of TENTH)
    cpSync(join(checkout, part), join(folder, part), { recursive: true, verbatimSymlinks: true });
  // Until then a file's time proves nothing.
  await sleep(2500);
  return folder;
}

export async function benchTenth(checkout) {
  const folder = await tenthOf(checkout);
  const withCtags = await zoekt(folder, '-require_ctags');
  report('zoekt-index with ctags', withCtags, 's');
  const alone = commandLine();
  const indexed = await seconds(() => alone.run('index', folder, '--no-cards'));
  report('tidemark index: every chunk with its vector, beside zoekt', ratio(indexed, withCtags));
  await alone.run('stop');

  const command = commandLine();
  const began = performance.now();
  await command.run('search', `"${PHRASE}"`, folder);
  report('the first exact answer', (performance.now() - began) / 1000, 's');
  const built = await follow(command, folder, began);
  report('the text stage and a ranked answer', built.ranked, 's');
  report('every chunk with its vector, beside zoekt', ratio(built.ended, withCtags));
  await reportBuild(command, folder, built);
  await command.run('stop');
}

/** A tenth of the checkout, dropped on the page as a folder. */
export async function benchTenthInTab(checkout) {
  const [folder, session] = [await tenthOf(checkout), await openSession()];
  await drive(session.page).setPreferences({ cardsPaused: true });
  const processes = await session.processes();
  const workersOf = ({ id }) =>
    readdirSync(`/proc/${id}/task`)
      .map((thread) => `${id}/task/${thread}`)
      .filter((path) => readFileSync(`/proc/${path}/comm`, 'utf8').startsWith('DedicatedWorker'));
  // Only the engine's and the searcher's workers run yet, and Linux gives both the same name.
  const threads = processes.flatMap(workersOf);
  const read = () => [processes.reduce((total, { id }) => total + cpuOf(id), 0), ...threads.map(cpuOf)];
  const before = read();
  report('a first index', await seconds(() => dropAndIndex(session.page, folder)), 's');
  const [all, ...each] = read().map((after, i) => after - before[i]);
  report('the engine’s thread’s share of the processor time', (100 * Math.max(...each)) / all, '%');
  await session.close();
}

export async function benchFirstIndex(session, source) {
  await drive(session.page).setPreferences({ cardsPaused: true });
  await firstIndex(session, session.host.serve(source));
  await sleep(MERGES_MS);
  report('peak memory of the renderer', await session.peakMb(), 'MB');
}
