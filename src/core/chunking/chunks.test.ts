import fc from 'fast-check';
import { expect, test } from 'vitest';
import { chunkAlongSeams, chunkByLines, MAX_CHUNK } from './chunks';
import { Lines } from './lines';

const anyLine = fc
  .tuple(fc.constantFrom('word ', 'x', '🙂', ' '), fc.oneof(fc.nat(30), fc.nat(2500)))
  .map(([unit, times]) => unit.repeat(times));

test.each([
  ['by lines', chunkByLines],
  ['along seams', (lines) => chunkAlongSeams(lines, [])],
])('chunks made %s cover all text, within the limit, as whole lines', (_, chunk) => {
  fc.assert(
    fc.property(fc.array(anyLine, { maxLength: 40 }), (rows) => {
      const text = rows.join('\n');
      const covered = new Uint8Array(text.length);
      for (const { start, end, startLine, endLine } of chunk(new Lines(text))) {
        const body = text.slice(start, end);
        covered.fill(1, start, end);
        expect(body.length).toBeLessThanOrEqual(MAX_CHUNK);
        expect(body.isWellFormed()).toBe(true);
        if (rows[startLine - 1].length > MAX_CHUNK) expect(endLine).toBe(startLine);
        else expect(body).toBe(rows.slice(startLine - 1, endLine).join('\n'));
      }
      expect(covered.every((isCovered, at) => isCovered || /\s/.test(text[at]))).toBe(true);
    }),
    { seed: 1 },
  );
});
