import { WordEmbedder } from '../../core/vector/word-embedder';
import type { LoadAsset } from '../assets/manifest';
import { Kernel } from '../simd/kernel';
import { BUILT_IN } from './built-in';
import { wordPieces } from './word-pieces';

export const WORD_TABLE_ASSET = 'model/onnx/model_quantized.onnx';

export async function loadWordEmbedder(loadAsset: LoadAsset): Promise<WordEmbedder> {
  const { offset, rows, width, firstWordRow } = BUILT_IN.wordTable;
  const [table, vocabulary, kernel] = await Promise.all([
    loadAsset(WORD_TABLE_ASSET).then((onnx) => onnx.slice(offset, offset + rows * width).arrayBuffer()),
    loadAsset('model/vocabulary.txt').then((list) => list.text()),
    Kernel.load(loadAsset),
  ]);
  return new WordEmbedder({
    width,
    firstWordRow,
    rowsOf: wordPieces(vocabulary.split('\n')),
    weightedSum: kernel.rowSummer(new Uint8Array(table), width, firstWordRow),
  });
}
