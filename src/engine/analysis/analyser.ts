import { TidemarkError } from '../../core/errors';
import { type Matrix, matrixOf } from '../../core/vector/vectors';
import type { WordEmbedder } from '../../core/vector/word-embedder';
import { Loadable } from '../loadable';
import type { Analysers, Analysis, AnalysisRequest, Parser } from '../ports';
import { analyse } from './analyse';

/** Long enough to load a cached word table. A slow download must not hold up keyword search. */
const TABLE_PATIENCE_MS = 3000;

/** One member of the pool. */
export class Analyser implements Analysers {
  readonly size = 1;
  readonly #parser: Parser;
  readonly #embedder: Loadable<WordEmbedder>;
  #warming: Promise<void> | undefined;

  constructor(parser: Parser, loadEmbedder: () => Promise<WordEmbedder>) {
    this.#parser = parser;
    this.#embedder = new Loadable(loadEmbedder);
  }

  warm(): Promise<void> {
    this.#warming ??= new Promise((resolve) => {
      const timer = setTimeout(resolve, TABLE_PATIENCE_MS);
      void this.#embedder.settle().then(() => resolve(clearTimeout(timer)));
    });
    return this.#warming;
  }

  async analyse(request: AnalysisRequest): Promise<Analysis> {
    await this.warm();
    return analyse(request, this.#parser, this.#embedder.value);
  }

  async embed(texts: string[]): Promise<Matrix> {
    await this.#embedder.settle();
    const { value: embedder, problem } = this.#embedder;
    if (!embedder) throw new TidemarkError('asset-unavailable', problem?.message ?? 'The model is not available.');
    return matrixOf(
      embedder.width,
      texts.map((text) => embedder.embed(text)),
    );
  }
}
