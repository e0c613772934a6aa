import { join } from 'node:path';
import { folderAssets } from '../../src/adapters/node/assets';
import { loadNodeModel, loadNodeTransformer } from '../../src/adapters/node/transformer';
import { memoiseAsync, shared } from '../../src/core/async';
import { fingerprintOf } from '../../src/core/models/choice';
import { SITE_FOLDER } from '../../src/daemon/installation';
import type { ThreadData } from '../../src/daemon/threads';
import type { SentenceModel } from '../../src/engine/ports';
import type { ModelWorker } from '../../src/threads/shared-models';

export function create({ cache }: ThreadData): ModelWorker {
  const assets = folderAssets(SITE_FOLDER);
  const builtIn = memoiseAsync(() => loadNodeTransformer(assets));
  const chosen = new Map<string, Promise<SentenceModel>>();
  return {
    embed: async (text) => (await builtIn()).embed(text),
    async embedWith(model, texts, role) {
      const load = (): Promise<SentenceModel> => loadNodeModel(assets, join(cache, 'models'), model);
      const loaded = await shared(chosen, fingerprintOf(model), load);
      // This import comes after `load`, since Transformers.js must find its runtime in place when first imported.
      const { embedSequentially } = await import('../../src/adapters/embedders/local-embedder');
      return embedSequentially(loaded, model, texts, role);
    },
  };
}
