/** Turns a batch of files into one segment. The result depends only on their bytes, so it is stored by content. */

import { chunkAlongSeams, chunkByLines, MAX_CHUNK } from '../../core/chunking/chunks';
import { Lines } from '../../core/chunking/lines';
import type { Outline } from '../../core/chunking/outline';
import { quickHash } from '../../core/hash';
import type { Tally } from '../../core/keyword/lexicon';
import { SegmentBuilder } from '../../core/segment/builder';
import type { Dictionary } from '../../core/segment/dictionary';
import type { SegmentData } from '../../core/segment/format';
import { NO_CONTENT } from '../../core/segment/segment';
import { summarise } from '../../core/vector/card';
import type { Vector } from '../../core/vector/vectors';
import type { AnalysisInput, AnalysisRequest, Parser } from '../ports';
import type { BatchReader, Original } from './batch-reader';
import { notebookOutline } from './notebook-outline';

/** These chunks are replaced soon, and the fewer they are, the sooner the stage ends. */
const TEXT_STAGE_CHUNKS = { target: MAX_CHUNK, overlap: 0 };

export interface AnalysisTools {
  parser: Parser;
  dictionary: Dictionary;
  reader: BatchReader;
  /** Missing while the word table has not loaded. */
  embed: ((tally: Tally) => Vector) | undefined;
  /** It is awaited before each file. */
  pace(): Promise<void> | undefined;
}

export async function analyse(
  { reusable, stage }: AnalysisRequest,
  { parser, dictionary, reader, embed, pace }: AnalysisTools,
): Promise<{ segment: SegmentData; rows: (Vector | undefined)[] }> {
  const rows: (Vector | undefined)[] = [];
  const builder = new SegmentBuilder(dictionary, {
    onChunk: (hash, tally) => embed && rows.push(reusable.get(hash) ?? embed(tally)),
    trigrams: await reader.trigrams(),
  });
  for await (const [input, original] of reader.originals()) {
    await pace();
    const { key } = input;
    const { text, packed, language, ...facts } = original;
    if (text === undefined || stage === 'text') {
      const chunks = text === undefined ? [] : chunkByLines(new Lines(text), TEXT_STAGE_CHUNKS);
      const doc = { key, language, chunkCount: chunks.length, summaryHash: 0, ...facts };
      builder.add(doc, { ...NO_CONTENT, text: text ?? '' }, chunks);
      continue;
    }
    const parsed = await outlineOf(parser, input, original, text);
    const outline = parsed === 'gave-up' ? undefined : parsed;
    const chunks = outline ? chunkAlongSeams(new Lines(text), outline.seams) : chunkByLines(new Lines(text));
    const definitions = outline?.definitions ?? [];
    const summary = summarise(text, { definitions, comments: outline?.comments ?? [] });
    const caveat = parsed === 'gave-up' ? 'not-parsed' : facts.caveat;
    builder.add(
      { key, language, chunkCount: chunks.length, summaryHash: quickHash(summary), caveat, crRuns: facts.crRuns },
      { text, definitions, links: outline?.links, summary },
      chunks,
      packed,
    );
  }
  return { segment: builder.build(), rows };
}

async function outlineOf(
  parser: Parser,
  { unparsed, language: byPath }: AnalysisInput,
  { language }: Original,
  text: string,
): Promise<Outline | 'gave-up' | undefined> {
  if (unparsed) return 'gave-up';
  const isNotebook = byPath === 'notebook' && language !== byPath;
  return isNotebook ? notebookOutline(parser, language, text) : parser.outline(language, text);
}
