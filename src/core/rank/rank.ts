import { remembered } from '../collections';
import type { Corpus, CorpusFile } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';
import { CHUNK_SIGNALS, type Evidence, FILE_SIGNALS, SAME_FILE_WEIGHT, type Signal } from './signals';
import { topRanks } from './top';

const SHORTLIST = 200;

export interface RankInput {
  keyword?: KeywordEvidence;
  /** By chunk. */
  cosines?: Float32Array;
  /** By file. */
  cards?: Float32Array;
}

export interface RankedChunk {
  file: CorpusFile;
  chunk: number;
  score: number;
}

export function rank(corpus: Corpus, { keyword, cosines, cards }: RankInput, limit: number): RankedChunk[] {
  const depth = Math.max(SHORTLIST, limit);
  const isLive = (chunk: number): boolean => corpus.docOfChunk[chunk] >= 0;
  const evidence: Evidence = {
    keyword,
    cards,
    keywordRanks: keyword ? topRanks(keyword.body, depth, isLive) : new Map(),
    vectorRanks: cosines ? topRanks(cosines, depth, isLive) : new Map(),
  };

  const fileScores = corpus.files.map((file) => weighted(FILE_SIGNALS, evidence, file));
  const candidates = new Map<CorpusFile, Set<number>>();
  const consider = (file: CorpusFile, chunk: number): void => {
    remembered(candidates, file, () => new Set<number>()).add(chunk);
  };
  const defining = [...(keyword?.definesQuery.keys() ?? []), ...(keyword?.definesMention.keys() ?? [])];
  for (const chunk of [...evidence.keywordRanks.keys(), ...evidence.vectorRanks.keys(), ...defining]) {
    for (const file of corpus.docs[corpus.docOfChunk[chunk]].files) consider(file, chunk);
  }
  // A file can match as a whole while none of its chunks stands out.
  const matching = corpus.files.filter((file) => file.content.doc.chunkCount > 0 && matchesAtAll(evidence, file));
  for (const file of matching.sort((a, b) => fileScores[b.index] - fileScores[a.index]).slice(0, depth)) {
    consider(file, bestChunk(file, keyword?.wholeFile[file.content.index] ? keyword.body : cosines));
  }

  return [...candidates]
    .flatMap(([file, chunks]) =>
      [...chunks]
        .map((chunk) => ({ file, chunk, score: fileScores[file.index] + weighted(CHUNK_SIGNALS, evidence, chunk) }))
        .sort(bestFirst)
        .map((hit, earlier) => ({ ...hit, score: hit.score + SAME_FILE_WEIGHT * earlier })),
    )
    .sort(bestFirst)
    .slice(0, limit);
}

function weighted<Subject>(signals: readonly Signal<Subject>[], evidence: Evidence, subject: Subject): number {
  let score = 0;
  for (const signal of signals) score += signal.weight * signal.value(evidence, subject);
  return score;
}

function matchesAtAll({ keyword, cards }: Evidence, { index, content }: CorpusFile): boolean {
  return Boolean(keyword?.wholeFile[content.index] || keyword?.fileName[index] || (cards?.[index] ?? 0) > 1);
}

function bestChunk({ content }: CorpusFile, scores: Float32Array | undefined): number {
  let best = content.first;
  for (let chunk = best; scores && chunk < content.end; chunk++) if (scores[chunk] > scores[best]) best = chunk;
  return best;
}

function bestFirst(a: RankedChunk, b: RankedChunk): number {
  return b.score - a.score || a.file.index - b.file.index || a.chunk - b.chunk;
}

/** Cosines of files without a card are exactly 0. They stay 0, which is neutral. */
export function zScores(cosines: Float32Array): Float32Array {
  const known = cosines.filter((cosine) => cosine !== 0);
  const mean = known.reduce((total, cosine) => total + cosine, 0) / known.length;
  const spread = Math.sqrt(known.reduce((total, cosine) => total + (cosine - mean) ** 2, 0) / known.length);
  return cosines.map((cosine) => (cosine === 0 || !spread ? 0 : (cosine - mean) / spread));
}
