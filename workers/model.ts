import { assetUrl, loadSiteAsset } from '../src/adapters/assets/site-assets';
import { loadTransformer } from '../src/adapters/embedders/transformer';
import { untilItWorks } from '../src/core/async';
import type { SentenceModel } from '../src/engine/ports';
import { serve } from '../src/threads/worker-link';

const model = untilItWorks(async () => loadTransformer(loadSiteAsset, assetUrl('onnx-runtime.js')));

serve({ embed: async (text) => (await model()).embed(text) } satisfies SentenceModel);
