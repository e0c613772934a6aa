import { isRemote } from '../../core/models/choice';
import type { Models, SentenceModel } from '../../engine/ports';
import type { SharedModels } from '../../threads/shared-models';
import { RemoteEmbedder } from '../providers/remote-embedder';

const BATCH_SIZE = { onnx: 8, model2vec: 512 };

/** The ports of the engine and the searcher, over models that may be in another thread. */
export function modelPorts(
  shared: SharedModels,
): Record<'cardModel' | 'queryModel', SentenceModel> & { models: Models } {
  return {
    cardModel: { embed: (text) => shared.embed(text, 'document') },
    queryModel: { embed: (text) => shared.embed(text, 'query') },
    models: (model, key) =>
      isRemote(model)
        ? new RemoteEmbedder(model, key)
        : { batchSize: BATCH_SIZE[model.provider], embed: (texts, role) => shared.embedWith(model, texts, role) },
  };
}
