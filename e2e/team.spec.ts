/** A team's server on the embedded store. e2e/real/team.spec.ts has Milvus and Gitea. */

import { readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { callsThrough } from '../src/service/api';
import { expectAccessible } from './support/accessible';
import { commandLine } from './support/command';
import { drive, expect, test } from './support/fixtures';
import { TestRepo } from './support/git';
import { messagesOf } from './support/notes';
import { story } from './support/story';
import { ACCESS_TOKEN, signature, signIn, startTeam, upgradeStatus } from './support/team';

const library = () =>
  new TestRepo({ 'retry.py': 'def retry_with_backoff(call):\n    return call()\n', 'keys/live.txt': 'swordfish\n' });

test('it does not start without a token, on bad settings, on a folder in use, or on Milvus without its SDK', async () => {
  await expect(startTeam({ repos: [] }, { TIDEMARK_ACCESS_TOKEN: '' })).rejects.toThrow(
    'TIDEMARK_ACCESS_TOKEN is not set',
  );
  await expect(startTeam('{\n"repo": []\n}')).rejects.toThrow('team.json, line 2: There is no setting called “repo”');
  await expect(startTeam({ repos: [] }, { MILVUS_ADDRESS: '127.0.0.1:1' })).rejects.toThrow(
    'npm install --prefix FOLDER @zilliz/milvus2-sdk-node@3',
  );
  const { file, data } = await startTeam({ repos: [] });
  const tidemark = commandLine({ TIDEMARK_ACCESS_TOKEN: 'x', MILVUS_ADDRESS: '' });
  expect(await tidemark.run('serve', '--team', file, '--data', data, '--port', '0')).toMatchObject({
    code: 2,
    err: expect.stringContaining('Another Tidemark process'),
  });
  // Only --team reads Milvus's variables.
  const { hits } = await tidemark.with({ MILVUS_ADDRESS: '127.0.0.1:1' }).json('search', 'retry', library().dir);
  expect(hits[0].path).toBe('retry.py');
});

test('every route refuses a missing or wrong token, and clients only read the listed repos @quick', async ({
  host,
}) => {
  const [repo, secret] = [library(), 'git-token-1234'];
  const expected = `Basic ${btoa(`oauth2:${secret}`)}`;
  host.intercept = ({ headers }, response) => headers.authorization !== expected && response.writeHead(401).end();
  const team = await startTeam(
    { repos: [{ url: host.serve(repo, 'team/lib'), exclude: ['keys/'] }] },
    { TIDEMARK_GIT_TOKEN: secret },
  );
  await team.reaches({ 'team/lib': repo.head });
  const { origin } = team;

  const script = `/assets/${readdirSync('dist/assets')[0]}`;
  const gets = ['/', '/index.html', '/status', '/status.json', '/health', '/metrics', '/icon.svg', script];
  const posts = ['/', '/status', '/api/repos', '/api/search', '/mcp', '/webhook', '/sign-out', '/nothing'];
  const cookie = (await signIn(origin, ACCESS_TOKEN)).headers.get('set-cookie').split(';')[0];
  for (const headers of [
    {},
    { authorization: 'Bearer wrong' },
    { authorization: `Bearer ${ACCESS_TOKEN}x` },
    { authorization: 'Bearer ', origin },
    { cookie: cookie.replace(/=\d/, '=9'), origin },
    { ...signature('[]', 'wrong'), 'x-gitlab-token': 'wrong' },
  ]) {
    for (const path of [...gets, '/mcp', '/nothing'])
      expect([path, (await fetch(origin + path, { headers })).status]).toEqual([path, 401]);
    for (const path of posts)
      expect([path, (await fetch(origin + path, { method: 'POST', headers, body: '[]' })).status]).toEqual([path, 401]);
    expect(await upgradeStatus(origin, headers)).toBe(401);
  }
  expect((await signIn(origin, 'wrong')).status).toBe(401);
  for (const path of gets)
    expect([path, (await fetch(origin + path, { headers: { cookie } })).status]).toEqual([path, 200]);
  // Another page's requests carry the cookie too.
  const from = (page) =>
    Promise.all([
      upgradeStatus(origin, { cookie, origin: page }),
      fetch(`${origin}/api/repos`, { method: 'POST', headers: { cookie, origin: page } }).then(({ status }) => status),
    ]);
  expect([await from(origin), await from('http://127.0.0.1:1')]).toEqual([
    [101, 200],
    [401, 401],
  ]);

  const [{ id }] = await team.call('repos');
  const refused = [];
  for (const name of Object.keys(callsThrough(() => {})))
    await team.call(name, id).catch(({ code }) => code === 'read-only' && refused.push(name));
  expect(refused.join(' ')).toBe(
    'addRemote addByAddress addLocal addRef addSample refMeantBy configure remove folderLocation check catchUp searchable update rebuild verify cancel watch setToken forgetSecret modelCost testModel bringModel setPreferences importIndex refsAt cancelHistory',
  );
  await expect(team.call('constructor')).rejects.toMatchObject({ status: 400 });
  await expect(team.call('readFile', id, team.file)).rejects.toMatchObject({ status: 404 });
  await expect(team.call('search', 'x'.repeat(9 * 2 ** 20))).rejects.toMatchObject({ status: 413 });
  expect(await team.paths('"swordfish"')).toEqual([]);

  const said = [JSON.stringify(await team.call('repos')), JSON.stringify(await team.call('secrets')), team.log];
  for (const path of gets) said.push(await (await team.get(path)).text());
  for (const file of readdirSync(team.data).filter((name) => /sqlite(-wal)?$/.test(name)))
    said.push(readFileSync(join(team.data, file), 'latin1'));
  expect(said.filter((text) => text.includes(secret) || text.includes(ACCESS_TOKEN))).toEqual([]);
  expect(host.requests.filter(({ url }) => !url.startsWith('/team/lib.git/'))).toEqual([]);
});

test('it follows pushes and its settings, and a repo that fails stops no other', async ({ host }) => {
  const [shop, lib] = [story(), library()];
  const [shopUrl, libUrl] = [host.serve(shop, 'team/shop'), host.serve(lib, 'team/lib')];
  const gone = { url: `${host.origin}/team/gone.git` };
  const team = await startTeam(
    { repos: [gone, { url: shopUrl }, { url: libUrl, ref: 'main' }] },
    { TIDEMARK_WEBHOOK_SECRET: 'hook' },
  );
  const notFound = expect.stringContaining('Repository not found');
  await team.reaches({ 'team/gone': notFound, 'team/shop': shop.head, 'team/lib': lib.head });
  expect(messagesOf((await team.call('search', 'retry')).notes)).toEqual([
    expect.stringContaining('team/gone is not indexed, and so not searched.'),
  ]);
  const { call } = await team.agent();
  expect(await call('get_indexing_status')).toBe('Freshness: 2 of 3 repos current.');
  expect(await call('list_codebases')).toMatch(/^team\/gone: not indexed. Repository not found/);
  expect(await call('outline', { path: 'gone' })).toMatch(/^Error: team\/gone is not indexed. Repository not found/);

  const json = JSON.stringify({ repository: { full_name: 'team/lib' } });
  const form = String(new URLSearchParams({ payload: json }));
  const gitLab = JSON.stringify({ project: { path_with_namespace: 'team/lib' } });
  const hook = (body, headers) => fetch(`${team.origin}/webhook`, { method: 'POST', body, headers });
  expect((await hook(json, signature(json, ACCESS_TOKEN))).status).toBe(401);
  for (const [i, sent] of [
    [json, signature(json, 'hook')],
    [form, signature(form, 'hook')],
    [gitLab, { 'x-gitlab-token': 'hook' }],
  ].entries()) {
    lib.commit({ [`push${i}.py`]: `def pushed${i}(): pass\n` });
    expect(await (await hook(...sent)).json()).toEqual({ checking: 1 });
    await team.reaches({ 'team/gone': notFound, 'team/shop': shop.head, 'team/lib': lib.head });
    expect(await team.paths(`"pushed${i}"`)).toEqual([`push${i}.py`]);
  }

  team.write('{\n"repos": [\n{ "url": 7 }]}');
  await expect
    .poll(async () => (await team.get('/health')).json())
    .toMatchObject({
      status: 'degraded',
      problems: [expect.stringContaining('line 3: “url” must be text. The earlier settings still hold.')],
    });
  expect(await team.paths('"pushed0"')).toEqual(['push0.py']);

  // Another spelling of an entry keeps its index, and new patterns apply to it.
  team.write({ repos: [{ url: shopUrl }, { url: libUrl, exclude: ['push0.py'] }] });
  await expect.poll(() => team.paths('"pushed"')).toEqual(['push1.py', 'push2.py']);
  expect(await team.call('builds', (await team.status()).repos[1].id)).toHaveLength(5);

  team.write({ repos: [{ url: shopUrl }], checkEverySeconds: 1 });
  shop.git('checkout', '-q', 'discount');
  await team.reaches({ 'team/shop': shop.head });
  await expect
    .poll(async () => (await team.call('repos')).map(({ name, ref }) => [name, ref]))
    .toEqual([['team/shop', 'discount']]);
  expect(await team.paths('"pushed"')).toEqual([]);
  expect(team.log).toContain('team/lib: main is no longer listed or the default branch, so it is not served.');
  expect((await team.status()).problems).toEqual([]);

  // The commits can be counted, and their files cannot be had.
  host.intercept = (_, response, body) =>
    body.includes('want ') && !body.includes('tree:0') && response.writeHead(500).end();
  shop.commit({ 'late.js': 'late();\n' });
  shop.commit({ 'later.js': 'later();\n' });
  await expect
    .poll(async () => (await team.status()).repos)
    .toMatchObject([{ commitsBehind: 2, error: { code: 'host-error' } }]);
  expect(await team.metric('tidemark_repo_commits_behind{repo="team/shop",.*}')).toBe(2);
  expect(await (await team.get('/status')).text()).toMatch(/2 commits behind.*HTTP 500/);
  host.intercept = undefined;
  await team.reaches({ 'team/shop': shop.head });

  await team.stop();
  for (const name of readdirSync(join(team.data, 'segmentFiles'))) rmSync(join(team.data, 'segmentFiles', name));
  await team.start();
  await expect.poll(() => team.paths('"later()"').catch(({ code }) => code)).toEqual(['later.js']);

  await team.stop('SIGKILL');
  team.write({ repos: [] });
  await team.start();
  expect(await team.call('repos')).toEqual([]);
});

test('a search covers the ref that is listed first, whichever was indexed first', async ({ host }) => {
  const lib = library();
  lib.git('branch', 'old');
  lib.commit({ 'fresh.py': 'def only_on_main(): pass\n' });
  const url = host.serve(lib, 'team/lib');
  const [main, old, misspelt] = [{ url }, { url, ref: 'old' }, { url, ref: 'odl' }];
  const team = await startTeam({ repos: [old] });
  await expect.poll(() => team.paths('"swordfish"')).toHaveLength(1);
  team.write({ repos: [main, old, misspelt] });
  await expect.poll(() => team.paths('"only_on_main"')).toEqual(['fresh.py']);
  expect(messagesOf((await team.call('search', '"swordfish"')).notes)).toEqual([
    expect.stringContaining('team/lib@odl is not indexed'),
  ]);
  team.write({ repos: [old, main] });
  await expect.poll(() => team.paths('"only_on_main"')).toEqual([]);
  expect(await team.paths('"only_on_main" rev:main')).toEqual(['fresh.py']);
});

test('an agent searches every repo over HTTP, and names one by its name @quick', async ({ host }) => {
  const [shop, lib] = [story(), library()];
  const shopUrl = host.serve(shop, 'team/shop');
  const team = await startTeam({ repos: [{ url: shopUrl }, { url: host.serve(lib, 'team/lib') }] });
  await team.reaches({ 'team/shop': shop.head, 'team/lib': lib.head });
  for (const mode of ['legacy', 'auto']) {
    const { call, client } = await team.agent({ versionNegotiation: { mode } });
    const { tools } = await client.listTools();
    expect(tools.filter(({ annotations }) => !annotations.readOnlyHint)).toEqual([]);
    expect(await call('search_code', { query: 'retry with backoff' })).toMatch(
      /^Freshness: 2 of 2 repos current.\n+team\/lib\/retry.py/,
    );
    expect(await call('search_code', { query: '"retry" path:team/lib/retry.py' })).toContain(
      'Write path:retry.py, and give team/lib as the argument path.',
    );
    expect(await call('outline', { file: 'team/lib/retry.py', lines: '1' })).toContain('def retry_with_backoff');
    expect(await call('explore_symbol', { symbol: 'total', relation: 'callers', path: 'shop' })).toContain(
      'checkout.js',
    );
    expect(await call('code_history', { file: 'src/cart.js', path: shopUrl })).toContain('Raise the tax rate');
    expect(await call('list_codebases')).toBe('team/lib (main): up to date\nteam/shop (main): up to date');
    expect(await call('explore_symbol', { symbol: 'total' })).toMatch(/^Error: Say which repo.*team\/shop/);
    for (const path of [lib.dir, `${host.origin}/team/other.git`])
      expect(await call('search_code', { query: 'retry', path })).toMatch(/^Error: .* is not a repo on this server/);
    await client.close();
  }
});

test('a teammate signs in from a link, reads, is offered no change, and outlasts a restart @quick', async ({
  page,
  host,
}) => {
  const shop = story();
  const url = host.serve(shop, 'team/shop');
  const team = await startTeam({ repos: [{ url }], checkEverySeconds: 1 });
  await team.reaches({ 'team/shop': shop.head });
  const signIn = async (token) => {
    await page.getByLabel('access token').fill(token);
    await page.keyboard.press('Enter');
  };
  await page.goto(`${team.origin}/#${new URLSearchParams({ repo: url, q: 'isEmpty' })}`);
  await signIn('wrong');
  await expect(page.getByRole('alert')).toHaveText('That is not this server’s token.');
  await expectAccessible(page);
  await signIn(ACCESS_TOKEN);
  const results = page.getByRole('region', { name: 'Results' });
  await expect(results).toContainText('cart.js');
  await expect(page.getByRole('button', { name: /Add repo|Settings/ })).toHaveCount(0);
  await page.getByRole('button', { name: 'Repo actions' }).click();
  await expect(page.getByRole('menuitem')).toHaveText(['Browse', 'Map', 'Compare', 'Log', 'Files', 'Builds', 'Share']);
  await page.keyboard.press('Escape');
  await expect(drive(page).addFolder(shop.dir)).rejects.toMatchObject({ code: 'read-only' });

  await team.stop('SIGKILL');
  await expect(page.getByRole('alert').first()).toContainText('The connection to the team’s server is lost.');
  shop.commit({ 'basket.js': 'export const isEmpty = (basket) => basket.size === 0;\n' });
  await team.start();
  await expect(results).toContainText('basket.js');

  await page.goto(`${team.origin}/#${new URLSearchParams({ repo: `${host.origin}/team/other` })}`);
  await expect(page.getByRole('alert')).toContainText('team/other is not indexed on this server');
  await page.getByRole('link', { name: 'Team server status' }).click();
  await expect(page.getByRole('row', { name: 'team/shop' })).toContainText('Up to date');
  await expectAccessible(page);
  const second = await page.context().newPage();
  await second.goto(`${team.origin}/#q=isEmpty`);
  await expect(second.getByRole('region', { name: 'Results' })).toContainText('cart.js');
  await page.getByRole('button', { name: 'Sign out' }).click();
  for (const tab of [page, second]) await expect(tab.getByLabel('access token')).toBeVisible();
});
