/**
 * A segment is the immutable search structure of some docs, and a doc is one blob read as one language.
 * Neither knows a path or a repo, so branches, renames and forks share them.
 */
import type { Definition } from '../chunking/outline';
import type { Links } from '../graph/links';
import type { CrRuns } from '../inclusion/line-ends';
import type { SkipReason } from '../inclusion/skip-reason';
import { type Language, languageOfPath } from '../languages';
import type { TreeFile } from '../snapshot/merkle';

/** Raise it whenever the same bytes would give other chunks, terms, definitions or summaries. */
export const RECIPE = 4;
export const FIRST_RECIPE_TO_HIDE_KEYS = 4;
export const FIRST_RECIPE_TO_KEEP_CRS = 4;

/** `RECIPE`, with a suffix for docs that came from an index file: other repos must not take those on trust. */
export type Recipe = number | string;
export type DocKey = string;
export type SegmentId = string;

/** The recipe that first knew a language, and what such files were taken for until then. */
const NEWER_LANGUAGES: Partial<Record<Language, [since: number, before: Language]>> = {
  notebook: [2, 'json'],
  astro: [3, 'other'],
};

export function docKeyOf({ path, blob }: TreeFile, recipe: Recipe): DocKey {
  const language = languageOfPath(path);
  const newer = NEWER_LANGUAGES[language];
  return `${blob}:${newer && recipeNumber(recipe) < newer[0] ? newer[1] : language}:${recipe}`;
}

/** Without the suffix of an imported one. NaN if there is none. */
export const recipeNumber = (recipe: Recipe | undefined): number => Number.parseInt(String(recipe), 10);

/** Whether a doc was stored before analysis hid private keys. */
export function mayExposeKeys(key: DocKey): boolean {
  return recipeNumber(key.slice(key.lastIndexOf(':') + 1)) < FIRST_RECIPE_TO_HIDE_KEYS;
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
  /** Set when a line ends in a carriage return. */
  crRuns?: CrRuns;
  /** Of its links. Resolving any import needs that of every file. */
  namespace?: string;
  /** Database 1 kept an earlier version of a file without its chunks. It can be read, and no build may take it. */
  isUnsearchable?: true;
}

export const CHUNK_COLUMNS = ['startLine', 'endLine', 'start', 'end', 'bodyLength', 'namesLength'] as const;
export type ChunkColumn = (typeof CHUNK_COLUMNS)[number];
export type ChunkColumns = Record<ChunkColumn, Uint32Array>;

/** What is kept of a doc besides its chunks. */
export interface DocContent {
  text: string;
  definitions: Definition[];
  links: Links | undefined;
  summary: string;
}

export const NO_CONTENT: DocContent = { text: '', definitions: [], links: undefined, summary: '' };

export function makeColumns(fill: (column: ChunkColumn, place: number) => Uint32Array): ChunkColumns {
  return Object.fromEntries(CHUNK_COLUMNS.map((column, place) => [column, fill(column, place)])) as ChunkColumns;
}
