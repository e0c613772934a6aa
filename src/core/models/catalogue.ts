/** The local models that are offered by name. The settings of any other model are read from its files. */

export interface KnownModel {
  provider: 'onnx' | 'model2vec';
  label: string;
  megabytes: number;
  revision?: string;
  pooling?: 'mean' | 'cls';
  /** The input limit in tokens, if the model was trained on shorter texts than it accepts. */
  window?: number;
  /** On one WASM thread: measured for MiniLM, and scaled from it by the size of each model's layers. */
  chunksPerSecond: number;
}

/** None of these takes a prefix before a query. */
export const CATALOGUE: Record<string, KnownModel | undefined> = {
  'Xenova/all-MiniLM-L6-v2': {
    provider: 'onnx',
    label: 'MiniLM, the built-in model',
    megabytes: 23,
    pooling: 'mean',
    window: 256,
    chunksPerSecond: 3.6,
  },
  'onnx-community/granite-embedding-small-english-r2-ONNX': {
    provider: 'onnx',
    label: 'Granite Small R2',
    megabytes: 52,
    pooling: 'cls',
    chunksPerSecond: 1.2,
  },
  'jinaai/jina-embeddings-v2-base-code': {
    provider: 'onnx',
    label: 'Jina v2 Code',
    megabytes: 162,
    pooling: 'mean',
    chunksPerSecond: 0.4,
  },
  'Alibaba-NLP/gte-modernbert-base': {
    provider: 'onnx',
    label: 'GTE ModernBERT',
    megabytes: 150,
    pooling: 'cls',
    chunksPerSecond: 0.4,
  },
  'minishlab/potion-code-16M-v2': {
    provider: 'model2vec',
    label: 'Potion Code',
    megabytes: 32,
    revision: 'e9d2a44ca6a05ac6685f3b23709ea57eb7352d5b',
    chunksPerSecond: 1000,
  },
};

/** Some families of models are trained with a prefix before each query or document. */
export function prefixFor(name: string, role: 'query' | 'document'): string {
  if (/nomic-embed-text/i.test(name)) return `search_${role}: `;
  if (/(^|[/-])e5-(small|base|large)/i.test(name)) return role === 'query' ? 'query: ' : 'passage: ';
  if (/snowflake-arctic-embed(2|-\w+-v2)/i.test(name)) return role === 'query' ? 'query: ' : '';
  const asksInWords = /bge-\w+-en|mxbai-embed-large|snowflake-arctic-embed/i.test(name);
  return asksInWords && role === 'query' ? 'Represent this sentence for searching relevant passages: ' : '';
}
