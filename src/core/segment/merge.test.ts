import fc from 'fast-check';
import { expect, test } from 'vitest';
import { sum } from '../collections';
import { firstRound, planMerges } from './merge';

const BYTES_A_CHUNK = 1100;
const segmentOf = (chunkCount) => ({ size: chunkCount * BYTES_A_CHUNK, docs: [{ key: 'live', chunkCount }] });
const bytesIn = (segments) => sum(segments.map(({ size }) => size));

test('rounds of merges each store little twice, and leave few small segments', () => {
  fc.assert(
    fc.property(fc.array(fc.integer({ min: 1, max: 16_000 }), { maxLength: 300, size: 'max' }), (sizes) => {
      let segments = sizes.map(segmentOf);
      const most = Math.max(8_000_000, 0.04 * bytesIn(segments));
      for (let rounds = 0; ; rounds++) {
        const round = firstRound(planMerges(segments, new Set(['live'])), segments);
        if (round.length === 0) break;
        expect(rounds).toBeLessThan(sizes.length);
        expect(bytesIn(round.flat())).toBeLessThanOrEqual(most);
        const merged = round.map((group) => segmentOf(bytesIn(group) / BYTES_A_CHUNK));
        segments = segments.filter((segment) => !round.flat().includes(segment)).concat(merged);
      }
      expect(segments.filter(({ size }) => size < 4_000_000).length).toBeLessThanOrEqual(6);
    }),
    { seed: 1 },
  );
});

test('a small segment with no partner is not rewritten', () => {
  const sparse = { size: 50_000_000, docs: [...segmentOf(32_768).docs, { key: 'unused', chunkCount: 20_000 }] };
  const withLongLines = { ...segmentOf(20), size: 5_000_000 };
  const segments = [segmentOf(10), withLongLines, withLongLines, ...Array(6).fill(3000).map(segmentOf), sparse];
  expect(planMerges(segments, new Set(['live']))).toEqual([[sparse]]);
});
