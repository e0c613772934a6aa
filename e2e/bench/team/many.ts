/** What grows with the number of repos: a server with very many small ones, on Milvus Lite. docs/team.md has the results. */

import { sleep } from '../../../src/core/async';
import { startMilvus } from '../../real/milvus';
import { TestRepo } from '../../support/git';
import { megabytesOf } from '../../support/proc';
import { gitHost } from '../../support/servers';
import { startTeam, WEBHOOK_SECRET } from '../../support/team';
import { reportTimes } from '../queries';
import { report, seconds } from '../session';

const [FILES, CONTENTS, TRIES] = [20, 10, 10];
const count = Number(process.argv[2] ?? 1000);

const [host, milvus] = [await gitHost(), await startMilvus()];
const filesOf = (n) =>
  Object.fromEntries(
    Array.from({ length: FILES }, (_, i) => [`src/step${i}.js`, `export function retryUpload${n}Step${i}() {}\n`]),
  );
const contents = Array.from({ length: CONTENTS }, (_, n) => new TestRepo(filesOf(n)));
const own = new TestRepo(filesOf('Own'));
const repos = [own, ...Array.from({ length: count - 1 }, (_, i) => contents[i % CONTENTS])].map((repo, i) => ({
  url: host.serve(repo, `many/repo${i}`),
}));
const team = await startTeam({ repos, checkEverySeconds: 3600 }, milvus.env);

async function until(holds, everyMs) {
  while (!(await holds())) await sleep(everyMs);
}
const checkedSince = (time) => async () =>
  (await team.status()).repos.every(
    ({ state, build, checkedAt }) => state === 'current' && !build && Date.parse(checkedAt) >= time,
  );

report(`first builds of ${count} repos of ${FILES} files`, await seconds(() => until(checkedSince(0), 2000)), 's');
await team.stop();
const restart = Date.now();
report('a restart, until it answers', await seconds(() => team.start()), 's');
report('then one check of each', await seconds(() => until(checkedSince(restart), 2000)), 's');
await until(async () => (await team.call('repos')).every(({ index }) => index.cardsPending === 0), 2000);
report('the list of repos', JSON.stringify(await team.call('repos')).length / 1024, 'KB');
for (const [label, query] of [
  ['a sentence in one repo', 'repo:many/repo0 retry an upload'],
  ['a sentence in all', 'retry an upload'],
  ['a rare phrase in all', '"UploadOwnStep3"'],
]) {
  const times = [];
  for (let i = 0; i <= TRIES; i++) times.push(1000 * (await seconds(() => team.call('search', query))));
  reportTimes(label, times.slice(1));
}
const { cursor } = await team.call('repoChanges');
own.commit({ 'late.js': 'pushedLate();\n' });
const body = JSON.stringify({ project: { path_with_namespace: 'many/repo0' } });
await fetch(`${team.origin}/webhook`, { method: 'POST', body, headers: { 'x-gitlab-token': WEBHOOK_SECRET } });
report(
  'from a webhook to its hit',
  await seconds(() => until(async () => (await team.paths('repo:many/repo0 "pushedLate"')).length > 0, 100)),
  's',
);
report(
  'what a page is then sent of the list',
  JSON.stringify(await team.call('repoChanges', cursor)).length / 1024,
  'KB',
);
report('the server’s memory', megabytesOf(team.process.pid), 'MB');
process.exit();
