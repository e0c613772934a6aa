/** What an agent gets over MCP, and the commands that give the same. */
import { execFileSync } from 'node:child_process';
import { mkdirSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { COMMAND, commandLine } from './support/command';
import { expect, test } from './support/fixtures';
import { runGit, TestRepo, tempFolder } from './support/git';
import { manyFiles, WEB_APP } from './support/samples';
import { story } from './support/story';

const CURRENT_REVISION = '2026-07-28';
const body = (text) => text.replace(/^(Freshness.*\n)+\n?/, '');

test('the tool list is short and annotated, and a path comes from the roots or the working directory @quick', async () => {
  const [one, two] = [new TestRepo(WEB_APP), new TestRepo({ 'notes.txt': 'nginx too' })];
  const cli = commandLine({}, { cwd: two.dir });
  const rooted = await cli.agent({ roots: [one.dir], versionNegotiation: { mode: { pin: CURRENT_REVISION } } });
  const { tools } = await rooted.client.listTools();
  expect(JSON.stringify(tools).length / 3.6).toBeLessThan(1500);
  expect(JSON.stringify(tools)).not.toMatch(/splitter|customExtensions/);
  expect(tools.filter(({ annotations }) => !annotations.readOnlyHint).map(({ name }) => name)).toEqual([
    'index_codebase',
    'clear_index',
  ]);
  expect(rooted.client.getInstructions()).toMatch(/review_changes/);
  expect(rooted.client.getNegotiatedProtocolVersion()).toBe(CURRENT_REVISION);

  const [plain, both] = [await cli.agent(), await cli.agent({ roots: [one.dir, two.dir] })];
  const found = async ({ call }, input = {}) =>
    body(await call('search_code', { query: '"nginx"', ...input }))
      .split('\n')
      .sort();
  expect(await found(rooted)).toEqual(['README.md:7: Run it behind nginx.']);
  expect(await found(plain)).toEqual(['notes.txt:1: nginx too']);
  const everywhere = [`${one.dir}/README.md:7: Run it behind nginx.`, `${two.dir}/notes.txt:1: nginx too`].sort();
  expect([await found(both), await found(plain, { paths: [one.dir, two.dir] })]).toEqual([everywhere, everywhere]);
  expect((await cli.run('search', '"nginx"', one.dir, two.dir)).out.trim().split('\n').sort()).toEqual(everywhere);
  expect(await both.call('outline', { file: 'notes.txt' })).toContain('notes.txt: 1 line');
  const atHome = await cli.with({}, { cwd: cli.env.HOME }).agent();
  expect(await atHome.call('search_code', { query: 'x' })).toMatch(/^Error: .*not a project/);
  for (const { client } of [rooted, plain, both, atHome]) await client.close();
});

test('exact search has git grep’s context, files and counts, and its pages add up @quick', async () => {
  const source = new TestRepo({ ...WEB_APP, ...manyFiles(12, 5) });
  const cli = commandLine({}, { cwd: source.dir });
  const { call, client } = await cli.agent();
  const grep = (...args) =>
    source
      .git('grep', '-I', ...args)
      .split('\n')
      .sort();
  const printed = async (...args) => (await cli.run('search', ...args)).out.trimEnd().split('\n').sort();
  expect(await printed('"prepared"', '-l')).toEqual(grep('-l', 'prepared'));
  expect(await printed('"prepared"', '-c')).toEqual(grep('-c', 'prepared'));
  const inContext = (lines) => lines.map((line) => line.replace(/^(\d+[:-]) ?/, '$1')).sort();
  expect(inContext(await printed('/Step[01]\\b|value \\* 0/ path:unit3.js', '-C', '2'))).toEqual(
    grep('-n', '--heading', '-C2', '-E', 'Step[01]\\b|value \\* 0', '--', '*/unit3.js'),
  );
  expect(body(await call('search_code', { query: '"prepared"', output: 'count', limit: 2 }))).toMatch(
    /^180 lines in 12 files.\n.*:15\n.*:15\n\(1-2 of 12 files. The offset 2 gives the next.\)$/,
  );
  const paged = [];
  for (let offset = 0; offset !== undefined; ) {
    const text = await call('search_code', { query: '"prepared"', offset });
    paged.push(...text.match(/^src\S+:\d+/gm));
    offset = Number(/offset (\d+)/.exec(text)?.[1]) || undefined;
  }
  expect(paged.sort()).toEqual(
    grep('-n', 'prepared')
      .map((line) => line.split(':', 2).join(':'))
      .sort(),
  );
  await client.close();
});

test('symbols, outlines, history and a review, for an agent and on the command line @quick', async () => {
  const source = story();
  source.commit({
    'stock.js': 'export function total(shelves) {\n  return shelves.length;\n}\n\nconsole.log(total([]));\n',
  });
  const cli = commandLine({}, { cwd: source.dir });
  const { call, client } = await cli.agent();
  const ask = async (...args) => body(await call(...args));
  expect(await ask('explore_symbol', { symbol: 'total', relation: 'callers', file: 'checkout.js', line: 4 })).toMatch(
    /^1 other definition .* left out.\nsrc\/cart.js:1 function total\n.*\n {2}checkout.js:4 in function pay: return total\(items\);$/,
  );
  expect(await ask('explore_symbol', { symbol: 'total', relation: 'source', file: 'stock.js' })).toContain(
    'stock.js:1 function total\n1\texport function total(shelves) {\n2\t  return shelves.length;\n3\t}',
  );
  expect(await ask('explore_symbol', { symbol: 'total', file: 'README.md' })).toMatch(
    /^Error: README.md neither defines nor uses/,
  );
  expect(await ask('outline')).toMatch(/^src\/ 1 file\nREADME.md 1 line\n.*stock.js 5 lines: total$/s);
  expect(await ask('outline', { file: join(source.dir, 'src/cart.js') })).toContain(
    '6-9 export function isEmpty(items)',
  );
  expect(await ask('code_history', { symbol: 'total', file: 'src/cart.js' })).toMatch(
    /Raise the tax rate\n {2}The law changes in March.\n.*Start the shop$/,
  );
  expect(await ask('outline', { file: 'stock.js', lines: '3-9' })).toBe(
    'stock.js: 5 lines\n3\t}\n4\t\n5\tconsole.log(total([]));',
  );
  expect(await ask('outline', { file: 'src/cart.js', lines: '1-9', maxTokens: 65 })).toMatch(
    /^1\t.*\n.*lines "2-9" reads on/m,
  );
  expect(await ask('code_history', { query: 'crash', limit: 1 })).toContain('Avoid a crash');
  expect(await ask('code_history', { commit: source.ids.raise.slice(0, 7) })).toMatch(
    /^- {2}return sum \* 1.2;\n\+ {2}return sum \* 1.25;$/m,
  );
  expect(await ask('review_changes')).toMatch(/^No indexed file differs from HEAD/);

  source.write({ 'src/cart.js': source.git('show', 'HEAD:src/cart.js').replace('total', 'priceOf') });
  const review = await ask('review_changes');
  expect(review).toContain(
    "  total, now priceOf\n    checkout.js:1: import { total } from './src/cart.js';\n    checkout.js:4 in pay: return total(items);\nChanged:",
  );
  expect(review).toMatch(/renamed function total to priceOf\nTests to run:\n {2}checkout.test.js/);
  const { out, err } = await cli.run('changes');
  expect(out).toBe(`${review.replace(err, '')}\n`);
  source.git('checkout', '-qf', 'discount');
  expect(await ask('review_changes', { against: 'main' })).toMatch(
    /merge base with main.*1 commit, 2 files.*changed signature \(1 line in 1 file\):\n {2}total\n {4}checkout.js:4 in pay.*total\(items\) → .*total\(items, discount\)/s,
  );
  await client.close();

  expect(await cli.run('def', 'pay')).toEqual({ code: 0, out: 'checkout.js:3 function pay\n', err: '' });
  expect((await cli.run('def', 'nothing')).code).toBe(1);
  const below = cli.with({}, { cwd: join(source.dir, 'src') });
  expect((await below.run('refs', 'total', '--file', 'cart.js')).out).toContain('checkout.js:4');
  expect((await below.run('def', 'pay', '.')).err).toMatch(/^Only this sub-folder is covered/);
  expect((await below.json('log', 'cart.js')).commits.at(-1).id).toBe(source.ids.start);
  expect((await cli.run('search', 'total', '-c')).err).toMatch(/best hits.*double quotes/);
  expect((await cli.run('search', '"price"', '.', 'src')).out).toMatch(/^src\/cart.js:2: .*\n$/);
  expect((await cli.json('index', '--force', '--no-cards')).lastBuild).toMatchObject({ status: 'ok', parsedFiles: 4 });
  expect((await cli.json('refs', 'pay')).references.map(({ line, text }) => `${line} ${text}`)).toContain(
    "3 test('pays', () => pay([]));",
  );
  expect((await cli.json('log', '--symbol', 'isEmpty')).commits.map(({ id }) => id)).toEqual([
    source.ids.avoid,
    source.ids.start,
  ]);
  source.write({ '.env': 'KEY=1\n' });
  expect((await cli.run('files')).out).toMatch(/^\.env\tLeft out: .*\nNOTES.md\n/);
  const coloured = await cli.with({ FORCE_COLOR: '1' }).run('search', '"price"');
  expect(coloured.out).toContain('item.\x1b[1m\x1b[31mprice\x1b[39m\x1b[22m, 0);');
  const { dir } = source;
  const elsewhere = cli.with({}, { cwd: tempFolder() });
  rmSync(dir, { recursive: true });
  expect([
    (await elsewhere.run('remove', dir)).code,
    (await elsewhere.run('remove', dir)).code,
    await elsewhere.json('list'),
  ]).toEqual([0, 1, []]);
});

test('the hooks refresh an index, and succeed even where there is no command', async () => {
  const [source, other, cli] = [new TestRepo(WEB_APP), new TestRepo(WEB_APP), commandLine()];
  const bin = join(tempFolder(), 'bin');
  mkdirSync(bin);
  symlinkSync(COMMAND, join(bin, 'tidemark'));
  execFileSync('chmod', ['+x', COMMAND]);
  writeFileSync(join(source.dir, '.git/hooks/post-checkout'), (await cli.run('hook', 'git')).out, { mode: 0o755 });
  expect(runGit(source.dir, ['checkout', '-qb', 'without'])).toBe('');
  const env = { ...cli.env, PATH: `${bin}:${process.env.PATH}` };
  runGit(source.dir, ['checkout', '-qb', 'with'], { env });
  const [{ hooks }] = JSON.parse((await cli.run('hook', 'agent')).out).hooks.SessionStart;
  execFileSync('sh', ['-c', hooks[0].command], { env: { ...env, CLAUDE_PROJECT_DIR: other.dir } });
  await expect.poll(async () => (await cli.json('list')).map(({ ref }) => ref).sort()).toEqual(['main', 'with']);
});

test('the tests to run have one that only names what changed, and no helper', async () => {
  const source = new TestRepo({
    'app/paths.py': 'def fix_path(path):\n    return path\n',
    'tests/test_paths.py': 'from app.paths import fix_path\n\ndef test_it():\n    fix_path("")\n',
    'tests/test_routes.py': 'def test_fix_path_redirects(client):\n    client.get("/")\n',
    'tests/test_other.py': 'def test_other():\n    pass\n',
    'tests/apps/hello.py': 'from app.paths import fix_path\n\nfix_path("")\n',
  });
  source.write({ 'app/paths.py': 'def fix_path(path):\n    return path.lower()\n' });
  expect((await commandLine().json('changes', source.dir)).tests).toEqual([
    'tests/test_paths.py',
    'tests/test_routes.py',
  ]);
});
