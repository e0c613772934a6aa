import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';
import { NOTEBOOK, WEB_APP } from '../../../e2e/support/samples';
import { asMarkdown } from '../../core/excerpt';
import { cellLabel } from '../../core/inclusion/notebook';
import { countMatches } from '../../core/inclusion/typed-patterns';

async function open(files, settings = {}) {
  const [folder, running] = [tempFolder(), await startEngine()];
  writeFiles(folder, files);
  const { id } = await running.addFolder(folder);
  await running.engine.configure(id, settings);
  await running.settled(id);
  return { ...running, id, folder, search: (query) => running.searcher.search(query, { mode: 'keyword' }) };
}

test('a notebook is read as its cells, with their symbols, and without its plot', async () => {
  const { search, searcher, id } = await open({ 'study.ipynb': NOTEBOOK, 'broken.ipynb': '{ "cells": rainfall' });
  const { text, definitions } = await searcher.readFile(id, 'study.ipynb');
  expect(text).toBe(
    '# %% cell 1 [markdown]\n# Rainfall\nIt’s wetter in *autumn*.\n\n# %% cell 2 [python]\n%matplotlib inline\ndef monthly_mean(rows):\n    return sum(rows) / 12\n\n# %% cell 3 [python]\nmonthly_mean([1, 2])\n',
  );
  expect(definitions).toMatchObject([
    { name: 'Rainfall', kind: 'section', line: 2, endLine: 4 },
    { name: 'monthly_mean', kind: 'function', line: 7 },
  ]);
  expect((await search('"autumn"')).hits).toMatchObject([{ language: 'markdown', cell: 1, startLine: 3 }]);
  expect(await search('"def monthly" lang:python')).toMatchObject({
    hits: [{ language: 'python', cell: 2 }],
    notes: [{ kind: 'notebook' }],
  });
  expect((await searcher.symbol(id, 'monthly_mean')).references).toMatchObject([{ line: 11 }]);
  expect((await search('"rainfall" lang:ipynb')).hits).toHaveLength(2);
  expect(cellLabel(1, text)).toBe('cells 1–3');
  expect([(await search('"absent"')).notes, (await search('"absent" ext:md')).notes]).toMatchObject([
    [{ kind: 'notebook' }],
    [],
  ]);
});

test('a NUL in a string, CR line ends and decomposed accents change nothing', async () => {
  const code = 'const dish = "pâté";\n\nexport function serve() {\n  return dish;\n}\n';
  const { search } = await open({
    'plain.ts': code,
    'nul.ts': code.replace('dish;', 'dish + "\0";'),
    'cr.ts': code.replaceAll('\n', '\r'),
    ['décomposé.ts'.normalize('NFD')]: code.normalize('NFD'),
  });
  for (const query of ['"pâté"', '"PÂTÉ"'.normalize('NFD'), '/"pât[eé]|té"/', 'pâté'])
    expect((await search(query)).hits, query).toHaveLength(4);
  expect((await search('"return dish"')).hits.map(({ startLine, symbol }) => `${startLine} ${symbol}`)).toEqual(
    Array(4).fill('4 serve'),
  );
  expect((await search('"dish =" path:décomposé')).hits).toHaveLength(1);
});

test('a regex that asks for carriage returns finds the lines that git grep does, also in an index file', async () => {
  const anyEnds = fc.array(fc.constantFrom('\n', '\r\n', '\r\r\n'), { minLength: 2, maxLength: 6 });
  const texts = fc
    .sample(anyEnds, { seed: 1, numRuns: 30 })
    .map((ends) => ends.map((end, n) => `row${n};${end}`).join(''));
  const source = new TestRepo(
    Object.fromEntries(texts.map((text, n) => [`${n}.txt`, `${n % 2 ? '\ufeff' : ''}${text}`])),
  );
  const [indexing, importing] = [await startEngine(), await startEngine()];
  const { id } = await indexing.addFolder(source.dir);
  await importing.app.importIndex(await indexing.app.exportIndex(id));
  for (const [regex, asGit = regex] of [
    ['\\r$'],
    ['row1;\\x0D'],
    ['row1;\\cM'],
    ['(?<=;)[\\r]$'],
    ['row2;\\r\\n', 'row2;\\r$'],
  ]) {
    const wanted = source.git('grep', '-nP', asGit).match(/\d+\.txt:\d+/g);
    for (const { app } of [indexing, importing]) {
      const { hits, notes } = await app.search(`/${regex}/`, { limit: 500 });
      expect(hits.map(({ path, startLine }) => `${path}:${startLine}`).sort(), regex).toEqual(wanted.sort());
      expect(notes.filter(({ message }) => message.includes('carriage'))).toEqual([]);
    }
  }
  expect((await indexing.app.search('/row1;\\r$/')).hits[0]).toMatchObject({ text: 'row1;', matches: [[0, 5]] });

  const converted = source.commit({ '0.txt': 'one\r\ntwo\r\n'.repeat(9) });
  await indexing.app.update(id);
  expect((await indexing.app.search('type:diff /\\r$/')).commits[0].id).toBe(converted);
});

test('a search that another encoding could spoil says so, and no other does', async () => {
  const { search } = await open({ 'a.c': Buffer.from('2f2f2093fa967b8cea0a696e7420783b0a', 'hex'), 'b.py': 'pass' });
  expect(await search('"日本語"')).toMatchObject({
    hits: [],
    leftOut: { notUtf8: 1 },
    notes: [{ message: expect.stringMatching(/^1 file is not UTF-8/) }],
  });
  for (const query of ['"int x"', '日本語 lang:python']) expect(messagesOf((await search(query)).notes)).toEqual([]);
});

test('files in a search’s scope that were left out for their size or content are counted and named', async () => {
  const { search } = await open({
    ...WEB_APP,
    'data/big.csv': 'needle\n'.repeat(200_000),
    'data/blob.bin': '\0\0needle',
    'web/bundle.js': 'function(needle){return needle+1};'.repeat(2000),
  });
  expect(await search('"needle"')).toMatchObject({
    hits: [],
    leftOut: { count: 3, files: [{ path: 'data/big.csv', reason: expect.stringMatching(/^Too large/) }, {}, {}] },
    notes: [
      {
        message: expect.stringMatching(/^3 files were not searched.*data\/big.csv, data\/blob.bin, web\/bundle.js\.$/),
      },
    ],
  });
  const counts = { 'needle path:data': 2, '/needle/ lang:js': 1, 'needle -ext:csv': 2, 'needle path:src': 0 };
  for (const [query, count] of Object.entries(counts)) expect((await search(query)).leftOut.count, query).toBe(count);
});

test('patterns mean what people mean by them, and each says how many files it matches', async () => {
  const paths = ['src/gen.txt', 'lib/src/gen.txt', 'app/[id]/page.tsx', 'app/new/page.tsx', 'cursor.txt'];
  const modules = ['node_modules/dep/a.js', 'web/node_modules/dep/lib/b.js', 'node_modules/other/c.js'];
  const files = {
    ...Object.fromEntries([...paths, ...modules].map((path) => [path, 'text'])),
    '.cursorignore': './cursor.txt',
  };
  const settings = { exclude: ['./src/gen.txt', 'app/[id]/page.tsx'], include: ['**/node_modules/dep/**'] };
  const { paths: found, engine, id } = await open(files, settings);
  expect((await found('/^text/')).sort()).toEqual([
    'app/new/page.tsx',
    'lib/src/gen.txt',
    'node_modules/dep/a.js',
    'web/node_modules/dep/lib/b.js',
  ]);
  const listed = (await engine.files(id)).map(({ path }) => path);
  const counts = [...settings.exclude, ...settings.include, '*.tsx', 'nope/'].map(
    (pattern) => countMatches(pattern, listed).files,
  );
  expect(counts).toEqual([1, 1, 2, 2, 0]);
  expect(countMatches('node_modules/other/c.js', listed)).toEqual({ files: 0, folders: 1 });
});

test.each([
  ['src/a_b.py', 'src/a_b.py:1-2'],
  ['pkg/__init__.py', '` pkg/__init__.py:1-2 `'],
  ['[x](y) `z`\n# <b>.md', '`` [x](y) `z`\\n# <b>.md:1-2 ``'],
])('copied as Markdown, the path %j stays text', (path, line) => {
  expect(asMarkdown({ path, startLine: 1, endLine: 2, text: 'a', language: 'other' })).toBe(
    `${line}\n\`\`\`\na\n\`\`\``,
  );
});

test('a file that cannot be searched is told of, though nothing else changed with its coming', async () => {
  const { engine, id, folder, search, settled } = await open({ 'a.txt': 'rain' }, { autoUpdate: 'off' });
  writeFiles(folder, { 'big.csv': 'rain\n'.repeat(300_000) });
  expect(await engine.check(id)).toMatchObject({ isStale: false, leftOutDiffers: true });
  expect(messagesOf((await search('rain')).notes).join()).toMatch(/cannot be searched have come or gone/);
  await engine.configure(id, { autoUpdate: 'always' });
  await settled(id);
  expect((await search('rain')).leftOut.files).toMatchObject([{ path: 'big.csv' }]);
  expect((await engine.check(id)).leftOutDiffers).toBeUndefined();
});

test('an unfinished cell, a pasted image, format 3 and several NULs hide nothing', async () => {
  const image = `![plot](data:image/png;base64,${'iVBOR'.repeat(6000)})`;
  const cells = ['x = (1,', 'def later(): pass'].map((source) => ({ cell_type: 'code', source }));
  const { search } = await open({
    'new.ipynb': JSON.stringify({ cells: [{ cell_type: 'markdown', source: image }, ...cells] }),
    'old.ipynb': JSON.stringify({
      worksheets: [{ cells: [{ cell_type: 'code', input: ['def later(): pass'], outputs: [image] }] }],
    }),
    'nul.ts': 'export const a = "\0", b = "\0", c = "\0"; export function later() {}',
  });
  expect((await search('symbol:later')).hits.map(({ path }) => path).sort()).toEqual([
    'new.ipynb',
    'nul.ts',
    'old.ipynb',
  ]);
  expect((await search('"iVBOR"')).hits).toEqual([]);
});
