/** The score of a hit is the weighted sum of these. docs/ranking.md says what each is worth. */

import type { Role } from '../inclusion/role';
import { termOf, wholeName } from '../keyword/terms';
import type { Words } from '../query/words';
import type { FileFacts } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';
import type { PassageEvidence } from './passage-evidence';

export interface Evidence {
  words: Words;
  keyword: KeywordEvidence | undefined;
  keywordRanks: ReadonlyMap<number, number>;
  vectorCandidates: readonly number[];
  /** Only the candidate chunks have a cosine here. */
  cosines: ReadonlyMap<number, number>;
  bestCosine: number;
  trustInMeaning: number;
  /** By file: its card's cosine as a z-score, or 0 where it has no card yet. */
  cards: Float32Array | undefined;
}

export interface Signal<Of> {
  name: string;
  /** This is shown under "why this result?". */
  label: string;
  weight: number;
  value(evidence: Evidence, subject: Of): number;
}

/** This multiplies the semantic score in a search without keywords, so that the files' priors do not drown it. */
const SEMANTIC_ONLY_BOOST = 6;

export const BRANCH = /\b(if|unless|case|match|switch|catch|except|rescue)\b/;

function reciprocal(rank: number | undefined): number {
  return rank === undefined ? 0 : 61 / (60 + rank);
}

/** Weights the semantic signals. A query that uses the code's own words is better served by keyword matches. */
export function trustInMeaning(words: Words, keyword: KeywordEvidence | undefined): number {
  if (!keyword?.terms.length) return 1;
  if (words.identifier) return 0.25;
  if (words.mentioned.some((name) => keyword.terms.includes(termOf(name)))) return 0.1;
  return 1 - (0.5 * Math.max(0, keyword.bestCoverage - 0.7)) / 0.3;
}

/** A chunk, or a passage of it once that has been read. */
export interface Subject {
  chunk: number;
  evidence?: PassageEvidence;
}

const defines = ({ passage }: PassageEvidence, names: readonly (string | undefined)[]): boolean =>
  passage.defined.some(({ name }) => names.includes(wholeName(name)));

export const CHUNK_SIGNALS: Signal<Subject>[] = [
  {
    name: 'keyword-rank',
    label: 'Its rank by keywords',
    weight: 0.6,
    value: ({ keywordRanks }, { chunk }) => reciprocal(keywordRanks.get(chunk)),
  },
  {
    name: 'meaning',
    label: 'How close it is by meaning',
    weight: 1.2,
    value: ({ keyword, trustInMeaning, cosines, bestCosine }, { chunk }) =>
      ((keyword ? trustInMeaning : SEMANTIC_ONLY_BOOST) * (cosines.get(chunk) ?? 0)) / bestCosine,
  },
  {
    name: 'coverage',
    label: 'The share of the query’s words that it has',
    weight: 1.3,
    value: ({ keyword }, { chunk }) => keyword?.coverage.values[chunk] ?? 0,
  },
  {
    name: 'names',
    label: 'The names that it defines match',
    weight: 0.9,
    value: ({ keyword }, { chunk }) => keyword?.names(chunk) ?? 0,
  },
  {
    name: 'definition',
    label: 'It defines the name searched for',
    weight: 3,
    value: ({ keyword, words }, { chunk, evidence }) =>
      evidence && !defines(evidence, [words.identifier]) ? 0 : (keyword?.definesQuery.get(chunk) ?? 0),
  },
  {
    name: 'use',
    label: 'It has the name searched for',
    weight: 6,
    value: ({ keyword }, { chunk, evidence }) =>
      keyword?.isName ? Number(evidence?.hasName ?? keyword.hasName(chunk)) : 0,
  },
  {
    name: 'mention',
    label: 'It defines a name in the query',
    weight: 1.8,
    value: ({ keyword, words }, { chunk, evidence }) =>
      Number(Boolean(keyword?.definesMention.has(chunk)) && (!evidence || defines(evidence, words.mentioned))),
  },
];

export const PASSAGE_SIGNALS: Signal<PassageEvidence>[] = [
  { name: 'passage-bm25', label: 'How often these lines have them', weight: 0.8, value: (_, { bm25 }) => bm25 },
  {
    name: 'in-file',
    label: 'It has the words that are rare in its file',
    weight: 0.5,
    value: (_, { inFile }) => inFile,
  },
  { name: 'one-line', label: 'One line has many of them', weight: 0.5, value: (_, { bestRow }) => bestRow },
  { name: 'nearness', label: 'Neighbouring words stand together', weight: 0.5, value: (_, { pairs }) => pairs },
  { name: 'function-name', label: 'Its function’s name has them', weight: 0.5, value: (_, { name }) => name },
  { name: 'whole-name', label: 'The query has most of that name', weight: 0.7, value: (_, { ofName }) => ofName ** 2 },
  { name: 'container', label: 'Its class’s name has them', weight: 1, value: (_, { container }) => container },
  {
    name: 'branches',
    label: 'It has conditions, where behaviour is decided',
    weight: 0.3,
    value: (_, { passage }) =>
      Math.min(3, passage.rows.filter((row, i) => !passage.isComment[i] && BRANCH.test(row)).length) / 3,
  },
  {
    name: 'qualifier',
    label: 'It is in the class that the query names',
    weight: 4,
    value: ({ words }, { definition }) =>
      Number(
        words.container !== undefined &&
          wholeName(definition?.container ?? '') === words.container &&
          wholeName(definition?.name ?? '') === words.identifier,
      ),
  },
  {
    name: 'inline-test',
    label: 'It is a test beside the code',
    weight: -2,
    value: ({ words }, { definition }) => Number(definition?.container === 'tests' && !words.roles.includes('test')),
  },
  {
    name: 'comments',
    label: 'It is mostly comments',
    weight: -0.9,
    value: (_, { passage: { isComment } }) => isComment.filter(Boolean).length / isComment.length,
  },
];

function rolePenalty(role: Role, label: string, weight: number): Signal<FileFacts> {
  return {
    name: role,
    label,
    weight,
    value: ({ words }, file) => Number(file.role === role && !words.roles.includes(role)),
  };
}

export const FILE_SIGNALS: Signal<FileFacts>[] = [
  {
    name: 'whole-file',
    label: 'The file as a whole matches',
    weight: 2.6,
    value: ({ keyword }, { docIndex }) => keyword?.wholeFile.values[docIndex] ?? 0,
  },
  {
    name: 'card',
    label: 'The file’s card is close by meaning',
    weight: 2.2,
    value: ({ cards, trustInMeaning }, { index }) => (trustInMeaning * (cards?.[index] ?? 0)) / 4,
  },
  {
    name: 'companion',
    label: 'Its test or its doc matches',
    weight: 0.6,
    value: ({ keyword }, { index }) => keyword?.companions.get(index) ?? 0,
  },
  {
    name: 'folders',
    label: 'Its folders’ names match',
    weight: 0.6,
    value: ({ keyword }, { index }) => keyword?.folders.values[index] ?? 0,
  },
  {
    name: 'file-name',
    label: 'The file’s name matches',
    weight: 1,
    value: ({ keyword }, { index }) => keyword?.fileName.values[index] ?? 0,
  },
  {
    name: 'size',
    label: 'A large file, for a query in the code’s own words',
    weight: 0.8,
    value: ({ keyword }, { chunkCount }) => ((keyword?.bestCoverage ?? 0) * Math.log(chunkCount || 1)) / 4,
  },
];

/** These depend only on a file's role and on how deep it lies, so a search computes their sum once for each such kind. */
export const PRIOR_SIGNALS: Signal<FileFacts>[] = [
  {
    name: 'depth',
    label: 'How deep it lies, against other source files',
    weight: -1.6,
    value: (_, { role, depth, view }) =>
      role === 'source' ? Math.max(-2, Math.min(2, depth - view.usualDepth)) / 4 : 0,
  },
  rolePenalty('test', 'It is a test', -3.5),
  rolePenalty('example', 'It is an example', -2.2),
  rolePenalty('generated', 'It is generated or vendored', -3),
  rolePenalty('doc', 'It is documentation', -3.2),
  rolePenalty('config', 'It is configuration or data', -1.5),
  {
    name: 'asked-for',
    label: 'It is the kind of file that the query asks for',
    weight: 1,
    value: ({ words }, { role }) => Number(words.roles.includes(role)),
  },
];

/** These depend on the better hits in the same file, so they are added last. */
export const ORDER_SIGNALS: Signal<{ earlier: number; behind?: number }>[] = [
  {
    name: 'file-best',
    label: 'It shares in its file’s best match',
    weight: 0.4,
    value: (_, { behind = 0 }) => behind,
  },
  {
    name: 'same-file',
    label: 'Better hits in the same file',
    weight: -0.8,
    value: (_, { earlier }) => Math.log(1 + earlier),
  },
];

export const ALL_SIGNALS = [...CHUNK_SIGNALS, ...PASSAGE_SIGNALS, ...FILE_SIGNALS, ...PRIOR_SIGNALS, ...ORDER_SIGNALS];
