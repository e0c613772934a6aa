/** Pools an ONNX model's output for one text into one vector, as sentence-transformers does. */
import { TidemarkError } from '../../core/errors';

const FLAGS = {
  cls: 'pooling_mode_cls_token',
  lasttoken: 'pooling_mode_lasttoken',
  max: 'pooling_mode_max_tokens',
  mean: 'pooling_mode_mean_tokens',
};

export type PoolingMode = keyof typeof FLAGS;

export interface Pooling {
  mode: PoolingMode;
  /** Use the model's `sentence_embedding` output if it has one, since that includes any layers after the pooling. */
  prefersOwn: boolean;
}

interface Tensor {
  data: ArrayLike<number>;
  dims: number[];
}

/** Reads `1_Pooling/config.json`, which has a flag for each mode or, in later versions, the mode's name. */
export function poolingModeIn(config: Record<string, unknown>): PoolingMode {
  const flagged = Object.keys(config).filter((name) => name.startsWith('pooling_mode_') && config[name] === true);
  const named = String(config.pooling_mode ?? flagged) || 'mean';
  const [mode] = Object.entries(FLAGS).find((names) => names.includes(named)) ?? [];
  if (mode) return mode as PoolingMode;
  throw new TidemarkError('model-failed', `Its pooling (${named}) is none of ${Object.keys(FLAGS).join(', ')}.`);
}

export function pool(output: Record<string, Tensor | undefined>, { mode, prefersOwn }: Pooling): Float32Array {
  const [own, tokens] = [output.sentence_embedding, output.last_hidden_state ?? output.token_embeddings];
  if (own && (prefersOwn || !tokens)) return Float32Array.from(own.data);
  if (!tokens)
    throw new TidemarkError('model-failed', 'The model does not output embeddings. Choose one that is made for them.');
  const [, count, width] = tokens.dims;
  return Float32Array.from({ length: width }, (_, column) => {
    if (mode === 'cls' || mode === 'lasttoken') return tokens.data[(mode === 'cls' ? 0 : count - 1) * width + column];
    let [total, most] = [0, Number.NEGATIVE_INFINITY];
    for (let at = column; at < count * width; at += width) {
      total += tokens.data[at];
      most = Math.max(most, tokens.data[at]);
    }
    return mode === 'max' ? most : total / count;
  });
}
