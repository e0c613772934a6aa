import { WordEmbedder } from '../../core/vector/word-embedder';
import type { LoadAsset } from '../assets/manifest';
import { Kernel } from '../simd/kernel';
import { BUILT_IN, builtInFiles } from './built-in';
import { loadTokenizer } from './tokenizer';

export async function loadWordEmbedder(loadAsset: LoadAsset): Promise<WordEmbedder> {
  const { offset, rows, width, firstWordRow } = BUILT_IN.wordTable;
  const [table, { tokenizer, unknownId }, kernel] = await Promise.all([
    loadAsset('model/onnx/model_quantized.onnx').then((onnx) =>
      onnx.slice(offset, offset + rows * width).arrayBuffer(),
    ),
    loadTokenizer(builtInFiles(loadAsset)),
    Kernel.load(loadAsset),
  ]);
  return new WordEmbedder({
    width,
    firstWordRow,
    rowsOf: (word) => {
      // Most words are in the vocabulary whole, and the look-up is many times faster than the tokenizer.
      const whole = tokenizer.token_to_id(word);
      return whole
        ? [whole]
        : tokenizer.encode(word, { add_special_tokens: false }).ids.filter((id) => id !== unknownId);
    },
    weightedSum: kernel.rowSummer(new Uint8Array(table), width, firstWordRow),
  });
}
