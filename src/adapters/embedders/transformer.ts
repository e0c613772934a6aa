import { AutoModel, env, mean_pooling, Tensor } from '@huggingface/transformers';
import { quantise } from '../../core/vector/vectors';
import type { SentenceModel } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { BUILT_IN } from './built-in';
import { loadTokenizer } from './tokenizer';

/** `runtimeScript` is the URL of the ONNX runtime's loader, which the library would otherwise take from a CDN. */
export async function loadTransformer(loadAsset: LoadAsset, runtimeScript: string): Promise<SentenceModel> {
  const [tokenizer, runtime, weights, config] = await Promise.all([
    loadTokenizer(loadAsset),
    loadAsset('onnx-runtime.wasm').then((blob) => blob.arrayBuffer()),
    loadAsset('model/onnx/model_quantized.onnx'),
    loadAsset('model/config.json'),
  ]);
  Object.assign(env.backends.onnx.wasm ?? {}, {
    wasmPaths: { mjs: runtimeScript },
    wasmBinary: runtime,
    numThreads: 1,
  });
  // The files are already here and checked, so the library's requests are answered without a network.
  Object.assign(env, {
    allowLocalModels: false,
    useWasmCache: false,
    useCustomCache: true,
    customCache: {
      match: async (url: string) => new Response(url.endsWith('.onnx') ? weights : config),
      put: async () => {},
    },
  });
  const model = await AutoModel.from_pretrained(BUILT_IN.id, {
    dtype: 'q8',
    device: 'auto',
    session_options: { executionProviders: ['wasm'] },
  });

  return {
    // One text a call: this model's quantisation makes a vector depend on the rest of its batch.
    async embed(text) {
      const all = tokenizer.encode(text.slice(0, 4000)).ids;
      const ids = all.length > BUILT_IN.cardTokens ? [...all.slice(0, BUILT_IN.cardTokens - 1), ...all.slice(-1)] : all;
      const tensor = (values: number[]): Tensor =>
        new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
      const attention_mask = tensor(ids.map(() => 1));
      const { last_hidden_state } = await model({
        input_ids: tensor(ids),
        attention_mask,
        token_type_ids: tensor(ids.map(() => 0)),
      });
      return quantise(mean_pooling(last_hidden_state, attention_mask).data as Float32Array);
    },
  };
}
