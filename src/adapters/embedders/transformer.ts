/** Runs an ONNX sentence model with @huggingface/transformers. */
import { AutoModel, env, Tensor } from '@huggingface/transformers';
import pLimit from 'p-limit';
import { inGroupsOf } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { CATALOGUE } from '../../core/models/catalogue';
import { cosineOf, meanOf, quantise, type Vector } from '../../core/vector/vectors';
import type { SentenceModel } from '../../engine/ports';
import { type ModelFiles, readJson, required } from './model-files';
import { type Pooling, type PoolingMode, pool, poolingModeIn } from './pooling';
import { loadTokenizer } from './tokenizer';

const FULL_WEIGHTS = ['onnx/model.onnx', 'model.onnx'];
/** The GPU gets no quantised weights: WebGPU has no int8 operators, so each would fall back to the CPU. */
const WEIGHTS = {
  cpu: ['onnx/model_quantized.onnx', ...FULL_WEIGHTS],
  fp16: ['onnx/model_fp16.onnx', ...FULL_WEIGHTS],
  fp32: FULL_WEIGHTS,
};
/** The window is capped in tokens, because the cost of attention is quadratic and few chunks are longer. */
const LONGEST_WINDOW = 512;
const REFERENCE_TEXT = 'function signCookie(value, secret) { return value + "." + hmac(secret, value); }';
const MIN_GPU_COSINE = 0.98;

/** Concurrent runs corrupt the runtime's memory, and the library serialises them only in a browser. */
const oneAtATime = pLimit(1);

export interface Runtime {
  /** The URL of the ONNX runtime's loader, which the library would otherwise take from a CDN. */
  script: string;
  binary: ArrayBuffer;
  threads: number;
  /** The narrowest float type that the GPU supports. It is undefined without a GPU. */
  gpu?: 'fp16' | 'fp32';
}

interface Weights {
  weights: Blob;
  dtype: 'q8' | 'fp16' | 'fp32';
  externalData: { path: string; data: Uint8Array }[];
}

/** A thread keeps its first runtime. `firstTokens` truncates texts; without it, a long text is embedded in parts. */
export async function loadTransformer(
  name: string,
  files: ModelFiles,
  runtime: Runtime,
  { firstTokens, readsPooling = false }: { firstTokens?: number; readsPooling?: boolean },
): Promise<SentenceModel> {
  const config = await required(files, 'config.json');
  const { tokenizer, settings } = await loadTokenizer(files);
  const forCpu = await findWeights(files, 'cpu');
  const known = CATALOGUE[name];
  const pooling = await poolingOf(files, known?.pooling, readsPooling);
  const limits = [
    firstTokens,
    known?.window,
    settings.model_max_length,
    (await readJson(config)).max_position_embeddings,
  ];
  const window = Math.min(LONGEST_WINDOW, ...limits.filter((limit) => typeof limit === 'number'));

  Object.assign(env.backends.onnx.wasm ?? {}, {
    wasmPaths: { mjs: runtime.script },
    wasmBinary: runtime.binary,
    numThreads: runtime.threads,
  });
  const on = async (backend: 'wasm' | 'webgpu', { weights, externalData, dtype }: Weights): Promise<SentenceModel> => {
    // The files are already here, so the library's requests are answered without a network.
    const customCache = {
      match: async (url: string) => new Response(url.endsWith('.onnx') ? weights : config),
      put: async () => {},
    };
    Object.assign(env, { allowLocalModels: false, useWasmCache: false, useCustomCache: true, customCache });
    const session_options = { executionProviders: [backend], externalData };
    const model = await AutoModel.from_pretrained('local/model', {
      dtype,
      device: 'auto',
      use_external_data_format: false,
      session_options,
    });
    // Texts are not batched, because a quantised model makes each vector depend on the rest of its batch.
    const run = async (ids: number[]): Promise<Vector> => {
      const tensor = (values: number[]): Tensor =>
        new Tensor('int64', BigInt64Array.from(values, BigInt), [1, ids.length]);
      const attention_mask = tensor(ids.map(() => 1));
      const output = await oneAtATime(() =>
        model({ input_ids: tensor(ids), attention_mask, token_type_ids: tensor(ids.map(() => 0)) }),
      );
      return quantise(pool(output, pooling));
    };
    return {
      async embed(text) {
        const { ids } = tokenizer.encode(text.slice(0, 8000));
        if (ids.length <= window) return run(ids);
        const body = ids.slice(1, -1);
        const parts = firstTokens
          ? [body.slice(0, window - 2)]
          : inGroupsOf(Math.ceil(body.length / Math.ceil(body.length / (window - 2))), body);
        const vectors: Vector[] = [];
        for (const part of parts) vectors.push(await run([ids[0], ...part, ...ids.slice(-1)]));
        return meanOf(vectors);
      },
    };
  };
  const [trusted, { gpu }] = [await on('wasm', forCpu), runtime];
  return gpu ? checkedAgainst(trusted, async () => on('webgpu', await findWeights(files, gpu))) : trusted;
}

/** Some GPU drivers give vectors that look plausible and are wrong. */
export async function checkedAgainst(
  trusted: SentenceModel,
  loadFaster: () => Promise<SentenceModel>,
): Promise<SentenceModel> {
  try {
    const faster = await loadFaster();
    return cosineOf(await trusted.embed(REFERENCE_TEXT), await faster.embed(REFERENCE_TEXT)) >= MIN_GPU_COSINE
      ? faster
      : trusted;
  } catch {
    return trusted;
  }
}

async function poolingOf(files: ModelFiles, known: PoolingMode | undefined, readsPooling: boolean): Promise<Pooling> {
  if (known) return { mode: known, prefersOwn: false };
  const config = await readJson(await files('1_Pooling/config.json'));
  if (readsPooling) return { mode: poolingModeIn(config), prefersOwn: true };
  return { mode: config.pooling_mode_cls_token === true ? 'cls' : 'mean', prefersOwn: false };
}

/** Returns the first file of `WEIGHTS[use]` that the model has. */
export async function findWeights(files: ModelFiles, use: keyof typeof WEIGHTS): Promise<Weights> {
  for (const path of WEIGHTS[use]) {
    const weights = await files(path);
    if (!weights) continue;
    const data = await files(`${path}_data`);
    return {
      weights,
      dtype: path.includes('quantized') ? 'q8' : path.includes('fp16') ? 'fp16' : 'fp32',
      externalData: data
        ? [{ path: `${path.split('/').at(-1)}_data`, data: new Uint8Array(await data.arrayBuffer()) }]
        : [],
    };
  }
  throw new TidemarkError(
    'model-failed',
    `The model has none of ${WEIGHTS[use].join(', ')}. Choose one that has been exported to ONNX.`,
  );
}
