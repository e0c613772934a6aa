import { remembered } from '../collections';
import type { Words } from '../query/words';
import type { Corpus, CorpusFile } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';
import type { Scratch } from './scratch';
import {
  CHUNK_SIGNALS,
  type Evidence,
  FILE_SIGNALS,
  SAME_FILE,
  type Signal,
  STANDING_SIGNALS,
  trustInMeaning,
} from './signals';
import { bestIndexes, topRanks } from './top';

const SHORTLIST = 200;
/** By the kinds of file asked for and the signals switched off, then by file. */
const standings = new WeakMap<Corpus, Map<string, Float64Array>>();

export interface RankInput {
  scratch: Scratch;
  words: Words;
  keyword?: KeywordEvidence;
  /** By chunk. */
  cosines?: Float32Array;
  /** By file. */
  cards?: Float32Array;
}

/** What the filters leave. They apply before any list is cut. */
export interface Admitted {
  /** By file index: 1 to admit. */
  files: Uint8Array;
  chunk?(chunk: number): boolean;
}

export interface RankedChunk {
  file: CorpusFile;
  chunk: number;
  score: number;
  /** How many better hits its file has. */
  earlier: number;
}

export interface Contribution {
  signal: string;
  label: string;
  points: number;
}

/** One query's scores over a corpus. */
export class Ranking {
  readonly #corpus: Corpus;
  readonly #admitted: Admitted;
  readonly #evidence: Evidence;
  readonly #depth: number;
  readonly #scratch: Scratch;
  readonly #fileSignals: Signal<CorpusFile>[];
  readonly #chunkSignals: Signal<number>[];
  readonly #standingSignals: Signal<CorpusFile>[];
  readonly #standings: Float64Array;

  /** `without` names signals to switch off, to measure what they are worth. */
  constructor(corpus: Corpus, input: RankInput, admitted: Admitted, limit: number, without: readonly string[] = []) {
    this.#corpus = corpus;
    this.#admitted = admitted;
    this.#scratch = input.scratch;
    this.#depth = Math.max(SHORTLIST, limit);
    this.#fileSignals = FILE_SIGNALS.filter(({ name }) => !without.includes(name));
    this.#chunkSignals = CHUNK_SIGNALS.filter(({ name }) => !without.includes(name));
    this.#standingSignals = STANDING_SIGNALS.filter(({ name }) => !without.includes(name));
    const admits = (chunk: number): boolean => this.#holdersOf(chunk).some(({ index }) => admitted.files[index]);
    const { words, keyword, cosines, cards } = input;
    const vectorRanks = cosines ? topRanks(cosines, this.#depth, admits) : new Map<number, number>();
    const [closest] = vectorRanks.keys();
    this.#evidence = {
      corpus,
      words,
      keyword,
      cards,
      cosines,
      vectorRanks,
      bestCosine: cosines?.[closest] ?? 1,
      trustInMeaning: trustInMeaning(words, keyword),
      keywordRanks: keyword ? topRanks(keyword.body, this.#depth, admits) : new Map(),
    };
    this.#standings = remembered(
      remembered(standings, corpus, () => new Map()),
      `${words.roles} ${without}`,
      () => new Float64Array(corpus.files.map((file) => weighted(this.#standingSignals, this.#evidence, file))),
    );
  }

  /** The cosine of the chunk that is closest by meaning. */
  get closest(): number | undefined {
    return this.#evidence.vectorRanks.size > 0 ? this.#evidence.bestCosine : undefined;
  }

  score(file: CorpusFile, chunk: number): number {
    return this.#fileScore(file) + weighted(this.#chunkSignals, this.#evidence, chunk);
  }

  /** Best first, and more than the limit where there are more. */
  best(): RankedChunk[] {
    const all: RankedChunk[] = [];
    for (const [file, chunks] of this.#candidates()) {
      const hits: RankedChunk[] = [];
      for (const chunk of chunks) hits.push({ file, chunk, score: this.score(file, chunk), earlier: 0 });
      if (hits.length > 1) hits.sort(bestFirst);
      hits.forEach((hit, earlier) => {
        hit.earlier = earlier;
        hit.score += SAME_FILE.weight * earlier;
        all.push(hit);
      });
    }
    return all.sort(bestFirst);
  }

  /** The parts of a score, largest first. */
  explain({ file, chunk, earlier }: RankedChunk): Contribution[] {
    const part = <Subject>({ name, label, weight, value }: Signal<Subject>, subject: Subject): Contribution => ({
      signal: name,
      label,
      points: weight * value(this.#evidence, subject),
    });
    return [
      ...this.#chunkSignals.map((signal) => part(signal, chunk)),
      ...[...this.#fileSignals, ...this.#standingSignals].map((signal) => part(signal, file)),
      part({ ...SAME_FILE, value: () => earlier }, undefined),
    ]
      .filter(({ points }) => points !== 0)
      .sort((a, b) => b.points - a.points);
  }

  #fileScore(file: CorpusFile): number {
    return weighted(this.#fileSignals, this.#evidence, file) + this.#standings[file.index];
  }

  /** None for a chunk that is dead, or is not admitted. */
  #holdersOf(chunk: number): CorpusFile[] {
    const doc = this.#corpus.docOfChunk[chunk];
    if (doc < 0 || this.#admitted.chunk?.(chunk) === false) return [];
    return this.#corpus.docs[doc].files;
  }

  #candidates(): Map<CorpusFile, Set<number>> {
    const { words, keyword, keywordRanks, vectorRanks, cosines, cards } = this.#evidence;
    const candidates = new Map<CorpusFile, Set<number>>();
    const consider = (file: CorpusFile, chunk: number): void =>
      void remembered(candidates, file, () => new Set<number>()).add(chunk);
    const defining = [...(keyword?.definesQuery.keys() ?? []), ...(keyword?.definesMention.keys() ?? [])];
    for (const chunk of [...keywordRanks.keys(), ...vectorRanks.keys(), ...defining]) {
      for (const file of this.#holdersOf(chunk)) if (this.#admitted.files[file.index]) consider(file, chunk);
    }

    // A file can match as a whole while none of its chunks stands out. With only filters to go by, every file does.
    const matches = ({ index, content }: CorpusFile): unknown =>
      words.terms.length === 0 ||
      keyword?.wholeFile[content.index] ||
      keyword?.fileName[index] ||
      (cards?.[index] ?? 0) > 1;
    const { files } = this.#corpus;
    const scores = this.#scratch.zeros(files.length).fill(Number.NEGATIVE_INFINITY);
    for (const file of files)
      if (this.#admitted.files[file.index] && matches(file)) scores[file.index] = this.#fileScore(file);
    for (const index of bestIndexes(scores, this.#depth + 1, -Number.MAX_VALUE, () => true).slice(0, this.#depth + 1)) {
      const file = files[index];
      const chunk = this.#bestChunk(file, keyword?.wholeFile[file.content.index] ? keyword.body : cosines);
      if (chunk !== undefined) consider(file, chunk);
    }
    return candidates;
  }

  #bestChunk({ content }: CorpusFile, scores: Float32Array | undefined): number | undefined {
    let best: number | undefined;
    for (let chunk = content.first; chunk < content.end; chunk++) {
      if (this.#admitted.chunk?.(chunk) !== false && (best === undefined || (scores && scores[chunk] > scores[best])))
        best = chunk;
    }
    return best;
  }
}

function weighted<Subject>(signals: readonly Signal<Subject>[], evidence: Evidence, subject: Subject): number {
  let score = 0;
  for (const signal of signals) score += signal.weight * signal.value(evidence, subject);
  return score;
}

export function bestFirst(a: RankedChunk, b: RankedChunk): number {
  return b.score - a.score || a.file.index - b.file.index || a.chunk - b.chunk;
}

/** In place. Cosines of files without a card are exactly 0. They stay 0, which is neutral. */
export function zScores(cosines: Float32Array): Float32Array {
  let [known, total, squares] = [0, 0, 0];
  for (let i = 0; i < cosines.length; i++) {
    if (cosines[i] !== 0) known++;
    total += cosines[i];
  }
  const mean = total / known;
  for (let i = 0; i < cosines.length; i++) if (cosines[i] !== 0) squares += (cosines[i] - mean) ** 2;
  const spread = Math.sqrt(squares / known);
  for (let i = 0; i < cosines.length; i++) cosines[i] = cosines[i] === 0 || !spread ? 0 : (cosines[i] - mean) / spread;
  return cosines;
}
