import { runInNewContext } from 'node:vm';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { parseQuery } from '../query/query';
import { Message } from './messages';
import { cluesFor, evidenceAt } from './placement';
import { readReport } from './report';
import { templatesIn } from './templates';

const PIECES = [
  ...[
    'at ',
    ' ',
    '\n',
    '\t',
    'File "',
    '", line ',
    ', in ',
    '#0 ',
    '0x1f',
    ' in ',
    'a.py',
    'a.js',
    'A.b',
    'x/',
    '@',
    '::',
    '1',
    ':1',
  ],
  ...[
    '(',
    ')',
    '[',
    ']',
    '<',
    '>',
    '{',
    '}',
    '${',
    '"',
    "'",
    '`',
    '\\',
    '\\n',
    '"a":"',
    '%s',
    '+',
    '=',
    ',',
    '.',
    '/*',
    '/',
    '#',
    '"""',
  ],
  ...['Error: ', 'Caused by', '<!--', '```', '\x1b[', 'path:a', '-', 'word', 'é', '\ud83d', '$', '?', '0: ', 'ERROR'],
];
const LANGUAGES = ['javascript', 'python', 'ruby', 'csharp', 'rust', 'php', 'go', 'xml', 'ini'];

function readAll(text) {
  const { paste } = parseQuery(text, 'text');
  readReport(paste);
  const templates = LANGUAGES.flatMap((language) => templatesIn(text, language));
  for (const message of paste.messages.map((row) => new Message(row)))
    for (const template of templates.slice(0, 50)) message.match(template);
  const rows = text.split('\n', 50);
  for (const frame of paste.frames.slice(0, 5)) [cluesFor(frame, { rows, definitions: [] }), evidenceAt(frame, rows)];
  return { paste, templates, readAs: parseQuery(text).readAs };
}

const anyText = (maxLength) =>
  fc.array(fc.constantFrom(...PIECES), { minLength: 1, maxLength, size: 'max' }).map((pieces) => pieces.join(''));

test('any text is read, with real line numbers and strings that lie within it', () =>
  fc.assert(
    fc.property(anyText(60), (text) => {
      const { paste, templates } = readAll(text);
      for (const { line = 1 } of paste.frames) expect(Number.isInteger(line) && line > 0).toBe(true);
      for (const { start, end } of templates) expect(start >= 0 && start < end && end <= text.length).toBe(true);
    }),
    { seed: 1, numRuns: 1500 },
  ));

// A reader that is quadratic takes minutes on such a text, and a linear one milliseconds, so the limit only stops a hang.
test('100 KB of one repeated pattern is read to its end', () => {
  const patterns = [...PIECES, ...fc.sample(anyText(4), { seed: 1, numRuns: 40 })];
  for (const pattern of patterns) {
    const text = pattern.repeat(100_000 / pattern.length);
    const { readAs } = runInNewContext('run()', { run: () => readAll(text) }, { timeout: 20_000 });
    expect(['query', 'text'], pattern).toContain(readAs);
  }
}, 240_000);
