/** The score of a hit is the weighted sum of these. docs/ranking.md says what each is worth. */
import type { CorpusFile } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';

export interface Evidence {
  keyword: KeywordEvidence | undefined;
  keywordRanks: ReadonlyMap<number, number>;
  vectorRanks: ReadonlyMap<number, number>;
  /** By file: its card's cosine as a z-score, or 0 where it has no card yet. */
  cards: Float32Array | undefined;
}

export interface Signal<Subject> {
  name: string;
  weight: number;
  value(evidence: Evidence, subject: Subject): number;
}

const reciprocal = (rank: number | undefined): number => (rank === undefined ? 0 : 61 / (60 + rank));

export const CHUNK_SIGNALS: Signal<number>[] = [
  {
    name: 'fusion',
    weight: 3.3,
    value: ({ keywordRanks, vectorRanks }, chunk) =>
      (reciprocal(keywordRanks.get(chunk)) + reciprocal(vectorRanks.get(chunk))) /
      (keywordRanks.size > 0 && vectorRanks.size > 0 ? 2 : 1),
  },
  { name: 'names', weight: 1.1, value: ({ keyword }, chunk) => keyword?.names[chunk] ?? 0 },
  { name: 'definition', weight: 1.9, value: ({ keyword }, chunk) => keyword?.definesQuery.get(chunk) ?? 0 },
  { name: 'mention', weight: 1.6, value: ({ keyword }, chunk) => Number(keyword?.definesMention.has(chunk) ?? 0) },
];

export const FILE_SIGNALS: Signal<CorpusFile>[] = [
  { name: 'whole-file', weight: 3, value: ({ keyword }, file) => keyword?.wholeFile[file.content.index] ?? 0 },
  { name: 'card', weight: 1.7, value: ({ cards }, file) => (cards?.[file.index] ?? 0) / 4 },
  { name: 'folders', weight: 1.1, value: ({ keyword }, file) => keyword?.folders[file.index] ?? 0 },
  { name: 'file-name', weight: 1.2, value: ({ keyword }, file) => keyword?.fileName[file.index] ?? 0 },
  { name: 'size', weight: 1.1, value: (_, file) => Math.log(Math.max(1, file.content.doc.chunkCount)) / 4 },
  { name: 'test', weight: -3.9, value: (_, { role }) => Number(role === 'test' || role === 'example') },
  { name: 'doc', weight: -3.4, value: (_, { role }) => Number(role === 'doc' || role === 'config') },
];

/** For each better hit from the same file. */
export const SAME_FILE_WEIGHT = -3;
