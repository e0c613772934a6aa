/** Turns a batch of files into one segment. The result depends only on their bytes, so it is stored by content. */

import { chunkAlongSeams, chunkByLines } from '../../core/chunking/chunks';
import { Lines } from '../../core/chunking/lines';
import { quickHash } from '../../core/hash';
import { readContent } from '../../core/inclusion/content';
import { Lexicon } from '../../core/keyword/lexicon';
import { languageOfShebang } from '../../core/languages';
import { SegmentBuilder } from '../../core/segment/builder';
import type { SegmentData } from '../../core/segment/format';
import { summarise } from '../../core/vector/card';
import { type Matrix, matrixOf, type Vector } from '../../core/vector/vectors';
import type { WordEmbedder } from '../../core/vector/word-embedder';
import type { AnalysisRequest, Parser } from '../ports';
import { notebookOutline } from './notebook-outline';

export interface Analysed {
  segment: SegmentData;
  /** Missing while the word table has not loaded. */
  vectors: Matrix | undefined;
}

export async function analyse(
  { files, reusable }: AnalysisRequest,
  parser: Parser,
  embedder: WordEmbedder | undefined,
  signal?: AbortSignal,
): Promise<Analysed> {
  const rows: (Vector | undefined)[] = [];
  const lexicon = new Lexicon();
  const embed = embedder?.over(lexicon);
  const builder = new SegmentBuilder(lexicon, (hash, tally) => rows.push(reusable.get(hash) ?? embed?.(tally)));
  for (const { key, bytes, unparsed, language: byPath } of files) {
    signal?.throwIfAborted();
    const content = readContent(bytes, byPath);
    if (content.skip) {
      builder.add({ key, language: byPath, chunkCount: 0, summaryHash: 0, skip: content.skip });
      continue;
    }
    const { text, kernel, crRuns } = content;
    const language = kernel ?? (byPath === 'other' ? languageOfShebang(text) : byPath);
    const parsed = unparsed
      ? 'gave-up'
      : await (kernel ? notebookOutline(parser, kernel, text) : parser.outline(language, text));
    const outline = parsed === 'gave-up' ? undefined : parsed;
    const chunks = outline ? chunkAlongSeams(new Lines(text), outline.seams) : chunkByLines(new Lines(text));
    const definitions = outline?.definitions ?? [];
    const summary = summarise(text, { definitions, comments: outline?.comments ?? [] });
    const caveat = parsed === 'gave-up' ? 'not-parsed' : content.isUtf8 ? undefined : 'not-utf8';
    builder.add(
      { key, language, chunkCount: chunks.length, summaryHash: quickHash(summary), caveat, crRuns },
      { text, definitions, links: outline?.links, summary },
      chunks,
    );
  }
  return { segment: builder.build(), vectors: embedder && matrixOf(embedder.width, rows) };
}
