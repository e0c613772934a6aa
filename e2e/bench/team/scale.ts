/** A team's server at several sizes, on Milvus Lite and on the embedded store: memory, disk, and times under load. docs/team.md has the results. */

import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import pMap from 'p-map';
import { DiskStore } from '../../../src/adapters/node/disk-store';
import { sleep } from '../../../src/core/async';
import { sum } from '../../../src/core/collections';
import { startMilvus } from '../../real/milvus';
import { startEngine } from '../../support/engine';
import { cpuOf, megabytesOf } from '../../support/proc';
import { gitHost } from '../../support/servers';
import { startTeam } from '../../support/team';
import { appendTo, joinRepos } from '../joined';
import { mineQueries, reportTimes, spread } from '../queries';
import { movableCopy, report, seconds } from '../session';

/** The last size is that of all the repos given. */
const SIZES = [20_000, 200_000, Infinity];
const [CLIENTS, QUERIES, QUERIES_ALONE] = [20, 60, 10];

const gitDirs = process.argv.slice(2);
if (gitDirs.length === 0 || !gitDirs.every(existsSync)) {
  console.error('Usage: npm run bench:team -- <git dir>...\nThey are added in order.');
  process.exit(2);
}

const [host, milvus] = [await gitHost(), await startMilvus()];
const team = await startTeam({ repos: [] }, milvus.env);
const [listed, whileBuilding] = [[], []];

const diskMegabytes = (folder) => Number.parseInt(execFileSync('du', ['-sk', folder], { encoding: 'utf8' }), 10) / 1024;
const total = async (field) => sum((await team.status()).repos.map((repo) => repo[field]));
const allCurrent = () =>
  team.reaches(Object.fromEntries(listed.map(({ name, commit }) => [name, commit()])), 1_800_000);

async function addNext() {
  const gitDir = gitDirs.shift();
  const [{ dir }, name] = [joinRepos([gitDir], 1), `bench/${basename(resolve(gitDir).replace(/\/(repo|\.git)$/, ''))}`];
  const git = (...args) => execFileSync('git', args, { cwd: dir, encoding: 'utf8', maxBuffer: 2 ** 28 }).trim();
  const path = git('ls-tree', '-r', '--name-only', 'HEAD')
    .split('\n')
    .find((one) => /readme/i.test(one));
  listed.push({
    name,
    dir,
    path,
    url: host.serve(dir, name),
    commit: () => git('rev-parse', 'HEAD'),
    ...mineQueries(movableCopy(gitDir)),
  });
  team.write({ repos: listed.map(({ url }) => ({ url })) });
  return searchingDuring(seconds(allCurrent), whileBuilding);
}

/** The transformer would take 40 minutes over them. The word table's vectors are as large. */
async function makeCards() {
  const store = new DiskStore(team.data, { onDamage() {}, isOwner: () => true });
  const { engine } = await startEngine({ store, cards: true });
  for (const { id } of await engine.repos()) await engine.settled(id, { fully: true });
  store.close();
}

const timeSearch = async (query) => 1000 * (await seconds(() => team.call('search', query, { limit: 10 })));

const cpuMs = ({ pid }) => 1000 * cpuOf(pid);

async function timeSearches(label, queries, concurrency) {
  const processes = [team.process, milvus.process];
  const before = processes.map(cpuMs);
  reportTimes(`  ${label}, ${concurrency} at once`, await pMap(queries, timeSearch, { concurrency }));
  const each = processes.map((one, i) => Math.round((cpuMs(one) - before[i]) / queries.length));
  if (concurrency > 1) report('    processor time a query: the server / Milvus Lite', each.join(' / '), 'ms');
}

/** Asks the first repo for a phrase twice a second, until `work` ends. */
async function searchingDuring(work, times) {
  let isDone = false;
  const done = work.finally(() => (isDone = true));
  while (!isDone && listed.length > 1) {
    const [{ name, identifier }] = listed;
    times.push(await timeSearch(`repo:${name} "${identifier[times.length % identifier.length]}"`));
    await sleep(500);
  }
  return done;
}

/** Milvus Lite can take longer to load a collection than the server waits. */
const firstAnswer = (tries = 10) =>
  team.call('search', 'load the models').catch((error) => (tries > 1 ? firstAnswer(tries - 1) : Promise.reject(error)));

/** In a new process, so that no build's memory counts. */
async function measure(store, env) {
  console.log(store);
  await team.start(env);
  await allCurrent();
  await sleep(store === 'Milvus' ? 60_000 : 0);
  const each = (kind, typed) =>
    spread(
      listed.flatMap((repo) => repo[kind].map((query) => typed(query, repo.name))),
      QUERIES + QUERIES_ALONE,
    );
  report('  until the first ranked answer', await seconds(firstAnswer), 's');
  for (const [label, queries] of Object.entries({
    'a sentence in one repo': each('sentence', (query, name) => `repo:${name} ${query}`),
    'a sentence in all': each('sentence', (query) => query),
    'a phrase in all': each('identifier', (query) => `"${query}"`),
  })) {
    await timeSearches(label, queries.slice(0, QUERIES_ALONE), 1);
    await timeSearches(label, queries.slice(QUERIES_ALONE), CLIENTS);
  }
  report('  the server’s memory after that', megabytesOf(team.process.pid, 'VmRSS'), 'MB');
  report('  at its peak', megabytesOf(team.process.pid, 'VmHWM'), 'MB');
}

let building = 0;
for (const size of SIZES) {
  if (gitDirs.length === 0) break;
  while (gitDirs.length > 0 && (await total('chunks')) < size) building += await addNext();
  console.log(`\n${await total('chunks')} chunks, ${await total('files')} files, ${listed.length} repos`);
  report('first builds so far', building, 's');
  reportTimes('a phrase in one repo meanwhile', whileBuilding);
  report('the server’s peak memory while building', megabytesOf(team.process.pid, 'VmHWM'), 'MB');
  await team.stop();
  await makeCards();
  await measure('Embedded', { MILVUS_ADDRESS: '' });
  await team.stop();
  await measure('Milvus', {});
  report('  rows', await team.metric('tidemark_milvus_rows'));
  report('  Milvus Lite’s memory', megabytesOf(milvus.process.pid, 'VmRSS'), 'MB');
  report('  Milvus Lite’s disk', diskMegabytes(milvus.data), 'MB');
  report('  the server’s disk', diskMegabytes(team.data), 'MB');
  appendTo(listed[0].dir, listed[0].path, `At ${size} chunks.`);
  team.write({ repos: listed.map(({ url }) => ({ url })), checkEverySeconds: 1 });
  report('  from a push of one file to its pointer, checked each second', await seconds(allCurrent), 's');
}
process.exit();
