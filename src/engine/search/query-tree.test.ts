import fc from 'fast-check';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { tempFolder, writeFiles } from '../../../e2e/support/git';
import { messagesOf } from '../../../e2e/support/notes';

const NAMES = ['alpha', 'beta', 'gamma'];
const WORDS = ['needle', 'thread', 'Cloth', 'pin'];
/** Each file is one chunk, so a symbol's scope is its whole file. */
const anyFile = fc.array(
  fc.oneof(
    fc.constantFrom(...NAMES).map((name) => `function ${name}() {}`),
    fc.subarray(WORDS, { minLength: 1, maxLength: 2 }).map((words) => `// ${words.join(' ')}`),
  ),
  { minLength: 1, maxLength: 4 },
);
const files = fc
  .sample(anyFile, { seed: 1, numRuns: 40 })
  .map((lines, i) => ({ path: `${['src', 'lib', 'app/(auth)'][i % 3]}/f${i}.${i % 2 ? 'js' : 'ts'}`, lines }));
const folder = tempFolder();
writeFiles(folder, Object.fromEntries(files.map(({ path, lines }) => [path, lines.join('\n')])));
const { addFolder, searcher, paths } = await startEngine();
await addFolder(folder);

const byLine = (typed, regex) => ({ typed, regex, holds: ({ lines }) => lines.some((line) => regex.test(line)) });
const byPath = (typed, regex) => ({ typed, holds: ({ path }) => regex.test(path) });
const LEAVES = [
  ...WORDS.map((word) => byLine(`"${word}"`, new RegExp(word, 'i'))),
  byLine('(needle OR pin) OR "absent"', /needle|pin/),
  byLine('/(needle|pin) \\w/', /(needle|pin) \w/),
  byLine('/thread(?! cl)/', /thread(?! cl)/i),
  ...NAMES.map((name) => ({ typed: `symbol:${name}`, holds: ({ lines }) => lines.join().includes(name) })),
  byPath('path:src/*.js', /^src.*js$/),
  byPath('path:app/(auth)', /^app/),
  byPath('path:.ts$', /ts$/),
];
const { tree: anyTree } = fc.letrec((tie) => ({
  tree: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom(...LEAVES),
    fc.record({ all: fc.array(tie('tree'), { minLength: 2, maxLength: 3 }), by: fc.constantFrom(' ', ' AND ') }),
    fc.record({ any: fc.array(tie('tree'), { minLength: 2, maxLength: 3 }) }),
    fc.record({ not: tie('tree'), by: fc.constantFrom('-', 'NOT ') }),
  ),
}));

const typedAs = ({ typed, all, any, not, by }) =>
  typed ?? (not ? `(${by}(${typedAs(not)}))` : `(${(all ?? any).map(typedAs).join(by ?? ' OR ')})`);

const holds = ({ holds: leaf, all, any, not }, file) =>
  leaf?.(file) ??
  (not ? !holds(not, file) : all ? all.every((one) => holds(one, file)) : any.some((one) => holds(one, file)));

/** The regexes of the branches that hold, outside negations. */
const soughtIn = (tree, file) =>
  holds(tree, file) ? (tree.regex ?? (tree.all ?? tree.any ?? []).flatMap((one) => soughtIn(one, file))) : [];

test('a tree of AND, OR and NOT finds the files and lines that a naive evaluator does', () =>
  fc.assert(
    fc.asyncProperty(anyTree, async (tree) => {
      const { hits, notes } = await searcher.search(typedAs(tree), { limit: 1000 });
      const expected = files.filter((file) => holds(tree, file));
      expect([[...new Set(hits.map(({ path }) => path))].sort(), messagesOf(notes)]).toEqual([
        expected.map(({ path }) => path).sort(),
        [],
      ]);
      for (const file of expected) {
        const regexes = [soughtIn(tree, file)].flat();
        const lines = file.lines.flatMap((line, i) => (regexes.some((regex) => regex.test(line)) ? i + 1 : []));
        const found = hits
          .filter(({ path, matches }) => path === file.path && matches?.length)
          .map((hit) => hit.startLine);
        expect(found).toEqual(expect.arrayContaining(lines));
      }
    }),
    { seed: 1, numRuns: 400 },
  ));

test('a symbol beside OR is shown by its definition, and a branch that fails gives no lines', async () => {
  const texts = async (query) => new Set((await searcher.search(query, { limit: 1000 })).hits.map(({ text }) => text));
  expect(await texts('symbol:alpha OR "// pin"')).toEqual(new Set(['function alpha() {}', '// pin']));
  expect(await texts('("needle" path:nowhere) OR "// pin"')).toEqual(new Set(['// pin']));
  expect((await paths('symbol:alpha OR path:lib/')).length).toBeGreaterThan((await paths('symbol:alpha')).length);
});
