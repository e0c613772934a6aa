import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assembleSegment, encodeSegment } from './format';
import { itemOf, PostingsBuilder, valueIn } from './postings';
import { SegmentReader } from './reader';
import { makeColumns, NO_CONTENT } from './segment';

async function stored(text, terms = new PostingsBuilder()) {
  const chunks = { columns: makeColumns(() => new Uint32Array()), hashes: new Float64Array(), terms: terms.build() };
  const file = encodeSegment(assembleSegment([{ key: 'a', chunkCount: 0 }], [{ ...NO_CONTENT, text }], chunks));
  const reader = new SegmentReader(async (_id, offset, length) => file.subarray(offset, offset + length));
  return { reader, segment: await reader.open('id') };
}

test('a text and any excerpt of it come back as they were, across frames', () =>
  fc.assert(
    fc.asyncProperty(
      fc.string({ unit: 'binary', maxLength: 40 }),
      fc.nat(9000),
      fc.nat(),
      fc.nat(20_000),
      async (piece, times, at, length) => {
        const text = `\ufeff${piece.repeat(times)}`;
        const { reader, segment } = await stored(text);
        const start = at % text.length;
        expect(await reader.text(segment.docs[0])).toBe(text);
        expect(await reader.excerpt(segment.docs[0], start, start + length)).toBe(text.slice(start, start + length));
      },
    ),
    { seed: 1, numRuns: 40 },
  ));

test('every list is found by its key and by a prefix, in whichever block it lies', async () => {
  const random = fc.sample(fc.string({ unit: fc.constantFrom(...'abé語𝒳𝒴'), minLength: 1 }), { seed: 1, numRuns: 900 });
  const sharingEveryLength = Array.from({ length: 40 }, (_, length) => `${'c'.repeat(length)}d`);
  const keys = [...new Set([...random, ...sharingEveryLength])];
  const listOf = (i) =>
    Array.from({ length: i % 97 === 0 ? 3000 : 1 + (i % 5) }, (_, n) => [n * (1 + i), 1 + ((i * n) % 255)]);
  const terms = new PostingsBuilder();
  for (const [i, key] of keys.entries()) for (const entry of listOf(i)) terms.add(key, ...entry);
  const { reader, segment } = await stored('', terms);
  expect(segment.terms.firstKeys.length).toBeGreaterThan(10);
  for (const [i, key] of keys.entries()) {
    const list = await reader.list(segment, 'terms', key);
    expect([...list].map((entry) => [itemOf(entry), valueIn(entry)])).toEqual(listOf(i));
  }
  expect(await reader.list(segment, 'terms', 'absent')).toHaveLength(0);
  for (const prefix of ['', 'a', 'é語', '𝒳', '!'])
    expect((await reader.listsStartingWith(segment, 'terms', prefix)).map(([key]) => key)).toEqual(
      keys.filter((key) => key.startsWith(prefix)).sort(),
    );
});
