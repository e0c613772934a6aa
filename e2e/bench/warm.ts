/** An index that is already built: the command and a tab on a very large checkout, and the daemon's memory over many edits. */

import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { appendFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { commandLine } from '../support/command';
import { drive, dropAndIndex } from '../support/fixtures';
import { runGit, tempFolder } from '../support/git';
import { megabytesOf } from '../support/proc';
import { reportTimes, spread, timeQueries } from './queries';
import { openSession, percentile, report, seconds } from './session';

const QUERIES = 40;
const EDITS = 5000;

/** The kernel documents a function as ` * name - what it does`. */
function mineKernelQueries(folder) {
  const rows = runGit(folder, ['grep', '-hE', '^ \\* [a-z_0-9]{8,} - [A-Za-z]+( [a-z]+){4,9}$', '--', '*.c']).split(
    '\n',
  );
  const pairs = spread(rows, 3 * QUERIES).map((row) => row.slice(3).split(' - '));
  const third = (nth, side) => pairs.filter((_, i) => i % 3 === nth).map((pair) => pair[side]);
  return { phrase: third(0, 0), name: third(1, 0), sentence: third(2, 1) };
}

export async function benchWarmCommand(checkout) {
  const [folder, { run }] = [resolve(checkout), commandLine()];
  await run('index', folder, '--no-cards');
  // The merges that follow a build end within this time.
  await sleep(40_000);
  await run('search', 'load the models', folder);
  for (const [kind, texts] of Object.entries(mineKernelQueries(folder))) {
    const [ours, theirs] = [[], []];
    for (const text of texts) {
      const grep = () => spawnSync('rg', ['-niF', text, '.'], { cwd: folder, stdio: 'ignore' });
      theirs.push(1000 * (await seconds(grep)));
      ours.push(1000 * (await seconds(() => run('search', kind === 'phrase' ? `"${text}"` : text, folder))));
    }
    reportTimes(`a ${kind}`, ours);
    report(
      '  ripgrep’s median, and the ratio',
      [percentile(theirs, 0.5).toFixed(0), (percentile(ours, 0.5) / percentile(theirs, 0.5)).toFixed(2)].join(' ms, '),
    );
  }
  await run('stop');
}

export async function benchWarmTab(checkout) {
  const [folder, session] = [resolve(checkout), await openSession()];
  await drive(session.page).setPreferences({ cardsPaused: true });
  await dropAndIndex(session.page, folder);
  await sleep(40_000);
  await measureWarmTab(session, folder);
  await session.close();
}

async function measureWarmTab({ page, quiet, rendererMb }, folder) {
  const [app, { name, sentence, phrase }] = [drive(page), mineKernelQueries(folder)];
  await quiet();
  await timeQueries(page, 'a name', name);
  await timeQueries(page, 'a sentence', sentence);
  await timeQueries(
    page,
    'a phrase',
    phrase.map((text) => `"${text}"`),
  );
  report('memory of the renderer', await rendererMb(), 'MB');

  const [file, saves] = [join(folder, 'kernel/fork.c'), []];
  const original = readFileSync(file);
  try {
    for (const word of ['alder', 'birch', 'cedar', 'hazel', 'larch']) {
      await quiet();
      appendFileSync(file, `int ${word}wood;\n`);
      const isFound = async () => (await app.paths(`"${word}wood"`)).length > 0;
      saves.push(
        1000 *
          (await seconds(async () => {
            while (!(await isFound())) await sleep(20);
          })),
      );
    }
  } finally {
    writeFileSync(file, original);
  }
  reportTimes('from a save to searchable', saves);
  await quiet();
  await timeReloadOfResults(page, name.slice(0, 5));
}

/** The page is reloaded with the query in its address, and timed until it shows a hit. */
async function timeReloadOfResults(page, queries) {
  const times = [];
  for (const q of queries) {
    await page.evaluate((hash) => (location.hash = hash), String(new URLSearchParams({ q })));
    await page.waitForTimeout(5000);
    await page.reload({ waitUntil: 'commit' });
    const shown = await page.waitForFunction(() => document.querySelector('.results article') && performance.now());
    times.push(await shown.jsonValue());
  }
  reportTimes('from a reload to hits on screen', times);
}

export async function benchEdits(source) {
  const [folder, { json, run, owners }] = [tempFolder('checkout'), commandLine()];
  runGit(folder, ['clone', '-q', '--shared', source.dir, '.']);
  await run('index', folder);
  const paths = (await json('files', folder))
    .flatMap(({ path, status }) => (status === 'indexed' ? path : []))
    .filter((path) => /\.(ts|js|py|go|rs|c|java)$/.test(path));
  const readings = [];
  for (let edit = 1; edit <= EDITS; edit++) {
    const path = paths[(edit * 7919) % paths.length];
    appendFileSync(join(folder, path), `\nedit${edit}x();\n`);
    assert.equal((await json('search', `edit${edit}x`, folder)).hits[0].path, path);
    if (edit % 10 === 0) await run('search', `where is ${path.replace(/\W/g, ' ')} used`, folder);
    if (edit % 25 === 0) readings.push(megabytesOf(owners()[0]));
    if (edit % 500 === 0)
      report(`the daemon’s memory, median up to edit ${edit}`, percentile(readings.splice(0), 0.5), 'MB');
  }
  await run('stop');
}
