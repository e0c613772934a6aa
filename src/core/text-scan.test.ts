import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Lexicon } from './keyword/lexicon';
import { identifiersIn } from './keyword/terms';
import { scanText } from './text-scan';

const texts = fc.string({ unit: fc.constantFrom(...'ab_1 .\né語𝒳🙂', '\ud835', '\udcb3'), maxLength: 60 });

test('any range of a scanned text has the identifiers that a regex finds in it', () => {
  const lexicon = new Lexicon();
  fc.assert(
    fc.property(texts, fc.nat(60), fc.nat(60), (text, from, length) => {
      const start = Math.min(from, text.length);
      const end = Math.min(start + length, text.length);
      const { numbers, counts, size } = lexicon.tally(scanText(text, { withTrigrams: true }), start, end);
      const found = Array.from({ length: size }, (_, i) => Array(counts[i]).fill(lexicon.identifier(numbers[i])));
      expect(found.flat().sort()).toEqual(identifiersIn(text.slice(start, end)).sort());
    }),
    { seed: 1, numRuns: 2000 },
  );
});
