import fc from 'fast-check';
import { expect, test } from 'vitest';
import { blockOf, decodeList, itemOf, listIn, PostingsWriter } from './postings';

const anyKey = fc
  .array(fc.constantFrom('a', 'b', 'ab', 'x'.repeat(9), 'é', '😀'), { minLength: 1, maxLength: 7 })
  .map((parts) => parts.join(''));

test('a key is found in its block exactly if it was written, with its own list', () => {
  const check = (written, others) => {
    const [keys, writer] = [written.toSorted(), new PostingsWriter()];
    for (const [i, key] of keys.entries()) writer.add(key, Uint32Array.of((i << 8) | 1));
    const postings = writer.finish();
    const itemFor = (key) => {
      const block = blockOf(postings, key);
      const list =
        block >= 0 && listIn(postings.bytes.subarray(postings.starts[block], postings.starts[block + 1]), key);
      return list ? itemOf(decodeList(list)[0]) : -1;
    };
    const asked = [...keys, ...others];
    expect(asked.map(itemFor)).toEqual(asked.map((key) => keys.indexOf(key)));
  };
  fc.assert(fc.property(fc.uniqueArray(anyKey, { size: 'large' }), fc.array(anyKey, { size: 'medium' }), check), {
    seed: 1,
    numRuns: 30,
  });
});
