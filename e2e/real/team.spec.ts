/** A team's server on Milvus Lite, following an organisation on Gitea. After each fault it must equal a fresh build. */
import { expect, test } from '@playwright/test';
import { IndexViews } from '../../src/engine/search/index-views';
import { BlockCache } from '../../src/engine/storage/block-cache';
import { startEngine } from '../support/engine';
import { TestRepo } from '../support/git';
import { endTeams, startTeam, WEBHOOK_SECRET } from '../support/team';
import { startMilvus } from './milvus';
import { startGitea } from './programs';

const TOPICS = ['invoice', 'parcel', 'voucher', 'refund', 'ledger', 'courier', 'basket'];
const QUERIES = ['refund a voucher', 'settleParcel', 'courier path:part1', '"ledger"', 'symbol:settleBasket'];

/** Files of one chunk each, no two of which score the same. */
const modules = (name, count) =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => {
      const [topic, other] = [TOPICS[i % 7], TOPICS[(i * i) % 5]];
      const steps = `  ${name}Step${i}(${other});\n`.repeat(1 + (i % 11));
      return [
        `${name}/part${i}.js`,
        `export function settle${topic[0].toUpperCase()}${topic.slice(1)}(${other}) {\n${steps}}\n`,
      ];
    }),
  );

let gitea;
let milvus;
test.beforeAll(async () => {
  [gitea, milvus] = await Promise.all([startGitea(), startMilvus()]);
});
test.afterEach(endTeams);
test.afterAll(async () => {
  gitea?.stop();
  await milvus?.kill();
});

const collectionOf = (team) => [...team.log.matchAll(/collection (tidemark_\w+)/g)].at(-1)[1];

/** The oracle is a new engine on the embedded store, and the rows that Milvus itself lists. */
async function expectFresh(team, repos) {
  await team.reaches(Object.fromEntries(Object.entries(repos).map(([name, repo]) => [name, repo.head])), 120_000);
  const fresh = await startEngine();
  const served = await team.call('repos');
  for (const { name, id, index } of served) {
    const built = await fresh.index(`${gitea.origin}/${name}`, { token: gitea.token });
    expect([id, index.merkleRoot, index.chunks]).toEqual([built.id, built.index.merkleRoot, built.index.chunks]);
  }
  const rows = new Set();
  const { store } = fresh.ports;
  const { catalog } = new IndexViews({ store }, new BlockCache(store, { terms: 1, rest: 1 }).reader());
  for (const { index } of await store.all('repos'))
    for (const { doc } of await catalog.allFilesOf(index))
      for (let i = 0; i < doc.chunkCount; i++) rows.add(`${doc.key}#${i}`);
  await expect
    .poll(() => milvus.rowIds(collectionOf(team)).catch(String), { timeout: 60_000 })
    .toEqual([...rows].sort());
  // Cards come later, in the background.
  const options = { limit: 5, without: ['card'] };
  const places = ({ hits, notes }) => [
    notes,
    hits.map(({ repoId, path, blob, startLine }) => [repoId, path, blob, startLine]),
  ];
  for (const query of QUERIES)
    expect([query, places(await team.call('search', query, options))]).toEqual([
      query,
      places(await fresh.searcher.search(query, options)),
    ]);
}

async function organisation(name, repos) {
  await gitea.api('POST', 'orgs', { username: name, visibility: 'private' });
  const push = (full) => gitea.push(repos[full], full, 'HEAD:refs/heads/main');
  for (const full of Object.keys(repos)) {
    await gitea.api('POST', `orgs/${name}/repos`, { name: full.split('/')[1], private: true, default_branch: 'main' });
    push(full);
  }
  const start = (more = {}) =>
    startTeam(
      { repos: [{ org: `${gitea.origin}/${name}`, type: 'gitea' }], ...more },
      { ...milvus.env, TIDEMARK_GIT_TOKEN: gitea.token },
    );
  return { push, start };
}

test('a push, a force-push, a fork and a removed repo', async () => {
  const [shop, post] = [new TestRepo(modules('shop', 40)), new TestRepo(modules('post', 30))];
  const repos = {
    'acme/shop': shop,
    'acme/post': post,
    'acme/docs': new TestRepo({ 'README.md': 'A refund takes a week.\n' }),
  };
  const { push, start } = await organisation('acme', repos);
  // Gitea gives two repos a page here, and takes note of a push only some time after it.
  const team = await start({ checkEverySeconds: 1 });
  await expectFresh(team, repos);

  // From here on, only the webhook can bring a change in time.
  const settings = {
    repos: [{ org: `${gitea.origin}/acme`, type: 'gitea' }],
    checkEverySeconds: 3600,
    keepRemovedDays: 0,
  };
  await team.stop();
  team.write(settings);
  await team.start();
  const config = { url: `${team.origin}/webhook`, content_type: 'json', secret: WEBHOOK_SECRET };
  await gitea.api('POST', 'orgs/acme/hooks', { type: 'gitea', active: true, events: ['push', 'repository'], config });
  const written = () => team.metric('tidemark_milvus_rows_written_total');
  shop.commit({ 'shop/part3.js': 'export const refundVoucher = () => 3;\n', 'shop/part4.js': null });
  push('acme/shop');
  await expectFresh(team, repos);
  expect(await written()).toBe(1);

  shop.git('reset', '-q', '--hard', 'HEAD~');
  shop.commit({ 'shop/part5.js': 'export const courierLedger = () => 5;\n' });
  push('acme/shop');
  await expectFresh(team, repos);

  const before = await written();
  gitea.push(post, 'team/fork', 'HEAD:refs/heads/main');
  team.write({ ...settings, repos: [...settings.repos, { url: `${gitea.origin}/team/fork` }] });
  await team.reaches({
    'acme/shop': shop.head,
    'acme/post': post.head,
    'acme/docs': repos['acme/docs'].head,
    'team/fork': post.head,
  });
  expect(await written()).toBe(before);
  expect((await team.call('repos')).at(-1).lastBuild.parsedFiles).toBe(0);

  // The fork keeps the rows that it shares with the first, and those of the second go.
  await gitea.api('DELETE', 'repos/acme/post');
  await gitea.api('DELETE', 'repos/acme/shop');
  await expectFresh(team, { 'acme/docs': repos['acme/docs'], 'team/fork': post });
});

test('Milvus killed during a build, the server killed during one, and a lost collection', async () => {
  const shop = new TestRepo(modules('shop', 20));
  const repos = { 'works/shop': shop };
  const { push, start } = await organisation('works', repos);
  const team = await start({ checkEverySeconds: 1 });
  await expectFresh(team, repos);

  /** Milvus is frozen once it has some of the rows, so that the build cannot end before the kill. */
  const pushAndFreeze = async (name) => {
    const [indexed, before] = [shop.head, await team.metric('tidemark_milvus_rows_written_total')];
    shop.commit({ ...modules(name, 1500), 'shop/part1.js': `export const ${name}Marker = 1;\n` });
    push('works/shop');
    await expect
      .poll(() => team.metric('tidemark_milvus_rows_written_total'), { intervals: [10], timeout: 60_000 })
      .toBeGreaterThan(before);
    milvus.process.kill('SIGSTOP');
    expect((await team.status()).repos).toMatchObject([{ build: 'running', commit: indexed }]);
    return indexed;
  };

  const indexed = await pushAndFreeze('early');
  await milvus.kill();
  await expect
    .poll(async () => (await team.status()).repos)
    .toMatchObject([{ commit: indexed, commitsBehind: 1, error: { code: 'retriever-unavailable' } }]);
  await expect(team.call('search', 'refund a voucher')).rejects.toMatchObject({
    status: 503,
    message: expect.stringMatching(/^Ranked search is not available now. Milvus at .* cannot be reached/),
  });
  expect(await team.paths('"shopStep1("')).toEqual(['shop/part1.js']);
  expect(await team.paths('symbol:settleBasket')).toHaveLength(2);
  expect([(await team.status()).status, await team.metric('tidemark_milvus_up')]).toEqual(['degraded', 0]);
  await milvus.start();
  await expectFresh(team, repos);

  await pushAndFreeze('late');
  await team.stop('SIGKILL');
  milvus.process.kill('SIGCONT');
  // The rows that the dead build has left in Milvus belong to no snapshot now.
  shop.git('reset', '-q', '--hard', 'HEAD~2');
  shop.commit(modules('last', 25));
  push('works/shop');
  await team.start();
  await expectFresh(team, repos);

  const lost = collectionOf(team);
  await milvus.ask((client) => client.dropCollection({ collection_name: lost }));
  await expect.poll(() => collectionOf(team)).not.toBe(lost);
  await expect.poll(async () => (await team.status()).problems).toEqual([]);
  await expectFresh(team, repos);

  // As after an old backup has been restored.
  await team.stop();
  await milvus.ask((client) => client.delete({ collection_name: collectionOf(team), filter: 'doc < 500000000000' }));
  await team.start();
  await expect.poll(async () => (await team.status()).problems).toEqual([]);
  await expectFresh(team, repos);
});
