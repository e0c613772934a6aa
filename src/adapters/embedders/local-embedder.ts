import { TidemarkError, toFailure } from '../../core/errors';
import { prefixFor } from '../../core/models/catalogue';
import type { LocalModel } from '../../core/models/choice';
import type { Vector } from '../../core/vector/vectors';
import type { SentenceModel, TextRole } from '../../engine/ports';
import type { ModelFiles } from './model-files';
import { loadModel2Vec } from './model2vec';
import { loadTransformer, type Runtime } from './transformer';

export async function loadLocalModel(
  model: LocalModel,
  files: ModelFiles,
  runtime: () => Promise<Runtime>,
): Promise<SentenceModel> {
  try {
    if (model.provider === 'model2vec') return await loadModel2Vec(files);
    return await loadTransformer(model.name, files, await runtime(), { readsPooling: model.pooling === 'from-files' });
  } catch (error) {
    throw new TidemarkError('model-failed', `${model.name} could not be loaded. ${toFailure(error).message}`, {
      cause: error,
    });
  }
}

export async function embedSequentially(
  model: SentenceModel,
  { name }: LocalModel,
  texts: readonly string[],
  role: TextRole,
): Promise<Vector[]> {
  const vectors: Vector[] = [];
  for (const text of texts) vectors.push(await model.embed(prefixFor(name, role) + text));
  return vectors;
}
