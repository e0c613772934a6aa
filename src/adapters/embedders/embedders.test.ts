import fc from 'fast-check';
import { expect, test } from 'vitest';
import reference from '../../../e2e/fixtures/reference-vectors.json';
import { assets, wordEmbedder } from '../../../e2e/support/engine';
import { tinyModel } from '../../../e2e/support/tiny-model';
import { wordsIn } from '../../core/keyword/terms';
import { prefixFor } from '../../core/models/catalogue';
import { cosineOf, quantise } from '../../core/vector/vectors';
import { loadNodeTransformer } from '../node/transformer';
import { builtInFiles } from './built-in';
import { loadModel2Vec } from './model2vec';
import { pool, poolingModeIn } from './pooling';
import { readSafetensors } from './safetensors';
import { loadTokenizer } from './tokenizer';
import { wordPieces } from './word-pieces';

async function agreement(model, text, expected) {
  const [ours, theirs] = [await model.embed(text), quantise(Float32Array.from(expected))];
  // Eight rounded numbers are not quite of unit length.
  return cosineOf(ours, theirs) / Math.sqrt(cosineOf(ours, ours) * cosineOf(theirs, theirs));
}

test.each([false, true])('Model2Vec gives the Python library’s vectors (mapping and weights: %s)', async (mapped) => {
  const files = tinyModel({ mapped });
  const model = await loadModel2Vec(async (name) => files[name] && new Blob([files[name]]));
  for (const [text, expected] of Object.entries(reference.model2vec[mapped ? 'mapped' : 'plain']))
    expect(await agreement(model, text, expected)).toBeGreaterThan(0.999);
});

test('a damaged safetensors file is an error, or a table within the file', () => {
  const file = tinyModel({ mapped: true })['model.safetensors'];
  fc.assert(
    fc.property(fc.nat(250), fc.nat(255), (at, value) => {
      try {
        for (const { shape } of readSafetensors(Uint8Array.from(file).with(at, value).buffer).values())
          expect(shape[0]).toBeLessThan(file.length);
      } catch (error) {
        expect(error.code).toBe('model-failed');
      }
    }),
    { seed: 1, numRuns: 2000 },
  );
});

test('a back end with plausible but wrong vectors, or none, loses to the one that is trusted', async () => {
  const trusted = await loadNodeTransformer(assets);
  const { checkedAgainst } = await import('./transformer');
  const [right, wrong] = [{ ...trusted }, await wordEmbedder()];
  expect(await checkedAgainst(trusted, async () => right)).toBe(right);
  expect(await checkedAgainst(trusted, async () => wrong)).toBe(trusted);
  expect(await checkedAgainst(trusted, () => Promise.reject(new Error('no adapter')))).toBe(trusted);
});

test.each([
  [{}, [3, 2]],
  [{ pooling_mode_cls_token: true, pooling_mode_mean_tokens: false }, [1, 4]],
  [{ pooling_mode: 'cls' }, [1, 4]],
  [{ pooling_mode: 'lasttoken' }, [2, 2]],
  [{ pooling_mode_lasttoken: true }, [2, 2]],
  [{ pooling_mode: 'max' }, [6, 4]],
])('the pooling config %j is obeyed, unless the model pools by itself', (config, expected) => {
  const output = { last_hidden_state: { dims: [1, 3, 2], data: [1, 4, 6, 0, 2, 2] } };
  const pooling = { mode: poolingModeIn(config), prefersOwn: true };
  expect([...pool(output, pooling)]).toEqual(expected);
  expect([...pool({ ...output, sentence_embedding: { data: [7] } }, pooling)]).toEqual([7]);
});

test('a pooling that is not known is refused, and Arctic’s second version has its own prefix', () => {
  expect(() => poolingModeIn({ pooling_mode: 'weightedmean' })).toThrow(/weightedmean/);
  const names = [
    'Snowflake/snowflake-arctic-embed-l-v2.0',
    'snowflake-arctic-embed2',
    'Snowflake/snowflake-arctic-embed-m-v1.5',
  ];
  expect(names.map((name) => prefixFor(name, 'query').slice(0, 9))).toEqual(['query: ', 'query: ', 'Represent']);
});

test('a GPU gets fp16 or fp32 weights, and never int8 ones', async () => {
  // The library takes its runtime when it is first imported.
  await loadNodeTransformer(assets);
  const { findWeights } = await import('./transformer');
  const typeFor = (use, ...names) =>
    findWeights(
      async (path) => (names.some((name) => path === `onnx/model${name}.onnx`) ? new Blob() : undefined),
      use,
    ).then(
      ({ dtype }) => dtype,
      () => 'none',
    );
  const all = ['', '_fp16', '_quantized'];
  const types = [
    typeFor('cpu', ...all),
    typeFor('fp16', ...all),
    typeFor('fp32', ...all),
    typeFor('fp16', ''),
    typeFor('fp16', '_quantized'),
  ];
  expect(await Promise.all(types)).toEqual(['q8', 'fp16', 'fp32', 'fp32', 'none']);
});

test('words are cut into the pieces that the library’s tokenizer gives', async () => {
  const { tokenizer, unknownId } = await loadTokenizer(builtInFiles(assets.load));
  const piecesOf = wordPieces((await (await assets.load('model/vocabulary.txt')).text()).split('\n'));
  const unit = fc.constantFrom(...'abcdeinorstuxyzéñßøıİжяλς中文字豈のカが한글मैं𝐚𠀀', 'ing', 'tion', 'e\u0301');
  fc.assert(
    fc.property(fc.string({ unit, maxLength: 12 }), (text) => {
      for (const word of wordsIn(text)) {
        const { ids } = tokenizer.encode(word, { add_special_tokens: false });
        expect(piecesOf(word), word).toEqual(ids.filter((id) => id !== unknownId));
      }
    }),
    { seed: 1, numRuns: 3000 },
  );
});
