import fc from 'fast-check';
import { expect, test } from 'vitest';
import { pathTest } from './filters';
import { parseQuery } from './query';
import { filterText, tokenise } from './tokens';

const shape = (typed) => {
  const { text, clauses, notices } = parseQuery(typed);
  const written = ({ negated, name, value, pattern }) =>
    `${negated ? '-' : ''}${name}=${value ?? `${pattern.source}/${pattern.flags}`}`;
  return [text, ...clauses.map((clause) => clause.map(written).join('|')), ...notices.map(() => '!')].join(' ; ');
};

test.each([
  ['retry with backoff lang:go -is:test', 'retry with backoff ; lang=go ; -is=test'],
  ['file:"my docs/" language:c++ sym:Cart', ' ; path=my docs/ ; lang=c++ ; symbol=Cart'],
  ['"a.b \\"c\\"" case:yes', ' ; text=a\\.b "c"/u'],
  ['/a b[/]\\/$/ -mock', ' ; text=a b[/]\\/$/isu ; -text=mock/iu'],
  ['x (lang:go OR ext:rs) y', 'x y ; lang=go|ext=rs'],
  ['lang:go lang:rust', ' ; lang=go|lang=rust'],
  ['cart OR "shopping bag"', ' ; text=cart/iu|text=shopping bag/iu'],
  ['cart OR basket', 'cart basket'],
  ['/api/users --force a - b', '/api/users --force a - b'],
  ['=>', ' ; text==>/iu'],
  ['std::vector', 'std::vector ; !'],
  ['"half a quo', '"half a quo ; !'],
  ['/unclosed(/', 'unclosed( ; !'],
  ['cart lang: is:nonsense', 'cart ; !'],
])('%s', (typed, expected) => expect(shape(typed)).toBe(expected));

test.each([
  ['SRC/', ['src/a.ts', 'lib/src/b.js']],
  ['^src/', ['src/a.ts']],
  ['*.js', ['lib/src/b.js', '.ci/c.js']],
  ['src/**/*.ts', ['src/a.ts']],
  ['.js$', ['lib/src/b.js', '.ci/c.js']],
])('path:%s', (value, expected) =>
  expect(['src/a.ts', 'lib/src/b.js', '.ci/c.js', 'd.json'].filter(pathTest(value))).toEqual(expected),
);

test('any text is a query, whose tokens are in order and whose patterns compile', () => {
  const piece = fc.oneof(
    fc.constantFrom(...'"/\\-()[]*:{ \n', ' OR ', 'path:', 'is:', 'case:yes', 'constructor:', '\ud83d'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      const typed = pieces.join('');
      const edges = tokenise(typed).flatMap(({ start, end }) => [start, end]);
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      for (const { name, value, pattern } of parseQuery(typed).clauses.flat()) {
        if (pattern) expect(new RegExp(pattern.source, pattern.flags)).toBeInstanceOf(RegExp);
        if (name === 'path') expect(pathTest(value)('a/b.ts')).toBeTypeOf('boolean');
      }
      expect(tokenise(filterText('path', typed))).toMatchObject([{ value: typed }]);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
