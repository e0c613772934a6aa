/** What a team's server does with a repo that its settings or its organisation no longer list. */
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { callsThrough } from '../src/service/api';
import { expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { startTeam } from './support/team';

const repoWith = (name) => new TestRepo({ [`${name}.py`]: `def ${name}_step():\n    return 'common'\n` });

/** An organisation on the git host, whose list and refusals a test can change. */
function organisation(host, names) {
  const repos = Object.fromEntries(names.map((name) => [name, repoWith(name)]));
  for (const name of names) host.serve(repos[name], `acme/${name}`);
  const org = {
    repos,
    entry: { org: `${host.origin}/acme`, type: 'gitea' },
    listed: names.map((name, id) => ({ id, full_name: `acme/${name}`, default_branch: 'main' })),
    /** By repo, the HTTP status that git gets. */
    statuses: {},
    listings: 0,
    heads: (...some) => Object.fromEntries(some.map((name) => [`acme/${name}`, repos[name].head])),
    /** Until a listing that begins after now has been taken up. */
    async listedAgain() {
      const before = org.listings;
      await expect.poll(() => org.listings).toBeGreaterThan(before + 1);
    },
  };
  host.intercept = ({ url }, response) => {
    if (url.startsWith('/api/')) return ++org.listings && response.end(JSON.stringify(org.listed));
    const status = org.statuses[/^\/acme\/(\w+)/.exec(url)?.[1]];
    return status && response.writeHead(status).end();
  };
  return org;
}

const lastBuildOf = async (team, name) => (await team.call('repos')).find((repo) => repo.name === name).lastBuild;

test('a repo that a listing omits is served until its host refuses it, and comes back as it was', async ({ host }) => {
  const org = organisation(host, ['shop', 'vault']);
  const settings = { repos: [org.entry], checkEverySeconds: 1 };
  const team = await startTeam(settings);
  await team.reaches(org.heads('shop', 'vault'));
  const ids = Object.fromEntries((await team.call('repos')).map(({ name, id }) => [name, id]));
  const [shop, vault] = [ids['acme/shop'], ids['acme/vault']];
  const served = async () => (await team.paths('"common"')).sort();

  const omitted = org.listed.pop();
  for (const status of [500, undefined]) {
    org.statuses.vault = status;
    await org.listedAgain();
    expect(await served()).toEqual(['shop.py', 'vault.py']);
  }
  org.repos.vault.commit({ 'vault.py': "def vault_step():\n    return 'common ground'\n" }, 'Widen the vault');
  await team.reaches(org.heads('shop', 'vault'));
  expect((await team.call('search', 'type:commit widen')).commits).toHaveLength(1);

  const lastBuild = await lastBuildOf(team, 'acme/vault');
  org.statuses.vault = 404;
  await expect.poll(served).toEqual(['shop.py']);
  const expectHidden = async () => {
    const answers = [];
    const ask = async (name, ...args) => answers.push([name, await team.call(name, ...args).catch(({ code }) => code)]);
    for (const name of Object.keys(callsThrough(() => {}))) {
      await ask(name, vault);
      await ask(name, vault, 'vault.py');
      await ask(name, vault, 'vault.py', name === 'textAt' ? 'main' : 1, 5);
    }
    for (const name of ['compare', 'changes']) await ask(name, shop, { against: vault });
    await ask('diff', shop, 'vault.py', { against: vault });
    await ask('findSymbols', 'step');
    for (const query of ['step', 'symbol:step', 'type:commit', 'type:diff "common"', `repo:${vault}`, 'rev:main'])
      for (const options of [{}, { repoId: vault }, { preferredRepoId: vault }]) await ask('search', query, options);
    for (const path of ['/status', '/status.json', '/metrics'])
      answers.push([path, await (await team.get(path)).text()]);
    const { call, client } = await team.agent();
    for (const { name } of (await client.listTools()).tools)
      for (const path of [undefined, vault])
        answers.push([name, await call(name, { path, query: 'step', symbol: 'step' })]);
    await client.close();
    expect(answers.filter((answer) => /vault/.test(JSON.stringify(answer)))).toEqual([]);
    await expect(team.call('readFile', vault, 'vault.py')).rejects.toMatchObject({ code: 'unknown-repo' });
  };
  await expectHidden();

  // A build of another repo has garbage collected.
  await team.stop('SIGKILL');
  org.repos.shop.commit({ 'more.py': 'pass\n' });
  await team.start();
  await expectHidden();
  await team.reaches(org.heads('shop'));
  await org.listedAgain();

  org.statuses.vault = undefined;
  org.listed.push(omitted);
  await team.reaches(org.heads('shop', 'vault'));
  expect(await served()).toEqual(['shop.py', 'vault.py']);
  expect(await lastBuildOf(team, 'acme/vault')).toEqual(lastBuild);
});

test('a skipped or renamed repo goes although its host answers, and an empty list is checked too', async ({ host }) => {
  const org = organisation(host, ['shop', 'old', 'attic']);
  const team = await startTeam({ repos: [org.entry], checkEverySeconds: 1 });
  await team.reaches(org.heads('shop', 'old', 'attic'));
  org.repos.new = org.repos.old;
  host.serve(org.repos.new, 'acme/new');
  org.listed[1].full_name = 'acme/new';
  team.write({ repos: [{ ...org.entry, skip: ['att*'] }], checkEverySeconds: 1 });
  await team.reaches(org.heads('shop', 'new'));
  expect(await lastBuildOf(team, 'acme/new')).toMatchObject({ parsedFiles: 0 });
  org.listed = [];
  org.statuses.shop = 401;
  await team.reaches(org.heads('new'));
});

test('a slip in the settings loses no index, until keepRemovedDays have passed', async ({ host }) => {
  const lib = repoWith('lib');
  const url = host.serve(lib, 'team/lib');
  const team = await startTeam({ repos: [{ url }] });
  await team.reaches({ 'team/lib': lib.head });
  const lastBuild = await lastBuildOf(team, 'team/lib');
  team.write({ repos: [] });
  await expect.poll(() => team.call('repos')).toEqual([]);
  await team.stop();
  await team.start();
  team.write({ repos: [{ url }] });
  await team.reaches({ 'team/lib': lib.head });
  expect(await lastBuildOf(team, 'team/lib')).toEqual(lastBuild);

  const stored = () => ['segmentFiles', 'clones'].flatMap((folder) => readdirSync(join(team.data, folder)));
  expect(stored()).not.toEqual([]);
  team.write({ repos: [], keepRemovedDays: 2 / 86_400 });
  await expect.poll(stored).toEqual([]);
  expect(team.log).toContain('team/lib: the index of main is deleted.');
});
