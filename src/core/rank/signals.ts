/** The score of a hit is the weighted sum of these. docs/ranking.md says what each is worth. */

import type { Role } from '../inclusion/role';
import { termOf } from '../keyword/terms';
import type { Words } from '../query/words';
import type { Corpus, CorpusFile } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';

export interface Evidence {
  corpus: Corpus;
  words: Words;
  keyword: KeywordEvidence | undefined;
  keywordRanks: ReadonlyMap<number, number>;
  vectorRanks: ReadonlyMap<number, number>;
  /** Of the candidates. */
  cosines: ReadonlyMap<number, number>;
  bestCosine: number;
  trustInMeaning: number;
  /** By file: its card's cosine as a z-score, or 0 where it has no card yet. */
  cards: Float32Array | undefined;
}

export interface Signal<Subject> {
  name: string;
  /** For "why this result?". */
  label: string;
  weight: number;
  value(evidence: Evidence, subject: Subject): number;
}

function reciprocal(rank: number | undefined): number {
  return rank === undefined ? 0 : 61 / (60 + rank);
}

/** A query in the code's own words is better served by its letters than by what they suggest. */
export function trustInMeaning(words: Words, keyword: KeywordEvidence | undefined): number {
  if (!keyword?.terms.length) return 1;
  if (words.identifier) return 0.25;
  if (words.mentioned.some((name) => keyword.terms.includes(termOf(name)))) return 0.1;
  return 1 - (0.5 * Math.max(0, keyword.bestCoverage - 0.7)) / 0.3;
}

export const CHUNK_SIGNALS: Signal<number>[] = [
  {
    name: 'keyword-rank',
    label: 'Its rank by keywords',
    weight: 1.2,
    value: ({ keywordRanks }, chunk) => reciprocal(keywordRanks.get(chunk)),
  },
  {
    name: 'meaning-rank',
    label: 'Its rank by meaning',
    weight: 1,
    value: (evidence, chunk) => evidence.trustInMeaning * reciprocal(evidence.vectorRanks.get(chunk)),
  },
  {
    name: 'meaning',
    label: 'How close it is by meaning',
    weight: 1,
    value: (evidence, chunk) => (evidence.trustInMeaning * (evidence.cosines.get(chunk) ?? 0)) / evidence.bestCosine,
  },
  {
    name: 'coverage',
    label: 'The share of the query’s words that it has',
    weight: 1.1,
    value: ({ keyword }, chunk) => keyword?.coverage[chunk] ?? 0,
  },
  {
    name: 'names',
    label: 'The names that it defines match',
    weight: 1.3,
    value: ({ keyword }, chunk) => keyword?.names(chunk) ?? 0,
  },
  {
    name: 'definition',
    label: 'It defines the name searched for',
    weight: 2.2,
    value: ({ keyword }, chunk) => keyword?.definesQuery.get(chunk) ?? 0,
  },
  {
    name: 'mention',
    label: 'It defines a name in the query',
    weight: 1.4,
    value: ({ keyword }, chunk) => Number(keyword?.definesMention.has(chunk) ?? 0),
  },
];

function unasked(role: Role, label: string, weight: number): Signal<CorpusFile> {
  return {
    name: role,
    label,
    weight,
    value: ({ words }, file) => Number(file.role === role && !words.roles.includes(role)),
  };
}

/** By a file's index. */
export const FILE_SIGNALS: Signal<number>[] = [
  {
    name: 'whole-file',
    label: 'The file as a whole matches',
    weight: 2.8,
    value: ({ corpus, keyword }, index) => keyword?.wholeFile[corpus.docOfFile[index]] ?? 0,
  },
  {
    name: 'card',
    label: 'The file’s card is close by meaning',
    weight: 2.4,
    value: ({ cards, trustInMeaning }, index) => (trustInMeaning * (cards?.[index] ?? 0)) / 4,
  },
  {
    name: 'folders',
    label: 'Its folders’ names match',
    weight: 1.4,
    value: ({ keyword }, index) => keyword?.folders[index] ?? 0,
  },
  {
    name: 'file-name',
    label: 'The file’s name matches',
    weight: 1.2,
    value: ({ keyword }, index) => keyword?.fileName[index] ?? 0,
  },
  {
    name: 'size',
    label: 'A large file, for a query in the code’s own words',
    weight: 1.2,
    value: ({ corpus, keyword }, index) => ((keyword?.bestCoverage ?? 0) * corpus.logSizes[index]) / 4,
  },
];

/** Of the query, these depend only on the kinds of file that it asks for, so their sum can be kept between queries. */
export const PRIOR_SIGNALS: Signal<CorpusFile>[] = [
  {
    name: 'depth',
    label: 'How deep it lies, against other source files',
    weight: -2,
    value: ({ corpus }, { role, depth, repoId }) =>
      role === 'source' ? Math.max(-2, Math.min(2, depth - corpus.usualDepth(repoId))) / 4 : 0,
  },
  {
    name: 'declarations',
    label: 'It only declares or re-exports',
    weight: -1.6,
    value: (_, { role, content, path }) => Number(role === 'source' && (content.names === 0 || path.endsWith('.d.ts'))),
  },
  unasked('test', 'It is a test', -3.5),
  unasked('example', 'It is an example', -2.2),
  unasked('generated', 'It is generated or vendored', -3),
  unasked('doc', 'It is documentation', -3.2),
  unasked('config', 'It is configuration or data', -1.5),
  {
    name: 'asked-for',
    label: 'It is the kind of file that the query asks for',
    weight: 1,
    value: ({ words }, { role }) => Number(words.roles.includes(role)),
  },
];

export const SAME_FILE = { name: 'same-file', label: 'Better hits in the same file', weight: -4 };
