import { expect, test } from 'vitest';
import { parser } from '../../../e2e/support/engine';
import { GRAMMAR_SAMPLES } from '../../../e2e/support/grammar-samples';
import { functionsFile } from '../../../e2e/support/samples';
import { chunkAlongSeams } from '../../core/chunking/chunks';
import { Lines } from '../../core/chunking/lines';
import { GRAMMAR_FILES } from './grammars';

const chunksOf = async (language, text) =>
  chunkAlongSeams(new Lines(text), (await parser.outline(language, text)).seams).map(({ start, end }) =>
    text.slice(start, end),
  );

test.each(Object.keys(GRAMMAR_FILES))('definitions in %s', async (language) => {
  const [text, expected] = GRAMMAR_SAMPLES[language];
  const { definitions } = await parser.outline(language, text);
  expect(
    definitions.map(({ kind, container, name }) => `${kind} ${container ? `${container}.` : ''}${name}`).join(', '),
  ).toBe(expected);
});

test.each([
  ['at the top', functionsFile('cart', 30)],
  ['in a class', `class Cart {\n${functionsFile('cart', 30).replaceAll('export function ', '')}}`],
])('a function %s stays whole, with its doc comment', async (_, text) => {
  const chunks = await chunksOf('javascript', text);
  expect(chunks.length).toBeGreaterThan(8);
  for (const chunk of chunks) expect(chunk).toMatch(/^(class Cart \{\n)?\/\*\*.*\}$/s);
});

test('Markdown is cut at its headings', async () => {
  const sections = ['# One', '## Two', '## Three'].map((heading) =>
    `${heading}\n\n${'Some words here. '.repeat(20)}`.trim(),
  );
  expect(await chunksOf('markdown', sections.join('\n\n'))).toEqual(sections);
});

test('an emoji and Chinese above a function shift neither its name nor its line', async () => {
  const { definitions } = await parser.outline('python', '# 🙂 校验\ndef check():\n    pass\n');
  expect(definitions).toEqual([{ name: 'check', kind: 'function', line: 2, startLine: 2, endLine: 3 }]);
});

test('20,000 nested parentheses leave the parser fit for the next file', async () => {
  await parser.outline('javascript', `x = ${'(\n'.repeat(20_000)}1${')'.repeat(20_000)}`);
  expect((await parser.outline('javascript', 'function next() {}')).definitions[0].name).toBe('next');
});
