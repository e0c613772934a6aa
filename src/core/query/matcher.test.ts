import fc from 'fast-check';
import { expect, test, vi } from 'vitest';
import { docsHolding, TrigramsBuilder } from '../ngram/trigrams';
import { decodeList, listsIn } from '../segment/postings';
import { scanText } from '../text-scan';
import { backtrack } from './backtrack';
import { Matcher, REGEX_TASKS } from './matcher';
import { phrasePattern, regexPattern } from './pattern';

function indexTrigrams(texts) {
  const builder = new TrigramsBuilder();
  for (const [doc, text] of texts.entries()) builder.add(doc, scanText(text, { withTrigrams: true }).trigrams);
  return builder.build();
}

const inThread = {
  findLinear: async (pattern, texts) => REGEX_TASKS.findLinear(pattern, texts),
  backtrack: async (pattern, texts) => ({ found: backtrack(pattern, texts, () => {}), isWhole: true }),
};
const joined = (piece, maxLength) =>
  fc.array(piece, { minLength: 1, maxLength, size: 'max' }).map((all) => all.join(''));

const WORDS = ['abc', 'ABd', 'bcd', 'kiss', 'é', 'É', 'e\u0301', 'σος', 'ΣΟΣ', '日本語', '🎉', ' ', '1', '_', '-'];
const anyText = joined(fc.constantFrom(...WORDS, '\n', '\n', '\u00a0', '\r', '{'), 14);
const { regex: anyRegex } = fc.letrec((tie) => ({
  atom: fc.oneof(
    { maxDepth: 1 },
    fc.constantFrom(
      ...WORDS,
      ...WORDS,
      '.',
      '\\w',
      '\\s',
      '\\S',
      '[^a\\s]',
      '[\\S-]',
      '\\d',
      '\\n',
      '[^]',
      '\\p{Lu}',
      '\\u0061',
    ),
    fc.tuple(tie('regex'), tie('regex')).map(([a, b]) => `(${a}|${b})`),
  ),
  piece: fc.oneof(
    {
      weight: 6,
      arbitrary: fc.tuple(tie('atom'), fc.constantFrom('', '', '', '?', '*', '+?', '{2}')).map((all) => all.join('')),
    },
    { weight: 1, arbitrary: fc.constantFrom('^', '$', '\\b', '(?!b)', '(?<=c)', '(.)\\1') },
  ),
  regex: joined(tie('piece'), 3),
}));
const anyPattern = fc.oneof(
  fc.tuple(anyRegex, fc.boolean()).map(([source, matchCase]) => regexPattern(source, '', matchCase)),
  fc.tuple(joined(fc.constantFrom(...WORDS), 3), fc.boolean()).map((args) => phrasePattern(...args)),
);

/** JavaScript's own engine, on every line. */
function linesByBruteForce(text, { source, flags, isMultiline }) {
  const rows = text.replace(/\n$/, '').split('\n');
  if (!isMultiline) return rows.flatMap((row, i) => (new RegExp(source, flags).test(row) ? i + 1 : []));
  const lineAt = (at) => text.slice(0, at).split('\n').length;
  const spans = [...text.matchAll(new RegExp(source, `${flags}g`))].map(({ 0: { length }, index }) => [
    lineAt(index),
    lineAt(index + Math.max(0, length - 1)),
  ]);
  return rows.flatMap((_, i) => (spans.some(([first, last]) => first <= i + 1 && i + 1 <= last) ? i + 1 : []));
}

test('a pattern matches the lines that JavaScript’s engine does, and the trigrams rule none of them out', () =>
  fc.assert(
    fc.asyncProperty(anyPattern, fc.array(anyText, { minLength: 12, maxLength: 12 }), async (pattern, given) => {
      // Across lines, JavaScript takes a carriage return for a line break, and git does not.
      const texts = pattern.isMultiline ? given.map((text) => text.replaceAll('\r', ' ')) : given;
      const matcher = new Matcher(pattern);
      const { lines } = await matcher.match(texts, inThread, {});
      const expected = texts.map((text) => linesByBruteForce(text, pattern));
      expect(lines.map((matched) => [...matched.keys()].sort((a, b) => a - b))).toEqual(expected);
      const lists = new Map(listsIn(indexTrigrams(texts).bytes));
      const docs = await docsHolding(matcher.literals, async (key) => decodeList(lists.get(key) ?? new Uint8Array()));
      expect([...texts.keys()].filter((doc) => expected[doc].length > 0 && docs && !docs.includes(doc))).toEqual([]);
    }),
    { seed: 1, numRuns: Number(process.env.REGEX_RUNS ?? 600) },
  ));

test.each(['.*TODO', '.+\\.vue', '^(a+)+$', '(\\w+\\s?)*;'])('/%s/ needs no backtracking', async (source) => {
  const refuse = () => Promise.reject(new Error('It backtracked.'));
  const { lines } = await new Matcher(regexPattern(source, '', false)).match(
    [`${'a'.repeat(200_000)}!`],
    { ...inThread, backtrack: refuse },
    {},
  );
  expect(lines[0].size).toBe(0);
});

test('the long s and the Kelvin sign are found by the letters that they fold to', async () => {
  const lists = new Map(listsIn(indexTrigrams(['\u212aiſſ', 'miss']).bytes));
  expect(await docsHolding('kiss', async (key) => decodeList(lists.get(key)))).toEqual([0]);
});

test.each([
  ['\\<мир\\>', 'мир!', 'мирный'],
  ['\\bмир\\b', 'да мир', 'примир'],
  ['\\<caf\\>', 'a caf', 'café'],
  ['\\<a\\> {', 'a {', 'ba {'],
  ['a[[:graph:]]', 'a🎉', 'a b'],
  ['[^[:print:]]', 'a\tb', 'é b'],
  ['[[:cntrl:]]', '\x07', 'args[1:]'],
  ['\\[[^]]+\\]', 'a[0]', 'a[]'],
  ['[]a]', ']', 'b'],
  ['\\Aa\\hb\\z', 'a b', 'a bc'],
  ['\\p{Han}\\x{e9}', '語é', 'aé'],
  ['a\\x0ab', 'a\nb', 'ab'],
])('/%s/ is read as grep or ripgrep reads it', async (source, matching, other) => {
  const { lines } = await new Matcher(regexPattern(source, '', false)).match([matching, other], inThread, {});
  expect(lines.map(({ size }) => size > 0)).toEqual([true, false]);
});

test('only a regex that can take long leaves the caller’s thread, and finds the same there', async () => {
  const texts = Array.from({ length: 20 }, (_, i) => `${'word '.repeat(200)}\nneedle ${i} ---- 123\n`);
  const run = async (source) => {
    const findLinear = vi.fn(inThread.findLinear);
    const { lines } = await new Matcher(regexPattern(source, '', false)).match(texts, { findLinear }, {});
    return [findLinear.mock.calls.length, lines.map((found) => [...found.keys()])];
  };
  expect(await run('needle \\d+')).toEqual([0, texts.map(() => [2])]);
  expect(await run('.{1,300}\\d\\W{6}\\d{3}')).toEqual([1, texts.map(() => [2])]);
});
