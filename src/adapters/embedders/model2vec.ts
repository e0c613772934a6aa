/** Embeds as the `model2vec` library does: it averages the rows of a text's known tokens, without special tokens. */
import { TidemarkError } from '../../core/errors';
import { quantise } from '../../core/vector/vectors';
import type { SentenceModel } from '../../engine/ports';
import { type ModelFiles, required } from './model-files';
import { readSafetensors } from './safetensors';
import { loadTokenizer } from './tokenizer';

export async function loadModel2Vec(files: ModelFiles): Promise<SentenceModel> {
  const { tokenizer, unknownId } = await loadTokenizer(files);
  const tensors = readSafetensors(await (await required(files, 'model.safetensors')).arrayBuffer());
  const [table, weights, mapping] = ['embeddings', 'weights', 'mapping'].map((name) => tensors.get(name));
  if (table?.shape.length !== 2)
    throw new TidemarkError('model-failed', 'This is not a Model2Vec model: it has no table of embeddings.');
  const [, width] = table.shape;
  return {
    async embed(text) {
      const total = new Float32Array(width);
      for (const id of tokenizer.encode(text, { add_special_tokens: false }).ids) {
        if (id === unknownId) continue;
        const [start, weight] = [(mapping?.at(id) ?? id) * width, weights?.at(id) ?? 1];
        for (let i = 0; i < width; i++) total[i] += weight * table.at(start + i);
      }
      return quantise(total);
    },
  };
}
