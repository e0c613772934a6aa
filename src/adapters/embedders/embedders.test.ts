import fc from 'fast-check';
import { expect, test } from 'vitest';
import reference from '../../../e2e/fixtures/reference-vectors.json';
import { assets, wordEmbedder } from '../../../e2e/support/engine';
import { tinyModel } from '../../../e2e/support/tiny-model';
import { wordsIn } from '../../core/keyword/terms';
import { cosineOf, quantise } from '../../core/vector/vectors';
import { loadNodeTransformer } from '../node/transformer';
import { builtInFiles } from './built-in';
import { loadModel2Vec } from './model2vec';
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
