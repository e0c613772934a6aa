import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assets, parser } from '../../../e2e/support/engine';
import { sum } from '../../core/collections';
import { shortcutsInC } from './c-shortcuts';
import { loadGrammar } from './grammar-parser';
import { outlineOf } from './parser';

const parse = await loadGrammar('c', assets.load);

const linesOf = (line, maxLength) => fc.array(line, { maxLength, size: 'max' }).map((lines) => lines.join('\n'));
const { block } = fc.letrec((tie) => ({
  block: linesOf(tie('statement'), 9).map((lines) => `{\n${lines}\n}`),
  statement: fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(
      `\ttotal += weigh(${'cart->items, '.repeat(8)}0);`,
      '\tputs("} \\" { /* no comment */");',
      "\tif (c == '}' || c == '\\'' || c == '\"') return;",
      '\t/* A brace }\n\t * and a quote " */',
      "\tn++; // It's {",
      '\tint sizes[] = { 1, 2 };',
    ),
    fc.constantFrom(
      '\tstruct local { int n; } one;',
      '\tstruct __attribute__((packed)) tight { int n; } two;',
      '\tenum { FIRST, SECOND } three;',
      '\ttypedef int count;',
      '#define INNER(a) do { \\\n\ta; \\\n} while (0)',
      '#ifdef DEBUG\n\ttrace();\n#endif',
    ),
    tie('block').map((body) => `\tif (n) ${body}`),
    tie('block').map((body) => `\tdo ${body} while (n);`),
  ),
}));
const defines = linesOf(
  fc.oneof(
    { weight: 6, arbitrary: fc.nat(99).map((n) => `#define MASK_${n}\t(${n} << 2)`) },
    fc.constantFrom('', '#define EMPTY', '#define NOTED 1 /* A note { */', '/* Masks */', '#define LONG 1 + \\\n 2'),
  ),
  40,
);
const anyFile = linesOf(
  fc.oneof(
    block.map((body) => `/* Weighs a cart. */\nstatic struct cart *weigh(struct cart *cart)\n${body}`),
    defines,
    defines.map((lines) => `#ifndef GUARD\n${lines}\n#endif`),
    fc.nat(60).map((n) => `static struct row rows[] = {\n${'\t{ "name", /* id */ 1, { 2, 3 } },\n'.repeat(n)}};`),
    fc.constant('struct cart {\n\tunion { int a; long b; } size;\n};'),
  ),
  6,
);

test('the outline of C equals that of a whole parse', () =>
  fc.assert(
    fc.asyncProperty(anyFile, fc.constantFrom('\n', '\r\n'), async (lines, lineEnd) => {
      const text = `#include "cart.h"\n${lines}\n`.replaceAll('\n', lineEnd);
      expect(await parser.outline('c', text)).toEqual(outlineOf(parse(text)));
    }),
    { seed: 1, numRuns: 150 },
  ));

test.each([
  ['small functions', `int weigh(void)\n{\n${'\ttotal += next(cart);\n'.repeat(20)}}\n`],
  ['plain constants', '#define MASK 0xff\n'],
])('the parser reads less than a tenth of a file of %s', (_, part) => {
  const text = `\n${part.repeat(100)}`;
  const read = sum(shortcutsInC(text).ranges.map(({ startIndex, endIndex }) => endIndex - startIndex));
  expect(read).toBeLessThan(text.length / 10);
});

test('a loop macro in a small function is not taken for a definition', async () => {
  const { definitions } = await parser.outline(
    'c',
    'void stop(void)\n{\n\tfor_each_cpu(cpu) {\n\t\thalt(cpu);\n\t}\n}\n',
  );
  expect(definitions.map(({ name }) => name)).toEqual(['stop']);
});
