import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';

const named = (...paths) => Object.fromEntries(paths.map((path) => [path, `text of ${path}\n`]));

async function filesOf(folder, settings = {}, preferences = {}) {
  const { engine, addFolder } = await startEngine();
  const { id } = await addFolder(folder);
  await engine.setPreferences(preferences);
  await engine.configure(id, settings);
  await engine.settled(id);
  return engine.files(id);
}

const indexed = (files) => files.filter(({ status }) => status === 'indexed').map(({ path }) => path);

test('ignore rules give the files that git ls-files gives', async () => {
  const folders = fc.array(fc.constantFrom('a', 'b', 'A', 'a b', '[x]'), { maxLength: 3 });
  const inFolder = (name) => fc.tuple(folders, name).map(([parts, last]) => [...parts, last].join('/'));
  const anyPath = inFolder(fc.constantFrom('x.ts', 'y.log', 'X.TS', '#z', '!z', 'é.ts'));
  const anySegment = fc.constantFrom(
    'a',
    'b',
    'a b',
    '*',
    '**',
    '?',
    '*.ts',
    '*.log',
    'x.*',
    '[ab]',
    '[!a]',
    '[a-c]*',
    '\\[x]',
    '[x',
    '\\#z',
    '#z',
    '\\!z',
    'y.log ',
    '[[:upper:]]*',
  );
  const anyRule = fc
    .tuple(
      fc.constantFrom('', '', '!'),
      fc.constantFrom('', '', '/'),
      fc.array(anySegment, { minLength: 1, maxLength: 3, size: 'xsmall' }),
      fc.constantFrom('', '', '/'),
    )
    .map(([not, anchor, parts, slash]) => not + anchor + parts.join('/') + slash);
  const anyRules = fc.array(anyRule, { maxLength: 5 }).map((rules) => rules.join('\n'));
  await fc.assert(
    fc.asyncProperty(
      fc.array(anyPath, { maxLength: 4 }),
      fc.array(anyPath, { minLength: 25, maxLength: 40 }),
      fc.dictionary(fc.constantFrom('.gitignore', 'a/.gitignore', 'a/b/.gitignore', '.git/info/exclude'), anyRules, {
        minKeys: 2,
      }),
      async (tracked, untracked, ignoreFiles) => {
        const repo = new TestRepo(named(...tracked));
        repo.write({ ...named(...untracked), ...ignoreFiles });
        const listed = repo.git('ls-files', '-coz', '--exclude-standard').split('\0').filter(Boolean);
        expect(indexed(await filesOf(repo.dir))).toEqual(listed.sort());
      },
    ),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 80) },
  );
}, 600_000);

test.each([
  [{ '.gitignore': 'p/*\n!p/keep' }, ['p/keep/a.ts'], ['p/drop/b.ts']],
  [{ '.gitignore': '/*\n!/src/' }, ['src/a.ts'], ['b.ts', 'lib/c.ts']],
  [{ '.gitignore': 'out/\n!out/a.ts' }, ['b.ts'], ['out/a.ts']],
  [{ 'a/.gitignore': '*' }, ['b.ts'], ['a/b.ts']],
  [{ '.gitignore': '\ufeffone.ts\r\n[oops\r\ntwo.ts\r\n' }, ['three.ts'], ['one.ts', 'two.ts']],
  [{ '.prettierignore': '*' }, ['a.ts'], []],
  [
    { '.tidemarkignore': 'a.ts', '.contextignore': 'b.ts', 'lib/.rooignore': 'c.ts' },
    ['c.ts'],
    ['a.ts', 'b.ts', 'lib/c.ts'],
  ],
  [
    {},
    ['.github/workflows/ci.yml', '.env.example', 'NOTES.weird'],
    ['node_modules/x/i.js', '.env', 'a/.ENV.local', 'id_rsa', 'Cargo.lock'],
  ],
])('%j keeps %j and leaves out %j', async (rules, kept, dropped) => {
  const folder = tempFolder();
  writeFiles(folder, { ...named(...kept, ...dropped), ...rules });
  expect(indexed(await filesOf(folder)).filter((path) => !(path in rules))).toEqual(kept.toSorted());
});

test('a folder’s name alone never drops tracked source, and what is no file is listed with its reason', async () => {
  const repo = new TestRepo(named('src/build/b.ts', 'src/bin/c.rs', 'vendor/d.go'));
  symlinkSync('src', join(repo.dir, 'link'));
  repo.commit({
    '.gitignore': 'build/\n',
    'big.txt': 'a\n'.repeat(2 ** 20),
    'film.mp4': 'version https://git-lfs.github.com/spec/v1\n',
  });
  repo.git('update-index', '--add', '--cacheinfo', `160000,${repo.head},module`);
  repo.git('commit', '-qm', 'submodule');
  repo.write(named('src/build/out.js', 'vendor/more/e.go'));
  expect((await filesOf(repo.dir)).map(({ path, reason }) => `${path} ${reason?.split(':')[0] ?? ''}`.trim())).toEqual([
    '.gitignore',
    'big.txt Too large',
    'film.mp4 Git LFS pointer',
    'link Symlink',
    'module Submodule',
    'src/bin/c.rs',
    'src/build/b.ts',
    'src/build/out.js Ignored by “build/” in .gitignore',
    'vendor/d.go',
    'vendor/more/ Ignored by “vendor/” in the defaults',
  ]);
});

test('include wins over ignore rules and defaults, and admits a secret only by its exact path', async () => {
  const folder = tempFolder();
  const kept = ['conf/.env', 'dist/api.d.ts', 'docs/keep.md', 'node_modules/mine/i.js', 'src/a.ts'];
  writeFiles(folder, {
    ...named(
      ...kept,
      'conf/b.pem',
      'dist/app.js',
      'docs/old.md',
      'node_modules/x/y.d.ts',
      'node_modules/mine/i.log',
      'a.snap',
    ),
    '.gitignore': 'dist\n.gitignore',
  });
  const settings = {
    include: ['*.d.ts', 'node_modules/mine/', 'conf/', 'conf/.env', 'docs/keep.md'],
    exclude: ['docs/', '*.log'],
  };
  expect(indexed(await filesOf(folder, settings, { exclude: ['*.snap'] }))).toEqual(kept);
});

test('a folder with nothing to index says why', async () => {
  const folder = tempFolder();
  writeFiles(folder, { 'photo.jpg': '\0' });
  const { addFolder, searcher } = await startEngine();
  await addFolder(folder);
  expect(messagesOf((await searcher.search('photo')).notes).join()).toMatch(/Nothing to index.*photo.jpg \(Binary/);
});
