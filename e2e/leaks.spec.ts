/** What the page, the built command, its MCP server and its daemon give of files that are left out. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { commandLine } from './support/command';
import { drive, expect, test } from './support/fixtures';
import { TestRepo, tempFolder, writeFiles } from './support/git';
import { anyScenario, asText, LeakyRepo, PATHS, QUERIES } from './support/leaks';
import { providerServer } from './support/provider';

/** Each value of each argument that a tool's schema lists, beside usual values of the others. */
function inputsFor({ properties = {}, required = [] }, { folder, commits }) {
  const values = {
    query: QUERIES,
    file: ['', 'hush', ...PATHS],
    symbol: ['payload', 'signingKey'],
    against: ['side', ...commits],
    commit: commits,
    path: [folder, ...['hush', 'infra', 'src/hush', '.aws'].map((inner) => join(folder, inner))],
  };
  const valuesOf = (name) => values[name] ?? properties[name].enum ?? [];
  const usual = {
    path: folder,
    maxTokens: 100_000,
    ...Object.fromEntries(required.map((name) => [name, valuesOf(name)[0]])),
  };
  const varied = Object.keys(properties).flatMap((name) =>
    valuesOf(name).map((value) => ({ ...usual, [name]: value })),
  );
  return [
    usual,
    ...varied,
    ...varied.filter(({ file }) => file && properties.lines).map((input) => ({ ...input, lines: '1-9' })),
  ];
}

for (const [i, scenario] of fc.sample(anyScenario, { seed: 32, numRuns: 3 }).entries()) {
  test(`no tool, index file or provider gets a byte of a file that is left out, in scenario ${i + 1}`, async () => {
    const [repo, provider] = [
      new LeakyRepo({ ...scenario, rules: rulesOfCommand(scenario) }),
      await providerServer('openai'),
    ];
    const folder = repo.source.dir;
    const plain = commandLine();
    const own = plain.with({
      ...repo.environment,
      EMBEDDING_PROVIDER: 'openai',
      OPENAI_BASE_URL: provider.origin,
      OPENAI_API_KEY: 'good-key',
    });
    await plain.run('index', folder, '--no-cards');
    repo.moveOn({ hasWorkingTree: true });
    const { call, client } = await own.agent();
    await call('index_codebase', { path: folder, ignorePatterns: repo.patterns('agent') });
    const showing = new Set();
    const look = (name, input, text) => {
      const { leaked, shown } = repo.wordsIn(text);
      expect({ name, input, leaked }).toEqual({ name, input, leaked: [] });
      if (shown.length > 0) showing.add(name);
    };
    const { tools } = await client.listTools();
    for (const { name, inputSchema } of tools.filter(({ annotations }) => annotations.readOnlyHint))
      for (const input of inputsFor(inputSchema, { folder, commits: repo.commits }))
        look(name, input, await call(name, input));
    const out = join(tempFolder(), 'app.tidemark');
    await own.run('index', folder, '--no-cards', '--out', out);
    look('the index file', out, await asText(new Blob([readFileSync(out)])));
    for (const path of PATHS) look('blame', path, (await own.run('blame', path, folder, '--at', 'side')).out);
    look('the provider', '', await asText(provider.bodies));
    expect([...showing]).toEqual(
      expect.arrayContaining([
        'search_code',
        'outline',
        'explore_symbol',
        'code_history',
        'blame',
        'the index file',
        'the provider',
      ]),
    );
    await client.close();
    provider.close();
  });
}

/** The command has no way to set the patterns of the page's settings. */
function rulesOfCommand({ rules: { exclude, everywhere, ...rules } }) {
  return { ...rules, ...(exclude && { agent: exclude }), ...(everywhere && { variable: everywhere }) };
}

test('1,000 answers to clients that ask at once, while a file is edited, follow each one’s own patterns', async () => {
  const FILES = ['open/a.txt', 'hush/b.txt', 'quiet/c.txt', 'draft.swp'];
  const source = new TestRepo(Object.fromEntries(FILES.slice(0, 3).map((path) => [path, `needle in ${path}`])));
  source.write({ 'draft.swp': 'needle in draft.swp' });
  const plain = commandLine();
  const withHome = (files) => {
    const HOME = tempFolder('home');
    writeFiles(HOME, files);
    return plain.with({ HOME });
  };
  const clients = [
    [plain.with({ CUSTOM_IGNORE_PATTERNS: 'hush/' }), 'hush/b.txt'],
    [withHome({ '.context/.env': 'CUSTOM_IGNORE_PATTERNS=quiet/\nEMBEDDING_PROVIDER=none' }), 'quiet/c.txt'],
    [withHome({ '.config/git/ignore': '*.swp' }), 'draft.swp'],
    [plain, undefined],
  ];
  const ask = async ([command, hidden], n) => {
    const { call, client } = await command.agent();
    const wrong = [];
    for (let i = 0; i < 250; i++) {
      if (i % 25 === 0) source.write({ [`edit${n}.txt`]: `edit ${i}` });
      const answer = await call('search_code', { path: source.dir, query: i % 2 ? '"needle"' : 'needle', weak: true });
      if (FILES.some((path) => answer.includes(`needle in ${path}`) === (path === hidden))) wrong.push(answer);
    }
    await client.close();
    return wrong;
  };
  expect(await Promise.all(clients.map(ask))).toEqual([[], [], [], []]);
});

test('a page leaves out what the command that opened it does, and an agent lifts none of the user’s patterns @quick', async ({
  page,
}) => {
  const source = new TestRepo(
    Object.fromEntries(['open', 'hush', 'mine', 'noise'].map((name) => [`${name}/a.txt`, `needle ${name}`])),
  );
  const plain = commandLine();
  const { url } = await plain.with({ CUSTOM_IGNORE_PATTERNS: 'hush/' }).json('open', source.dir);
  await plain.json('open', source.dir);
  await page.goto(url);
  const app = drive(page);
  const [{ id }] = await app.repos();
  await app.configure(id, { exclude: ['mine/'] });
  const { call, client } = await plain.agent();
  const found = async () =>
    (await call('search_code', { path: source.dir, query: '"needle"' })).match(/(?<=needle )\w+/g).sort();
  await call('index_codebase', { path: source.dir, ignorePatterns: ['noise/', '!mine/'] });
  expect(await found()).toEqual(['hush', 'open']);
  await call('index_codebase', { path: source.dir, ignorePatterns: [] });
  expect(await call('clear_index', { path: source.dir })).toMatch(/^Error: Clearing would lose the exclude patterns/);
  expect(await found()).toEqual(['hush', 'noise', 'open']);
  expect((await app.paths('"needle"')).sort()).toEqual(['noise/a.txt', 'open/a.txt']);
  await client.close();
});

test('a link to a committed secret says why it is not shown, and offers no retry', async ({
  page,
  app,
  host,
  site,
}) => {
  const url = host.serve(new TestRepo({ '.env': 'TOKEN=hunter2\n', 'main.js': 'start();\n' }));
  await app.index(url);
  await page.goto(`${site.url}#repo=${url}&file=.env&at=main`);
  await expect(page.getByRole('alert')).toContainText('.env is not shown at any revision');
  await expect(page.locator('body')).not.toContainText('hunter2');
  await expect(page.getByRole('button', { name: 'Try again' })).toHaveCount(0);
});
