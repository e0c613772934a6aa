import fc from 'fast-check';
import { expect, test } from 'vitest';
import { DEFINITION_KINDS } from '../chunking/outline';
import { packText } from './bytes';
import { packOutline, unpackOutline } from './outline-record';

const line = fc.integer({ min: 1, max: 100_000 });
const definition = fc.record(
  {
    name: fc.string({ unit: 'binary' }),
    kind: fc.constantFrom(...DEFINITION_KINDS),
    line,
    startLine: line,
    endLine: line,
    container: fc.string(),
  },
  { requiredKeys: ['name', 'kind', 'line', 'startLine', 'endLine'] },
);
const outline = fc.record({ definitions: fc.array(definition), summary: fc.string() });

test('an outline is read back as it was, from a record of either version', () => {
  fc.assert(
    fc.property(outline, (written) => {
      expect(unpackOutline(packOutline(written))).toEqual(written);
      expect(unpackOutline(packText(JSON.stringify(written)))).toEqual(written);
    }),
    { seed: 1 },
  );
});
