import fc from 'fast-check';
import { expect, test } from 'vitest';
import { conditionsIn } from './expression';
import { pathTest } from './filters';
import { parseQuery } from './query';
import { filterText, tokenise } from './tokens';

function written({ name, value, pattern, operand, operands }) {
  if (operand) return `-${written(operand)}`;
  if (!operands) return `${name}=${value ?? `${pattern.source}/${pattern.flags}`}`;
  return name === 'or' ? operands.map(written).join('|') : `(${operands.map(written).join(' ')})`;
}

const shape = (typed) => {
  const { text, expression, notices } = parseQuery(typed);
  const parts = expression.name === 'and' ? expression.operands : [expression];
  return [text, ...parts.map(written), ...notices.map(() => '!')].join(' ; ');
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
  ['std::vector', 'std::vector'],
  ['"half a quo', '"half a quo ; !'],
  ['/unclosed(/', 'unclosed( ; !'],
  ['cart lang: is:nonsense', 'cart ; is=nonsense ; !'],
  ['(lang:go cache) OR (ext:rs -"x")', ' ; (lang=go text=cache/iu)|(ext=rs -text=x/iu)'],
  ['a -(path:x OR (path:y/(z) ext:c))', 'a ; -path=x|(path=y/(z) ext=c)'],
  ['NOT NULL AND NOT ext:sql AND "x"', 'NOT NULL ; -ext=sql ; text=x/iu'],
  ['(ext:c OR ext:h', ' ; ext=c|ext=h ; !'],
  ['if (a && b) f(x)', 'if (a && b) f(x)'],
  ['(auth)/page ({ path:app/(auth)/*.tsx', '(auth)/page ({ ; path=app/(auth)/*.tsx'],
  ['/word/i case:yes', ' ; text=word/isu'],
  ['/(?i)a/ /(?-i)b/', ' ; text=a/isu ; text=b/su'],
  ['/src/ui /assets/img', '/src/ui /assets/img'],
  ['/=\\> \\<\\/a/ /word/m', ' ; text==\\> \\<\\/a/is ; text=word/isu'],
  [
    '"x" -(a OR b) ((c OR d) e) OR "y"',
    ' ; text=x/iu ; -text=a/iu|text=b/iu ; (text=c/iu|text=d/iu text=e/iu)|text=y/iu',
  ],
  ['NOT NOT "x")', ' ; text=x/iu ; !'],
  ['"x" or "y" NOT z', 'or NOT z ; text=x/iu ; text=y/iu ; ! ; !'],
  ['path:(a OR b)', ' ; path=(a|text=b\\)/iu ; !'],
  ['/[[:nothing:]]/ /a\\Kb/', '[[:nothing:]] a\\Kb ; ! ; !'],
  ['/a\\n.b/ /a[^\\n]\\\\n/ /a.*b/s', ' ; text=a\\n.b/imu ; text=a[^\\n]\\\\n/isu ; text=a.*b/imsu'],
  ['/a\\r$/ /b\\r?$/ /[\\r]/', ' ; text=a\\r$/isu ; text=b\\r?$/isu ; text=[\\r]/isu'],
  ['/a+ b/x', ' ; text=a+ b/isu ; !'],
  ['/a/b.*/', '/a/b.*/ ; !'],
  ['path:a|b', ' ; path=a|b ; !'],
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

test.each([
  ['src/*.py', ['src/a.py', 'src/flask/b.py']],
  ['app/(auth)/*.tsx', ['app/(auth)/login/page.tsx']],
  ['app/[id]/*', ['app/[id]/page.tsx']],
  ['a?.py', []],
  ['src/[!a]*.py', ['src/flask/b.py']],
  ['src/[ab].py', ['src/a.py']],
  ['[id]', ['app/[id]/page.tsx']],
])('path:%s is read as git reads it', (value, expected) => {
  const paths = [
    'src/a.py',
    'src/flask/b.py',
    'x/src/y/c.py',
    'app/(auth)/login/page.tsx',
    'app/auth/page.tsx',
    'app/[id]/page.tsx',
  ];
  expect(paths.filter(pathTest(value))).toEqual(expected);
});

test('any text is a query, whose tokens are in order and whose patterns compile', () => {
  const piece = fc.oneof(
    fc.constantFrom(...'"/\\-()[]*:{ \n', ' OR ', 'NOT ', 'path:', 'is:', 'case:yes', 'constructor:', '\ud83d'),
    fc.string({ unit: 'binary', maxLength: 3 }),
  );
  fc.assert(
    fc.property(fc.array(piece, { maxLength: 30, size: 'max' }), (pieces) => {
      const typed = pieces.join('');
      const edges = tokenise(typed).flatMap(({ start, end }) => [start, end]);
      expect(edges).toEqual(edges.toSorted((a, b) => a - b));
      for (const { name, value, pattern } of conditionsIn(parseQuery(typed).expression)) {
        if (pattern) expect(new RegExp(pattern.source, pattern.flags)).toBeInstanceOf(RegExp);
        if (name === 'path') expect(pathTest(value)('a/b.ts')).toBeTypeOf('boolean');
      }
      expect(tokenise(filterText('path', typed))).toMatchObject([{ value: typed }]);
    }),
    { seed: 1, numRuns: 3000 },
  );
});
