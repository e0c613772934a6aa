/**
 * A segment is the immutable search structure of some docs, and a doc is one blob read as one language.
 * Neither knows a path or a repo, so branches, renames and forks share them.
 */
import { contentId } from '../hash';
import type { SkipReason } from '../inclusion/skip-reason';
import type { Postings } from '../keyword/postings';
import { type Language, languageOfPath } from '../languages';
import type { TreeFile } from '../snapshot/merkle';

/** Raise it whenever the same bytes would give other chunks, terms, definitions or summaries. */
export const RECIPE = 2;

/** `RECIPE`, with a suffix for docs that came from an index file: other repos must not take those on trust. */
export type Recipe = number | string;
export type DocKey = string;
export type SegmentId = string;

export function docKeyOf({ path, blob }: TreeFile, recipe: Recipe): DocKey {
  const language = languageOfPath(path);
  // The first recipe took notebooks for JSON.
  return `${blob}:${language === 'notebook' && Number.parseInt(String(recipe), 10) === 1 ? 'json' : language}:${recipe}`;
}

export interface Doc {
  key: DocKey;
  language: Language;
  /** Its chunks follow those of the doc before it. */
  chunkCount: number;
  summaryHash: number;
  /** Set when the content rules the file out. */
  skip?: SkipReason;
  /** Set when the file is indexed, but not as well as it could be. */
  caveat?: 'not-utf8' | 'not-parsed';
}

export const CHUNK_COLUMNS = ['startLine', 'endLine', 'start', 'end', 'bodyLength', 'namesLength'] as const;
export type ChunkColumn = (typeof CHUNK_COLUMNS)[number];

export interface SegmentBody {
  columns: Record<ChunkColumn, Uint32Array>;
  /** Of each chunk's text, to reuse its vector. */
  hashes: Float64Array;
  postings: Postings;
}

export interface Segment extends SegmentBody {
  id: SegmentId;
  docs: Doc[];
}

export function segmentIdOf(docs: readonly Doc[]): SegmentId {
  return contentId(docs.map((doc) => doc.key).join());
}

export function makeColumns(fill: (column: ChunkColumn) => Uint32Array): SegmentBody['columns'] {
  return Object.fromEntries(CHUNK_COLUMNS.map((column) => [column, fill(column)])) as SegmentBody['columns'];
}

export function* docsWithChunks(docs: readonly Doc[]): Generator<{ doc: Doc; first: number; end: number }> {
  let first = 0;
  for (const doc of docs) {
    yield { doc, first, end: first + doc.chunkCount };
    first += doc.chunkCount;
  }
}
