import fc from 'fast-check';
import { expect, test } from 'vitest';
import { cosineOf, matrixOf, quantise, rowOf } from '../../core/vector/vectors';
import { readVectors, vectorsWrite } from './segment-files';

const WIDTH = 384;

function stored(matrix, rows) {
  const { value } = vectorsWrite('key', matrix);
  return readVectors({ read: async (_table, _key, at, length) => value.slice(at, at + length) }, 'key', rows);
}

test('stored vectors keep their signs and their direction, and storing them again changes nothing', async () => {
  const numbers = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: WIDTH, maxLength: WIDTH });
  const vectors = fc.sample(fc.noBias(numbers), { seed: 1, numRuns: 20 }).map((row) => quantise(new Float32Array(row)));
  const matrix = await stored(matrixOf(WIDTH, vectors));
  const signsOf = ({ values }) => [...values].map((value) => value < 0);
  for (const [row, vector] of vectors.entries()) {
    expect(cosineOf(rowOf(matrix, row), vector)).toBeCloseTo(1, 1);
    expect(signsOf(rowOf(matrix, row))).toEqual(signsOf(vector));
  }
  expect(await stored(matrix)).toEqual(matrix);
  expect(await stored(matrix, { first: 3, end: 5 })).toEqual(matrixOf(WIDTH, [rowOf(matrix, 3), rowOf(matrix, 4)]));
});
