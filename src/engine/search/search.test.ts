import { cpSync } from 'node:fs';
import { describe, expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { functionsFile, manyFiles, WEB_APP } from '../../../e2e/support/samples';
import { groupBy } from '../../core/collections';
import { likeText } from '../../core/query/like-text';

describe('phrases and regexes', async () => {
  const source = new TestRepo();
  cpSync('src/core', `${source.dir}/core`, { recursive: true });
  source.commit({
    'odd.txt': `ÉCOLE école\n\n  \nlast line, no break\t${'x'.repeat(4000)} needle ${'y'.repeat(4000)}`,
  });
  const { addFolder, searcher } = await startEngine();
  await addFolder(source.dir);

  test.each([
    ['"oat32arr"', '-iF', 'oat32arr'],
    ['"ADONLY string[]"', '-iF', 'ADONLY string[]'],
    ['"Map" case:yes', '-F', 'Map'],
    ['"needle"', '-iF', 'needle'],
    ['/^export (function|class) [a-f]/', '-iE', '^export (function|class) [a-f]'],
    ['/[^;]\\s+$/', '-iE', '[^;]\\s+$'],
    ['/^ +$/', '-E', '^ +$'],
    ['/[[:upper:]]{4,}_/ case:yes', '-E', '[[:upper:]]{4,}_'],
    ['/\\) {$/', '-E', '\\) \\{$'],
    ['/.*regex/', '-iE', '.*regex'],
    ['/\\<span\\>/i case:yes', '-iE', '\\<span\\>'],
    ['/(?<!\\w)Map(?!<)/ case:yes', '-P', '(?<!\\w)Map(?!<)'],
    ['"throw" OR /catch \\(/', '-iE', 'throw|catch \\('],
  ])('%s finds the lines that git grep finds', async (query, flags, pattern) => {
    const { hits } = await searcher.search(query, { limit: 1e5 });
    const expected = source.git('grep', '-n', flags, '-e', pattern).split('\n');
    expect(hits.map(({ path, startLine }) => `${path}:${startLine}`).sort()).toEqual(
      expected.map((line) => line.split(':', 2).join(':')).sort(),
    );
    for (const { path, startLine, text } of hits)
      expect(expected.find((line) => line.startsWith(`${path}:${startLine}:`))).toContain(text.trimEnd());
  });

  test('a file’s lines come whole and in order, and the one file that a limit cuts is named', async () => {
    const all = (await searcher.search('"remembered("', { limit: 1e5 })).hits;
    const files = [...groupBy(all, ({ path }) => path).values()];
    expect(files.flatMap((hits) => hits.toSorted((a, b) => a.startLine - b.startLine))).toEqual(all);
    expect(files.map(([{ linesInFile }]) => linesInFile)).toEqual(files.map(({ length }) => length));
    const cut = all.findIndex(({ linesInFile }) => linesInFile > 1);
    const { hits, notes } = await searcher.search('"remembered("', { limit: cut + 1 });
    expect([hits.length, messagesOf(notes).join()]).toEqual([
      cut + 1,
      expect.stringContaining(`${all[cut].path} has ${all[cut].linesInFile - 1} more line`),
    ]);
  });

  test('a regex across lines gives each line of a match, with its part of it', async () => {
    const { hits } = await searcher.search('/école\\n\\s+last/');
    expect(hits.map(({ startLine, matches }) => [startLine, matches])).toEqual([
      [1, [[6, 11]]],
      [2, [[0, 0]]],
      [3, [[0, 2]]],
      [4, [[0, 4]]],
    ]);
  });

  test('a long line gives a window around its match, and a capped count says so', async () => {
    expect((await searcher.search('"needle" ext:txt')).hits[0].text).toMatch(/^x{100,200} needle y+$/);
    const { hits, notes, total, hasMore } = await searcher.search('"const"', { limit: 3 });
    expect([hits.length, hasMore, messagesOf(notes)]).toEqual([
      3,
      true,
      [expect.stringContaining(`capped at 3 of ${total.lines.toLocaleString('en')}`)],
    ]);
  });
});

describe('filters', async () => {
  const source = new TestRepo({
    ...WEB_APP,
    ...manyFiles(60),
    'lib/copy.go': WEB_APP['src/retry.go'],
    'tools/ready.py': '# The input is ready.\n',
  });
  const { addFolder, engine, searcher, paths } = await startEngine();
  source.write({ 'src/wip.js': functionsFile('wip', 1) });
  await addFolder(source.dir);
  await addFolder(new TestRepo({ 'cookie.rb': 'def sign_cookie; end' }, { name: 'bakery' }).dir);

  test.each([
    ['input ready lang:python', ['tools/ready.py']],
    ['cookie is:test', ['test/session.test.js']],
    ['cookie -is:test -repo:bakery', ['src/session.js']],
    ['cookie repo:bake', ['cookie.rb']],
    ['nginx is:doc', ['README.md']],
    ['input is:changed', ['src/wip.js']],
    ['attempts ext:GO', ['lib/copy.go', 'src/retry.go']],
    ['attempts -path:lib/', ['src/retry.go']],
    ['symbol:signCookie', ['cookie.rb', 'src/session.js']],
    ['"hmac" -"secret"', ['src/crypto.js']],
    ['"hmac" "secret"', ['src/session.js']],
    ['lang:ruby OR path:*.md', ['README.md', 'cookie.rb']],
    ['garag', ['src/garage.py']],
  ])('%s', async (query, expected) => expect((await paths(query, { mode: 'keyword' })).sort()).toEqual(expected));

  test.each([
    ['cookie is:tset', [], 'is:tset matches nothing. It can be test, doc'],
    ['cookie -is:tset', [], 'is:tset matches nothing'],
    ['"hmac" NOT (is:tset OR ext:rb)', [], 'is:tset matches nothing'],
    ['is:tset OR lang:ruby', ['cookie.rb'], 'is:tset matches nothing'],
    ['-is:tset OR lang:ruby', ['cookie.rb'], 'is:tset matches nothing'],
    ['cookie -lang:rubby', [], 'No language is called “rubby”'],
    ['"HMAC" case:yse', [], 'case:yse matches nothing. It can be yes or no.'],
    ['cookie like:src/absent.js', [], 'like:src/absent.js names no indexed lines'],
    ['"hmac" like:src/session.js:9000', [], 'like:src/session.js:9000 names no indexed lines'],
    ['cookie -like:src/session.js', [], 'like: cannot be negated'],
    ['cookie NOT like:src/session.js', [], 'like: cannot be negated'],
  ])('a filter that cannot be obeyed widens nothing: %s', async (query, expected, why) => {
    expect(await paths(query)).toEqual(expected);
    expect(messagesOf((await searcher.search(query)).notes)).toEqual([expect.stringContaining(why)]);
  });

  test('a hit’s explanation adds up to its score', async () => {
    const { hits } = await searcher.search('sign the cookie', { explain: true });
    for (const { why, score } of hits) expect(why.reduce((total, { points }) => total + points, 0)).toBeCloseTo(score);
    expect(hits[0].why.length).toBeGreaterThan(3);
  });

  test('like: finds similar code, but not the example', async () => {
    const found = await paths('like:app/src/session.js:3-6');
    expect(found.slice(0, 3)).toContain('cookie.rb');
    expect(found).not.toContain('src/session.js');
  });

  test('words that are nowhere give a notice, and hits never overlap', async () => {
    expect(messagesOf((await searcher.search('zebra xylophone')).notes).join()).toMatch(/weak matches/);
    source.write({ 'log.txt': 'a zebra walks by\n'.repeat(200) });
    await engine.update((await engine.repos())[0].id);
    const hits = (await searcher.search('zebra path:log.txt')).hits.toSorted((a, b) => a.startLine - b.startLine);
    expect(hits.length).toBeGreaterThan(0);
    expect(hits.slice(1).filter((hit, i) => hit.startLine <= hits[i].endLine)).toEqual([]);
  });
});

test('the pages of an exact search add up to its whole answer', async () => {
  const { addFolder, searcher } = await startEngine();
  // The tests match best by keywords and still come last, so the first page is from far down that list.
  const files = Array.from({ length: 300 }, (_, i) => [
    [`tests/test_${i}.py`, `needle(needle, ${i})\n`],
    [`src/step${i}.py`, `needle(${'padding, '.repeat(i % 40)}${i})\n`],
  ]);
  await addFolder(new TestRepo(Object.fromEntries(files.flat())).dir);
  const hits = async (options) =>
    (await searcher.search('"needle"', options)).hits.map(({ path, score }) => [path, score]);
  const pages = [];
  for (let offset = 0; offset < 600; offset += 100) pages.push(...(await hits({ limit: 100, offset })));
  expect(new Set(pages.map(([path]) => path)).size).toBe(600);
  expect(pages).toEqual(await hits({ limit: 600 }));
});

test('a part of a name after symbol: finds each definition, not one a file', async () => {
  const { addFolder, searcher } = await startEngine();
  const body = '    value = value + 1\n'.repeat(45);
  const text = (i) => ['open', 'close', 'read'].map((verb) => `def ${verb}_eloquent_${i}(value):\n${body}`).join('\n');
  await addFolder(new TestRepo(Object.fromEntries(Array.from({ length: 8 }, (_, i) => [`m${i}.py`, text(i)]))).dir);
  const { hits } = await searcher.search('symbol:loquen', { limit: 100 });
  expect(new Set(hits.map(({ symbol }) => symbol)).size).toBe(24);
});

test('like: tells repos of one name apart by their ids, and says when it cannot', async () => {
  const { addFolder, searcher } = await startEngine();
  const repos = [];
  for (const words of ['apple pie baking', 'engine wheel motor'])
    repos.push(await addFolder(new TestRepo({ 'example.txt': words, [`${words}.txt`]: `${words} again` }).dir));
  const found = [];
  for (const repo of repos) found.push((await searcher.search(likeText(repo, repos, 'example.txt:1'))).hits[0].path);
  expect(found).toEqual(['apple pie baking.txt', 'engine wheel motor.txt']);
  expect(messagesOf((await searcher.search('like:app/example.txt')).notes).join()).toContain(
    'fits files in several repos',
  );
});

test('a repo that lacks the ref of changed: gives no hits, also where that is negated', async () => {
  const { addFolder, app } = await startEngine();
  const [tagged, other] = [new TestRepo({ 'old.js': 'needle' }), new TestRepo({ 'other.js': 'needle' })];
  tagged.git('tag', 'v1');
  tagged.commit({ 'new.js': 'needle' });
  for (const { dir } of [tagged, other]) await addFolder(dir);
  const { hits, notes } = await app.search('"needle" -changed:v1');
  expect(hits.map(({ path }) => path)).toEqual(['old.js']);
  expect(messagesOf(notes)).toEqual([expect.stringContaining('was not searched')]);
  expect((await app.search('"needle" -changed:previous')).hits).toHaveLength(3);
});
