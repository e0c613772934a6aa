import fc from 'fast-check';
import { expect, test } from 'vitest';
import { assets, kernel, wordEmbedder } from '../../../e2e/support/engine';
import { pack, unpack } from '../../core/vector/packed';
import { someRows } from '../../core/vector/scanner';
import { matrixOf, quantise } from '../../core/vector/vectors';
import { BUILT_IN } from '../embedders/built-in';

const dot = (a, b) => a.reduce((total, value, i) => total + value * b[i], 0);

test('the SIMD scan gives the cosines that plain arithmetic does', async () => {
  const scanner = await kernel();
  const anyVector = fc
    .array(fc.integer({ min: -1000, max: 1000 }), { minLength: 48, maxLength: 48 })
    .filter((values) => values.some(Boolean));
  fc.assert(
    fc.property(fc.array(anyVector), anyVector, (rows, query) => {
      const small = (values) => quantise(Float32Array.from(values));
      const cosines = scanner.cosines(matrixOf(48, rows.map(small)), small(query));
      expect(cosines).toHaveLength(rows.length);
      for (const [i, row] of rows.entries()) {
        expect(Math.abs(cosines[i] - dot(row, query) / Math.sqrt(dot(row, row) * dot(query, query)))).toBeLessThan(
          0.015,
        );
      }
    }),
    { seed: 1 },
  );
});

test('a packed matrix is scanned as its unpacked values are', async () => {
  const scanner = await kernel();
  const numbers = fc.array(fc.integer({ min: -1000, max: 1000 }), { minLength: 128, maxLength: 128 });
  const [query, ...rows] = fc.sample(numbers, { seed: 1, numRuns: 20 }).map((row) => quantise(Float32Array.from(row)));
  const packed = pack(matrixOf(128, rows));
  const [ofPacked, ofUnpacked] = [packed, unpack(packed)].map((source) => {
    const [sketch, distances] = [scanner.sketch(source), new Uint16Array(rows.length)];
    scanner.signDistances(sketch, query, distances);
    return [scanner.cosines(source, query), scanner.cosines(someRows(source, [7, 2]), query), sketch, distances];
  });
  expect(ofPacked).toEqual(ofUnpacked);
});

test('a sketch of more rows than one window holds gives the estimates that plain arithmetic does', async () => {
  const scanner = await kernel();
  const noise = (row) => Float32Array.from({ length: 384 }, (_, i) => Math.sin(1e4 * Math.sqrt(384 * row + i + 2)));
  const rows = Array.from({ length: 3000 }, (_, row) => quantise(noise(row)));
  const query = rows[2999];
  const estimates = scanner.cosines(scanner.sketch(matrixOf(384, rows)), query);
  const expected = rows.map(({ values, scale }) => {
    const signs = values.map((value) => (value < 0 ? -1 : 1));
    return expect.closeTo((dot(signs, query.values) * query.scale) / (dot(signs, values) * scale), 4);
  });
  expect([...estimates]).toEqual(expected);
  expect(estimates[2999]).toBeCloseTo(1, 4);
});

test('the pinned offset is where the ONNX file names the word table', async () => {
  const { offset } = BUILT_IN.wordTable;
  const before = await (await assets.load('model/onnx/model_quantized.onnx')).slice(offset - 48, offset - 5).text();
  expect(before).toBe('embeddings.word_embeddings.weight_quantized');
});

test('the word table puts related words together', async () => {
  const embedder = await wordEmbedder();
  const rows = ['parkCar(truck)', 'signCookie(secret)'].map((text) => embedder.embed(text));
  const [near, far] = (await kernel()).cosines(matrixOf(384, rows), embedder.embed('automobile'));
  expect(near).toBeGreaterThan(far + 0.2);
});
