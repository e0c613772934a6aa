import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { narrowed } from './narrow';
import { readingOf } from './reading';

test.each([
  'two\nrows',
  'Error: Failed to lookup view "checkout/summary" in views directory "/srv/app/views"',
  `Error converting value "N/A" to type 'System.Decimal'. Path 'total', line 1, position 33.`,
  'Allow header duplicate methods curl -X POST',
  '-Wall',
  'gcc -Werror',
  'lib/response.js:72:11',
  '    at send (/srv/app/lib/response.js:72:11)',
  'File "app.py", line 3, in main',
  'Unknown option "x"',
  'why is the "size" option not a number',
  '2026-03-14 09:26:53 job OR task -failed',
  '{"msg":"no price"}',
  'word '.repeat(30),
  'requests.exceptions.TooManyRedirects: Exceeded 30 redirects.',
  'Rack::Multipart::LimitError (Too many open files)',
  'web-1  | RuntimeError: Working outside of request context.',
  '127.0.0.1 - - [02/Jan/2027:15:40:00 +0000] "GET /reset?token=1 HTTP/1.1" 200 12',
  'binary file matches (found "x" byte around offset 7)',
])('%j is text', (typed) => expect(readingOf(typed).readAs).toBe('text'));

test.each([
  'where is the cookie signed',
  'retry "connection refused"',
  '"Error: no price"',
  '"lib/response.js:72"',
  '"a.py\\", line 3" lang:py',
  'parse the "x" header value lang:go',
  'cache -mock',
  'cache -db',
  '-mock',
  'how does flask load the config from a file -test',
  '"connection refused" retry with backoff',
  'retry with backoff\n',
  '"a phrase that is still typed',
  'type:commit Error: no price for "hat"',
  'ErrorBoundary',
  'localhost:8080',
  'path:a.js:3',
])('%j is a query', (typed) => expect(readingOf(typed).readAs).toBe('query'));

test('every query in the manual’s tables is read as a query', () => {
  const queries = [...readFileSync('docs/query-language.md', 'utf8').matchAll(/^\| `([^`]+)` /gm)].map(
    ([, one]) => one,
  );
  expect(queries.length).toBeGreaterThan(25);
  expect(queries.filter((query) => readingOf(query).readAs !== 'query')).toEqual([]);
});

test.each([
  ['path:src Error: no price', undefined, 'path:src'],
  ['it breaks\nat once lang:go -is:test', undefined, 'lang:go -is:test'],
  ['it breaks path:src at\nonce', undefined, ''],
  ['Error: cannot read file:///a.js', undefined, ''],
  ['cache path:src', 'text', ''],
  ['cache\npath:"my docs" ext:md', 'text', 'path:"my docs" ext:md'],
])('%j, read as %s, is narrowed by %j', (typed, readAs, syntax) =>
  expect(readingOf(typed, readAs)).toMatchObject({ readAs: 'text', syntax }),
);

test('a filter is added to a text on a row of its own, and replaces one of its kind', () => {
  expect(narrowed(narrowed('Error: no "x"', 'lang:go'), 'lang:rust')).toBe('Error: no "x"\nlang:rust');
});
