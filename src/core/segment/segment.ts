/**
 * A segment is the immutable search structure of some docs, and a doc is one blob read as one language.
 * Neither knows a path or a repo, so branches, renames and forks share them.
 */

import type { Definition } from '../chunking/outline';
import { memoised } from '../collections';
import type { Links } from '../graph/links';
import { quickHash } from '../hash';
import type { CrRuns } from '../inclusion/line-ends';
import type { SkipReason } from '../inclusion/skip-reason';
import { type Language, languageOfPath } from '../languages';
import type { TreeFile } from '../snapshot/merkle';

/** The version of the analysis. Raise it whenever a file would give other chunks, terms, definitions or summaries. */
export const RECIPE = 4;
export const FIRST_RECIPE_TO_HIDE_KEYS = 4;
export const FIRST_RECIPE_TO_KEEP_CRS = 4;

/** `RECIPE`, with a suffix for docs imported from an index file, so that other repos do not trust and reuse them. */
export type Recipe = number | string;
export type DocKey = string;
export type SegmentId = string;

/** For each language added later: the first recipe that knew it, and the language that its files had before. */
const NEWER_LANGUAGES: Partial<Record<Language, [since: number, before: Language]>> = {
  notebook: [2, 'json'],
  astro: [3, 'other'],
};

export function docKeyOf({ path, blob }: TreeFile, recipe: Recipe): DocKey {
  const language = languageOfPath(path);
  const newer = NEWER_LANGUAGES[language];
  return `${blob}:${newer && recipeNumber(recipe) < newer[0] ? newer[1] : language}:${recipe}`;
}

/** A large build first stores each file's text, trigrams and terms. Its syntax stage then parses and embeds it. */
export type Stage = 'text' | 'syntax';

const TEXT_MARK = ' text of ';
const textSuffixOf = memoised((repoId) => TEXT_MARK + quickHash(repoId).toString(36));

/** A doc of the text stage belongs to one repo's build, which deletes it once the final doc is stored. */
export const textKeyOf = (key: DocKey, repoId: string): DocKey => key + textSuffixOf(repoId);
export const isTextKey = (key: DocKey): boolean => key.includes(TEXT_MARK);
export const finalKeyOf = (key: DocKey): DocKey => key.split(TEXT_MARK, 1)[0];

/** Strips the suffix of an imported recipe. Returns NaN if the recipe is undefined. */
export const recipeNumber = (recipe: Recipe | undefined): number => Number.parseInt(String(recipe), 10);

export const isOldRecipe = (recipe: Recipe | undefined): boolean => recipeNumber(recipe) < RECIPE;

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
  /** This is copied from the doc's links, because resolving any import needs the namespace of every file. */
  namespace?: string;
  /** Database version 1 kept old file versions without chunks. They can be read, but no build may reuse them. */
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
