import { execFileSync } from 'node:child_process';
import { readdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { commandLine } from './support/command';
import { dropAndIndex, expect, test } from './support/fixtures';
import { TestRepo, tempFolder } from './support/git';
import { providerServer } from './support/provider';
import { manyFiles, WEB_APP } from './support/samples';

test.use({ cards: true });

const installed = tempFolder('installed');
const installedCommand = () => commandLine({}, { script: join(installed, 'node_modules/.bin/tidemark') });

test.beforeAll(() => {
  const npm = (...args) =>
    execFileSync('npm', [...args, '--silent', '--ignore-scripts'], { cwd: installed, encoding: 'utf8' });
  writeFileSync(join(installed, 'package.json'), '{}');
  npm('install', '--offline', npm('pack', resolve('.')).trim().split('\n').at(-1));
});

test('the packed command serves agents over MCP, follows edits, and shares one index between two servers @quick', async () => {
  const source = new TestRepo({ ...WEB_APP, ...manyFiles(30) });
  const [path, alias] = [source.dir, join(tempFolder(), 'alias')];
  symlinkSync(path, alias);
  const { agent } = installedCommand();
  const [one, two] = await Promise.all([agent(), agent()]);
  expect((await one.client.listTools()).tools).toHaveLength(11);
  const [started, found] = await Promise.all([
    one.call('index_codebase', { path, splitter: 'langchain', ignorePatterns: ['*.md'] }),
    two.call('search_code', { path: `${alias}/`, query: 'where is the session cookie signed' }),
  ]);
  expect(started).toMatch(/background/);
  expect(found).toMatch(/^Freshness: current \(main at \w{7}\)\.\n\nsrc\/session\.js:3-6 signCookie\n/);
  expect(found.length).toBeLessThan(6000);
  expect(await one.call('list_codebases')).toBe(path);

  source.commit({ 'src/refund.py': 'def refund_order(): pass\n' });
  expect(await one.call('search_code', { path, query: 'refund order', extensionFilter: ['.py'], limit: 1 })).toContain(
    `at ${source.head.slice(0, 7)}).\n\nsrc/refund.py:1`,
  );
  expect(await two.call('search_code', { path, query: '"nginx"' })).toMatch(/No results/);
  expect(await two.call('get_indexing_status', { path })).toMatch(
    /36 files.*Last build: ok.*The pattern \*.md matches 1 file/s,
  );
  expect(await two.call('explore_symbol', { path, symbol: 'hmac', relation: 'impact' })).toMatch(
    /1 away: src\/session.js:4 function signCookie.*\(test\)/s,
  );
  expect(await two.call('find_related', { path, file: 'src/session.js', line: 4 })).toContain('src/crypto.js');

  source.write({ 'big.csv': 'rain\n'.repeat(300_000) });
  expect(await one.call('search_code', { path, query: '"rain"' })).toMatch(
    /1 file was not searched.*big.csv. list_skipped_files/,
  );
  for (const [tool, input] of Object.entries({ explore_symbol: { symbol: 'rain' }, find_related: { file: 'big.csv' } }))
    expect(await one.call(tool, { path, ...input })).toMatch(/not searched.*big.csv/);
  expect(await one.call('list_skipped_files', { path })).toMatch(/^big.csv\tToo large/m);

  for (const [bad, cause] of [
    ['src', /absolute/],
    [`${path}/nope`, /does not exist/],
    [`${path}/README.md`, /not a folder/],
  ]) {
    expect(await one.call('search_code', { path: bad, query: 'x' })).toMatch(cause);
  }
  await two.call('search_code', { path: `${path}/src`, query: 'cookie' });
  await two.call('clear_index', { path });
  expect(await one.call('list_codebases')).toMatch(/^Nothing/);
  expect(await one.call('get_indexing_status', { path })).toMatch(/not indexed/);
  await Promise.all([one.client.close(), two.client.close()]);
});

test('the command and the browser give the same Merkle root and ranking, and the app imports its file @quick', async ({
  page,
  app,
  host,
}) => {
  const url = host.serve(new TestRepo({ ...WEB_APP, ...manyFiles(5) }));
  const [file, { run }] = [join(tempFolder(), 'app.tidemark'), installedCommand()];
  const { index } = JSON.parse((await run('index', url, '--json', '--out', file)).out);
  expect(index.cardsPending).toBe(0);
  const { id } = await app.index(url);
  expect((await app.settled(id, { fully: true })).index.merkleRoot).toBe(index.merkleRoot);
  for (const query of ['where is the session cookie signed', 'automobile storage', 'hmac']) {
    expect(JSON.parse((await run('search', query, url, '--json')).out).hits).toEqual(
      (await app.search(query, { limit: 10 })).hits,
    );
  }
  await app.remove(id);
  expect((await dropAndIndex(page, file)).index).toEqual(index);
});

test('exit codes, a provider, a taken port, a damaged cache and a missing model', async ({ host }) => {
  const [source, cli] = [new TestRepo(WEB_APP), installedCommand()];
  const { run, cache } = cli;
  const codeOf = async (...args) => (await run(...args)).code;
  expect([
    await codeOf('status', source.dir),
    await codeOf('index', source.dir),
    await codeOf('status', source.dir),
  ]).toEqual([2, 0, 0]);
  // Its watcher would update the index.
  await run('stop');
  source.write({ 'new.txt': 'novelty' });
  expect([await codeOf('status', source.dir), await codeOf('--version'), await codeOf('nonsense')]).toEqual([1, 0, 2]);
  expect(await run('serve', '--port', String(host.port))).toMatchObject({
    code: 2,
    err: expect.stringMatching(/already in use/),
  });

  expect(await run('index', source.dir, '--out', join(source.dir, 'new.txt'))).toMatchObject({
    code: 2,
    err: expect.stringMatching(/is not an index file/),
  });

  const provider = await providerServer('openai');
  await cli
    .with({ EMBEDDING_PROVIDER: 'OpenAI', OPENAI_BASE_URL: provider.origin, OPENAI_API_KEY: 'good-key' })
    .run('index', source.dir);
  expect(provider.embedded).toContain('novelty');
  provider.close();

  source.write({ 'runaway.txt': `aa\n${'a'.repeat(60)}!` });
  expect(await run('search', '/^(a+)+(?!.)/', source.dir)).toMatchObject({
    code: 2,
    out: expect.stringMatching(/^runaway.txt:1/),
    err: expect.stringMatching(/took too long/),
  });

  for (const part of [/^segmentFiles\/./, /^records.sqlite(-wal)?$/]) {
    await run('stop');
    for (const path of readdirSync(cache, { recursive: true }).filter((path) => part.test(path)))
      writeFileSync(join(cache, path), 'garbage'.repeat(100));
    expect(await run('search', 'novelty', source.dir)).toMatchObject({
      code: 0,
      out: expect.stringMatching(/^new.txt/),
      err: expect.stringMatching(/damaged/),
    });
  }

  await run('stop');
  const runtime = join(installed, 'node_modules/tidemark/dist/runtime');
  rmSync(
    join(
      runtime,
      readdirSync(runtime).find((name) => name.endsWith('.onnx')),
    ),
  );
  expect(await run('search', 'signCookie', new TestRepo(WEB_APP).dir)).toMatchObject({
    code: 0,
    out: expect.stringMatching(/^src\/session/),
    err: expect.stringMatching(/Keywords only/),
  });
});
