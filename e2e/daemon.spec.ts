import { execFileSync, spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, cpSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join, resolve } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import fc from 'fast-check';
import { findOwner, runFolder } from '../src/daemon/socket';
import { connectOver } from '../src/service/wire';
import { COMMAND, commandLine, deleteCache, isAlive } from './support/command';
import { expect, quickIf, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { providerServer } from './support/provider';
import { manyFiles, WEB_APP } from './support/samples';
import { isFetch } from './support/servers';

const NOBODY = 65534;
const grepped = (source, text) =>
  source
    .git('grep', '--untracked', '-in', text)
    .split('\n')
    .map((line) => line.split(':', 2).join(':'))
    .sort();
const searched = async ({ json }, { dir }, text) =>
  (await json('search', `"${text}"`, dir, '--limit', '9999')).hits
    .map(({ path, startLine }) => `${path}:${startLine}`)
    .sort();
const leaves = (processId) => expect.poll(() => isAlive(processId)).toBe(false);

for (const daemon of ['on', 'off']) {
  test(`8 clients at once build one index, and see every edit, with the daemon ${daemon}${quickIf(daemon === 'on')}`, async () => {
    const [source, cli] = [new TestRepo({ ...WEB_APP, ...manyFiles(40, 4) }), commandLine({ TIDEMARK_DAEMON: daemon })];
    const all = (ask) => Promise.all(Array.from({ length: 8 }, (_, i) => ask(i)));
    for (const found of await all(() => searched(cli, source, 'hmac'))) expect(found).toEqual(grepped(source, 'hmac'));
    await all(async (i) => {
      source.write({ [`own${i}.txt`]: `written by client ${i}\n` });
      expect(await searched(cli, source, `by client ${i}`)).toEqual([`own${i}.txt:1`]);
    });
    expect(await cli.json('list')).toHaveLength(1);
    expect(cli.owners()).toHaveLength(daemon === 'on' ? 1 : 0);
  });
}

test('killed at any point, the daemon is replaced, and the answer is whole', async () => {
  const [source, cli] = [new TestRepo(manyFiles(60, 6)), commandLine()];
  const killed = new Set();
  for (const [round, waitMs] of fc.sample(fc.noBias(fc.nat(1200)), { seed: 1, numRuns: 6 }).entries()) {
    const edits = Object.entries(manyFiles(30, 6)).map(([path, text]) => [path, `${text}// round ${round}\n`]);
    source.write(Object.fromEntries(edits));
    const answer = searched(cli, source, `round ${round}`);
    await expect.poll(cli.owners, { intervals: [10] }).not.toEqual([]);
    await sleep(waitMs);
    for (const owner of cli.owners()) if (killed.add(owner)) process.kill(owner, 'SIGKILL');
    expect(await answer).toEqual(grepped(source, `round ${round}`));
  }
  expect(killed.size).toBeGreaterThanOrEqual(6);
  const fresh = await commandLine({ TIDEMARK_DAEMON: 'off' }).json('index', source.dir, '--no-cards');
  expect((await cli.json('index', source.dir, '--no-cards')).index).toMatchObject({
    merkleRoot: fresh.index.merkleRoot,
    chunks: fresh.index.chunks,
  });
});

test('a second worktree parses nothing, a watcher follows edits, and the same size and time hide none @quick', async () => {
  const [source, cli] = [new TestRepo(WEB_APP), commandLine()];
  await cli.run('index', source.dir, '--no-cards');
  const worktree = join(tempFolder(), 'second');
  source.git('worktree', 'add', '-q', worktree);
  expect((await cli.json('index', worktree, '--no-cards')).lastBuild).toMatchObject({ status: 'ok', parsedFiles: 0 });

  const files = async () => (await cli.json('list')).map(({ index }) => index.files);
  const [count] = await files();
  source.write({ 'deep/new/alder.txt': 'alder' });
  await expect.poll(files).toEqual([count + 1, count]);

  const path = join(source.dir, 'src/retry.go');
  const copy = join(tempFolder(), 'times');
  execFileSync('cp', ['-p', path, copy]);
  writeFileSync(path, readFileSync(path, 'utf8').replace('doubles', 'triples'));
  execFileSync('touch', ['-r', copy, path]);
  expect(await searched(cli, source, 'triples')).toEqual(['src/retry.go:3']);
  writeFileSync(join(source.dir, '.git/info/exclude'), 'deep/\n');
  expect(await searched(cli, source, 'alder')).toEqual([]);
});

test('a small repo’s cards do not wait behind a large one’s', async () => {
  const cli = commandLine();
  await cli.run('index', new TestRepo(manyFiles(600, 1)).dir, '--no-cards');
  await cli.run('index', new TestRepo(WEB_APP).dir);
  expect((await cli.json('list')).map(({ index }) => index.cardsPending > 0)).toEqual([true, false]);
});

test('it leaves on stop, when idle and when its cache is deleted, and one that is frozen holds nobody up', async () => {
  // Too long for a socket's path.
  const cli = commandLine({ XDG_CACHE_HOME: tempFolder('cache'.repeat(25)) });
  const source = new TestRepo(WEB_APP);
  const { call, client } = await cli.agent();
  const started = async () => {
    expect(await call('search_code', { path: source.dir, query: '"nginx"' })).toContain('README.md:7');
    return cli.owners()[0];
  };
  const first = await started();
  expect((await cli.run('stop')).out).toContain(`Stopped the daemon, process ${first}`);
  await leaves(first);
  expect(await cli.run('stop')).toMatchObject({ code: 0, out: 'No daemon is running.\n' });

  const second = await started();
  await deleteCache(cli.env.XDG_CACHE_HOME);
  await leaves(second);
  expect(readdirSync(cli.env.XDG_CACHE_HOME)).toEqual([]);

  const third = await started();
  await client.close();
  process.kill(third, 'SIGSTOP');
  const waiting = spawn(process.execPath, [COMMAND, 'list'], { env: cli.env });
  const [said, { out }] = await Promise.all([once(waiting.stderr, 'data'), sleep(1500).then(() => cli.run('stop'))]);
  expect([String(said), out]).toEqual([
    expect.stringContaining(`process ${third}`),
    expect.stringContaining('does not answer'),
  ]);
  expect((await cli.with({ TIDEMARK_IDLE_SECONDS: '2' }).json('list'))[0].path).toBe(source.dir);
  const [fourth] = cli.owners();
  process.kill(third, 'SIGCONT');
  expect(await once(waiting, 'exit')).toEqual([0, null]);
  await Promise.all([leaves(third), leaves(fourth)]);
});

test('an older client that knows other calls is refused, and the daemon stays', async () => {
  const cli = commandLine();
  await cli.run('list');
  const [owner] = cli.owners();
  const connection = connectOver((await findOwner(runFolder(cli.cache))).channel);
  await expect(connection.call('hello', [{ release: [0, 0, 1, 0], environment: {} }])).rejects.toThrow(
    /newer Tidemark/,
  );
  await expect(connection.repos()).rejects.toMatchObject({ code: 'bad-argument' });
  await connection.close();
  expect(cli.owners()).toEqual([owner]);
});

test('a newer version replaces the daemon, and the older one goes on with it', async () => {
  const newer = tempFolder('newer');
  cpSync('build', join(newer, 'build'), { recursive: true });
  symlinkSync(resolve('dist'), join(newer, 'dist'));
  writeFileSync(join(newer, 'package.json'), JSON.stringify({ type: 'module', version: '99.0.0' }));
  const [source, older] = [new TestRepo(WEB_APP), commandLine()];
  const later = older.with({}, { script: join(newer, 'build/cli/main.js') });
  const { call, client } = await older.agent();
  await call('search_code', { path: source.dir, query: '"hmac"' });
  const [first] = older.owners();
  expect(await searched(later, source, 'hmac')).toEqual(grepped(source, 'hmac'));
  await leaves(first);
  const second = older.owners();
  expect(await call('search_code', { path: source.dir, query: '"nginx"' })).toContain('README.md:7');
  for (const found of await Promise.all([older, later, older].map((cli) => searched(cli, source, 'hmac'))))
    expect(found).toEqual(grepped(source, 'hmac'));
  expect(older.owners()).toEqual(second);
  await client.close();
});

test('only its owner can reach it @quick', async () => {
  const cli = commandLine();
  await cli.run('list');
  const run = join(cli.cache, 'run');
  const socket = join(run, readdirSync(run)[0]);
  expect([cli.cache, run, socket].map((path) => statSync(path).mode & 0o077)).toEqual([0, 0, 0]);
  // Only root can start another user's process.
  if (process.geteuid() !== 0) return;
  for (let above = dirname(cli.cache); above !== dirname(above); above = dirname(above))
    if (above.includes('tidemark-test-')) chmodSync(above, 0o755);
  const connecting = `require('net').connect(process.argv[1], () => console.log('connected')).on('error', (e) => console.log(e.code)).unref()`;
  const connectAs = (uid) =>
    spawnSync(process.execPath, ['-e', connecting, socket], { uid, cwd: '/', encoding: 'utf8' }).stdout;
  expect([connectAs(NOBODY), connectAs(0)]).toEqual(['EACCES\n', 'connected\n']);
});

test('a provider, its key, a token and a proxy belong to the client that gave them', async ({ host }) => {
  const [source, plain, provider] = [
    new TestRepo({ ...WEB_APP, 'private/plan.txt': 'takeover' }),
    commandLine(),
    await providerServer('openai'),
  ];
  const settings = {
    EMBEDDING_PROVIDER: 'openai',
    OPENAI_BASE_URL: provider.origin,
    CUSTOM_IGNORE_PATTERNS: 'private/',
  };
  const keyed = plain.with({ ...settings, OPENAI_API_KEY: 'good-key' });
  expect(await keyed.json('index', source.dir, '--no-cards')).toMatchObject({
    settings: { model: { provider: 'openai' } },
  });
  expect((await keyed.json('index', source.dir)).servingModel).toEqual({
    provider: 'openai',
    name: expect.any(String),
    url: provider.origin,
  });
  const { call, client } = await keyed.agent();
  expect(await call('search_code', { path: source.dir, query: 'automobile storage' })).toContain('garage.py');
  expect(provider.embedded).toContain('automobile storage');

  const requests = provider.bodies.length;
  source.write({ 'novel.txt': 'novelty' });
  expect(await plain.json('search', 'the plan for a takeover', source.dir)).toMatchObject({
    notes: [],
    hits: { 0: { path: 'private/plan.txt' } },
  });
  expect((await plain.json('status', source.dir)).settings.model).toEqual({ provider: 'built-in' });
  expect(provider.bodies).toHaveLength(requests);
  expect((await plain.with(settings).run('search', 'novel things', source.dir)).err).toMatch(/key/);
  expect(provider.embedded).not.toContain('novelty');
  await call('search_code', { path: source.dir, query: 'novel things' });
  expect(provider.embedded).toContain('novelty');
  expect(provider.embedded.join()).not.toContain('takeover');
  await client.close();
  provider.close();

  const url = host.serve(source);
  host.intercept = ({ headers }, response) => !headers.authorization && response.writeHead(401).end();
  expect((await plain.with({ TIDEMARK_GIT_TOKEN: 'good-token' }).run('index', url, '--no-cards')).code).toBe(0);
  expect(await plain.run('index', url, '--no-cards')).toMatchObject({
    code: 2,
    err: expect.stringContaining('TIDEMARK_GIT_TOKEN'),
  });
  host.intercept = undefined;
  await plain.with({ HTTP_PROXY: host.origin }).run('status', url);
  await plain.run('status', url);
  expect([host.requests.some((one) => one.url.startsWith('http:')), host.requests.at(-1).url[0]]).toEqual([true, '/']);
  const stored = readdirSync(plain.cache).filter((name) => /^(records.sqlite(-wal)?|daemon.log)$/.test(name));
  expect(stored.map((name) => readFileSync(join(plain.cache, name), 'latin1')).join()).not.toMatch(/good-(key|token)/);
});

test('a build ends with the last client that waits for it', async ({ host }) => {
  const [url, cli] = [host.serve(new TestRepo(WEB_APP)), commandLine()];
  const building = spawn(process.execPath, [COMMAND, 'index', url], { env: cli.env, stdio: 'ignore' });
  host.intercept = (_request, _response, body) => isFetch(body) && building.kill('SIGINT');
  await once(building, 'exit');
  host.intercept = undefined;
  await expect.poll(async () => (await cli.json('list'))[0].lastBuild.error?.code).toBe('interrupted');
  expect((await cli.run('search', '"nginx"', url)).code).toBe(0);
});

test('a disk that takes no more still lets an index answer, and says that it is stale', async () => {
  const [source, cli] = [new TestRepo(WEB_APP), commandLine()];
  await cli.run('index', source.dir, '--no-cards');
  await cli.run('stop');
  // The daemon inherits the limit, under which no file can grow.
  const limited = () =>
    spawnSync(
      'sh',
      ['-c', 'ulimit -f 0; exec "$@"', 'sh', process.execPath, COMMAND, 'search', '"nginx"', source.dir],
      { env: cli.env, encoding: 'utf8' },
    );
  expect(limited()).toMatchObject({ status: 0, stdout: expect.stringMatching(/^README.md:7/), stderr: '' });
  source.write({ 'new.txt': 'nginx' });
  expect(limited()).toMatchObject({
    status: 0,
    stdout: expect.stringMatching(/^README.md:7[^\n]*\n$/),
    stderr: expect.stringMatching(/1 file changed.*Free some space/s),
  });
  await cli.run('stop');
  expect(await searched(cli, source, 'nginx')).toEqual(['README.md:7', 'new.txt:1']);
});

test('a daemon that checks no certificates makes way for a client that reaches a host', async ({ host }) => {
  const [source, cli] = [new TestRepo(WEB_APP), commandLine()];
  await cli.with({ NODE_TLS_REJECT_UNAUTHORIZED: '0' }).run('list');
  const careless = cli.owners();
  await cli.run('list');
  expect(cli.owners()).toEqual(careless);
  expect((await cli.run('search', '"nginx"', host.serve(source))).code).toBe(0);
  expect(cli.owners()).not.toEqual(careless);
});

test('a search is one request from a small client, and prints what the whole command does @quick', async () => {
  const source = new TestRepo(WEB_APP);
  const loaded = join(tempFolder(), 'loaded.txt');
  const noteLoads = join(tempFolder(), 'note-loads.cjs');
  writeFileSync(
    noteLoads,
    `process.on('exit', () => require('fs').writeFileSync(${JSON.stringify(loaded)}, Object.keys(require.cache).join()));`,
  );
  const cli = commandLine({ FORCE_COLOR: '1' }, { cwd: source.dir });
  await cli.run('index', '--no-cards');
  const [small, whole] = [{}, { TIDEMARK_DAEMON: 'off' }].map((env) =>
    cli.with({ ...env, NODE_OPTIONS: `--require ${noteLoads}` }),
  );
  for (const [args, isHandedOver] of [
    [['"cookie"', '-C', '1'], true],
    [['"nowhere at all"', '.', '-l'], true],
    [['cookie', '--as-context', '300', '--mode', 'keyword'], true],
    [['"cookie"', '--limit', '-1'], true],
    [['cookie', 'no/such/folder'], false],
    [['cookie', '--nonsense'], false],
  ]) {
    const expected = await whole.run('search', ...args);
    expect(await small.run('search', ...args)).toEqual(expected);
    expect([args, readFileSync(loaded, 'utf8').includes('/program-')]).toEqual([args, !isHandedOver]);
  }
});

test('in a large folder whose watcher is trusted, each command sees the edit just before it', async () => {
  const [source, cli] = [new TestRepo(manyFiles(2500, 1)), commandLine()];
  await sleep(2100);
  await cli.run('index', source.dir, '--no-cards');
  const edits = [
    () => source.write({ 'new/deep/a.txt': 'marmot 1\n' }),
    () => source.write({ 'new/deep/a.txt': '\nmarmot 2\n' }),
    () => source.commit({ 'new/b.txt': 'marmot 3\n' }),
    () => source.git('mv', 'new', 'moved'),
    () => source.write({ 'moved/deep/a.txt': '\n\nmarmot 4\n', 'new/deep/a.txt': 'marmot 5\n' }),
    () => source.write({ '.gitignore': 'new/\n' }),
    () => source.write({ '.gitignore': '' }),
    () => source.git('reset', '-q', '--hard'),
  ];
  for (const edit of edits) {
    for (let i = 0; i < 2; i++) await searched(cli, source, 'marmot');
    edit();
    expect(await searched(cli, source, 'marmot')).toEqual(grepped(source, 'marmot'));
  }
});
