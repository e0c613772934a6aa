import { expect, test } from 'vitest';
import { documentationOf } from './documentation';

test.each([
  [
    'typescript',
    'a();\n  /**\n   * Adds.\n   *   Indented.\n   */\n  @logged\n  add(\n    a,\n  ) {\n  }',
    7,
    'add(\n  a,\n)',
    'Adds.\n  Indented.',
  ],
  ['javascript', '/** One line. */\nconst f = () => 1;', 2, 'const f = () => 1;', 'One line.'],
  ['javascript', '// Of the file.\n\nfunction f() {\n}', 3, 'function f()', ''],
  [
    'python',
    '@cached\ndef f(\n    a,\n):\n    """Adds.\n\n    More.\n    """\n    return a',
    2,
    'def f(\n    a,\n):',
    'Adds.\n\nMore.',
  ],
  ['python', 'class A:\n    """Of the class."""\n    def f(self):\n        pass', 3, 'def f(self):', ''],
  ['python', '#: The limit.\nLIMIT = 3', 2, 'LIMIT = 3', 'The limit.'],
  ['go', '// Retry calls work\n// again.\nfunc Retry() {\n}', 3, 'func Retry()', 'Retry calls work\nagain.'],
  ['rust', '/// Adds.\n#[inline]\npub fn add() -> u8 {\n}', 3, 'pub fn add() -> u8', 'Adds.'],
  ['ruby', '# Adds.\ndef add(a)\nend', 2, 'def add(a)', 'Adds.'],
])('in %s: %j', (language, text, line, signature, doc) => {
  const rows = text.split('\n');
  expect(documentationOf(rows, { line, endLine: rows.length }, language)).toEqual({ signature, doc });
});
