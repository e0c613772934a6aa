/** Describes the model that ships with every build. The figures are valid only for the pinned files. */

import type { Fingerprints } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import type { ModelFiles } from './model-files';

export const BUILT_IN = {
  id: 'Xenova/all-MiniLM-L6-v2',
  revision: '751bff37182d3f1213fa05d7196b954e230abad9',
  sha256: {
    'onnx/model_quantized.onnx': 'afdb6f1a0e45b715d0bb9b11772f032c399babd23bfc31fed1c170afc848bdb1',
    'tokenizer.json': 'da0e79933b9ed51798a3ae27893d3c5fa4a201126cef75586296df9b4d2c62a0',
    'tokenizer_config.json': '9261e7d79b44c8195c1cada2b453e55b00aeb81e907a6664974b4d7776172ab3',
    'config.json': '7135149f7cffa1a573466c6e4d8423ed73b62fd2332c575bf738a0d033f70df7',
  },
  /** Locates `embeddings.word_embeddings.weight_quantized` in the ONNX file. Its scale and zero point cancel out. */
  wordTable: { offset: 288_599, rows: 30_522, width: 384, firstWordRow: 1996 },
  cardTokens: 128,
} as const;

/** Increase the final number whenever the code that makes vectors from the model changes. */
export const BUILT_IN_FINGERPRINTS: Fingerprints = {
  chunks: 'minilm-751bff3-words-1',
  cards: 'minilm-751bff3-cards-1',
};

export function builtInFiles(loadAsset: LoadAsset): ModelFiles {
  return async (file) => (file in BUILT_IN.sha256 ? loadAsset(`model/${file}`) : undefined);
}
