import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { gitHost } from '../../../e2e/support/servers';
import { queryForSelection } from './selected-text';

test.each([
  ['  wsgi_app\n', 'wsgi_app'],
  ['Flask.make_response', 'Flask.make_response'],
  ['Where is the\n  cookie signed?', 'Where is the cookie signed?'],
  [' \n', ''],
])('%j is ranked', (selected, query) => expect(queryForSelection(selected)).toEqual({ q: query }));

test.each(['Error: no "x"', 'at f (a.js:1:2) at g (b.js:3:4)', 'It breaks. '.repeat(30).trim()])('%j is text', (q) =>
  expect(queryForSelection(q)).toEqual({ q, readAs: 'text' }),
);

test('selected code finds its own line and no other, whatever query syntax it looks like', async () => {
  const lines = [
    'path:src -lang:js',
    'left OR right',
    '-negated word',
    'rm -rf',
    '/a+b/.test(x)',
    String.raw`say("a \"b\" \\ c")`,
    '(unclosed "quote',
    "it's `x` || y",
  ];
  const host = await gitHost();
  const { index, searcher } = await startEngine();
  await index(host.serve(new TestRepo({ 'a.txt': lines.join('\n') })));
  const found = async (selected) => (await searcher.search(queryForSelection(selected).q)).hits.map(({ text }) => text);
  for (const line of lines) expect(await found(`\t${line} `), line).toEqual([line]);
  expect(await found(`${lines[3]}\r\n${lines[4]}\r\n`)).toEqual([lines[4]]);
  host.close();
});
