import { remembered } from '../collections';
import { ROLES } from '../inclusion/role';
import { wholeName } from '../keyword/terms';
import type { Words } from '../query/words';
import { type Corpus, type CorpusFile, compareFiles, type FileFacts, factsOf } from './corpus';
import type { KeywordEvidence } from './keyword-evidence';
import type { PassageEvidence } from './passage-evidence';
import { type Retriever, ranksOf } from './retriever';
import {
  CHUNK_SIGNALS,
  type Evidence,
  FILE_SIGNALS,
  ORDER_SIGNALS,
  PASSAGE_SIGNALS,
  PRIOR_SIGNALS,
  type Signal,
  type Subject,
  trustInMeaning,
} from './signals';
import { TopScores } from './top';

export const SHORTLIST = 200;
const FILES_READ_WHOLE = 5;
const WEAK_MARGIN = 5;

export interface RankInput {
  words: Words;
  keyword?: KeywordEvidence;
  vectors?: Retriever;
  /** The z-score of each file's card, by file index. */
  cards?: Float32Array;
  /** If it is set, `cards` is still to be filled in, for the best of these files. They come best first. */
  scoreCardsOf?(files: readonly CorpusFile[]): Promise<void>;
}

/** The files and chunks that meet the query's conditions. It applies before any candidate list is truncated. */
export interface Filter {
  /** The indexes of the admitted files. Without it, all are admitted. */
  files?: ReadonlySet<number>;
  chunk?(file: CorpusFile, chunk: number): boolean;
  /** Returns the chunks of a file that match `symbol:`. Each is a hit, however poorly it matches the words. */
  defining?(file: CorpusFile): number[];
  /** Every admitted file is a hit, even if it matches none of the words. */
  isSufficient: boolean;
}

export interface RankedChunk extends Subject {
  file: CorpusFile;
  score: number;
  /** How many better hits its file has. */
  earlier: number;
  /** How many points it scores below the best hit in its file. */
  behind?: number;
}

export interface Contribution {
  signal: string;
  label: string;
  points: number;
}

export interface RankOptions {
  /** How many candidates each retriever gives. */
  depth: number;
  /** Signals to switch off, to measure what they are worth. */
  without: readonly string[];
}

export const admitsFile = ({ files }: Filter, { index }: { index: number }): boolean => files?.has(index) ?? true;

const admits = (filter: Filter, file: CorpusFile, chunk: number): boolean =>
  admitsFile(filter, file) && (filter.chunk?.(file, chunk) ?? true);

/** One query's scores over a corpus: the retrievers find candidates, and the signals rank those. */
export class Ranking {
  readonly #corpus: Corpus;
  readonly #input: RankInput;
  readonly #filter: Filter;
  readonly #evidence: Evidence;
  readonly #cosines: Map<number, number>;
  readonly #depth: number;
  readonly #fileSignals: Signal<FileFacts>[];
  readonly #chunkSignals: Signal<Subject>[];
  readonly #passageSignals: Signal<PassageEvidence>[];
  readonly #orderSignals: Signal<RankedChunk>[];
  readonly #priorSignals: Signal<FileFacts>[];
  /** The sum of the prior signals for each kind of file. */
  readonly #priors = new Map<number, number>();

  static async of(corpus: Corpus, input: RankInput, filter: Filter, { depth, without }: RankOptions): Promise<Ranking> {
    const isAdmitted = (chunk: number): boolean =>
      (filter.files ? corpus.isInFiles(chunk, filter.files) : corpus.isLive(chunk)) &&
      (!filter.chunk || corpus.docOfChunk(chunk).files.some((file) => admits(filter, file, chunk)));
    const [byKeywords, cosines] = await Promise.all(
      [input.keyword?.retriever, input.vectors].map((retriever) => retriever?.best(depth, isAdmitted) ?? new Map()),
    );
    return new Ranking(corpus, input, filter, { depth, byKeywords, cosines }, without);
  }

  private constructor(
    corpus: Corpus,
    input: RankInput,
    filter: Filter,
    { depth, byKeywords, cosines }: { depth: number } & Record<'byKeywords' | 'cosines', Map<number, number>>,
    without: readonly string[],
  ) {
    const { words, keyword, cards } = input;
    const [bestCosine = 1] = cosines.values();
    this.#corpus = corpus;
    this.#input = input;
    this.#filter = filter;
    this.#depth = depth;
    this.#cosines = cosines;
    const isOn = ({ name }: { name: string }): boolean => !without.includes(name);
    this.#fileSignals = FILE_SIGNALS.filter(isOn);
    this.#chunkSignals = CHUNK_SIGNALS.filter(isOn);
    this.#passageSignals = PASSAGE_SIGNALS.filter(isOn);
    this.#priorSignals = PRIOR_SIGNALS.filter(isOn);
    this.#orderSignals = ORDER_SIGNALS.filter(isOn);
    this.#evidence = {
      words,
      keyword,
      cards,
      cosines,
      bestCosine,
      vectorCandidates: [...cosines.keys()],
      keywordRanks: ranksOf(byKeywords),
      trustInMeaning: trustInMeaning(words, keyword),
    };
  }

  /** The cosine of the chunk that is closest by meaning. */
  get closest(): number | undefined {
    return this.#evidence.vectorCandidates.length > 0 ? this.#evidence.bestCosine : undefined;
  }

  score(file: CorpusFile, chunk: number): number {
    return this.#fileScore(file) + weighted(this.#chunkSignals, this.#evidence, { chunk });
  }

  hasTerms(chunk: number): boolean {
    return Boolean(this.#evidence.keyword?.coverage.values[chunk]);
  }

  /** Returns all candidates, best first. There can be more of them than the retrievers' depth. */
  async best(): Promise<RankedChunk[]> {
    const candidates = await this.#candidates();
    const wanted = [...candidates.values()].flatMap((chunks) => [...chunks]);
    for (const [i, cosine] of (await this.#input.vectors?.scores(wanted))?.entries() ?? [])
      this.#cosines.set(wanted[i], cosine);
    const byFile = [...candidates].map(([file, chunks]) =>
      Array.from(chunks, (chunk) => ({ file, chunk, score: 0, earlier: 0 })),
    );
    await this.#input.scoreCardsOf?.([...new Set(this.order(byFile).map(({ file }) => file))]);
    return this.order(byFile);
  }

  /** Scores the hits of each file, and gives them all with the best first. */
  order<Hit extends RankedChunk>(byFile: readonly Hit[][]): Hit[] {
    const all: Hit[] = [];
    for (const hits of byFile) {
      const ofFile = hits.length > 0 ? this.#fileScore(hits[0].file) : 0;
      for (const hit of hits) {
        const ofPassage = hit.evidence ? weighted(this.#passageSignals, this.#evidence, hit.evidence) : 0;
        hit.score = ofFile + weighted(this.#chunkSignals, this.#evidence, hit) + ofPassage;
      }
      if (hits.length > 1) hits.sort(bestFirst);
      const best = hits[0]?.score;
      hits.forEach((hit, earlier) => {
        hit.behind = best - hit.score;
        hit.earlier = earlier;
        // JavaScript engines differ in the last bit of a logarithm, so rounding makes the command and page agree.
        hit.score = Math.fround(hit.score + weighted(this.#orderSignals, this.#evidence, hit));
        all.push(hit);
      });
    }
    return all.sort(bestFirst);
  }

  /**
   * Drops the chunks in which `strong` would keep no hit, so that they need not be read.
   * `isByName` treats the query as an identifier even if it is a plain word, because earlier hits matched it as one.
   */
  withoutWeakChunks(chunks: readonly RankedChunk[], isByName: boolean): readonly RankedChunk[] {
    const { keyword } = this.#evidence;
    const named = keyword && (keyword.isName || isByName) ? chunks.filter(({ chunk }) => keyword.hasName(chunk)) : [];
    return named.length > 0 ? named : chunks;
  }

  /** Drops weak hits: those without the queried identifier if any hit has it, or else those far below the best. */
  strong<Hit extends RankedChunk>(hits: readonly Hit[]): Hit[] {
    const named = this.#evidence.words.identifier ? hits.filter(({ evidence }) => evidence?.hasName) : [];
    return named.length > 0
      ? named
      : hits.filter(({ score, evidence }) => evidence?.hasName || score >= hits[0].score - WEAK_MARGIN);
  }

  isAskedFor({ name }: { name: string }): boolean {
    return wholeName(name) === this.#evidence.words.identifier;
  }

  /** The parts of a score, largest first. */
  explain(hit: RankedChunk): Contribution[] {
    const parts = <Of>(signals: readonly Signal<Of>[], subject: Of): Contribution[] =>
      signals.map(({ name, label, weight, value }) => ({
        signal: name,
        label,
        points: weight * value(this.#evidence, subject),
      }));
    return [
      ...parts(this.#chunkSignals, hit),
      ...(hit.evidence ? parts(this.#passageSignals, hit.evidence) : []),
      ...parts(this.#fileSignals, hit.file),
      ...parts(this.#priorSignals, hit.file),
      ...parts(this.#orderSignals, hit),
    ]
      .filter(({ points }) => points !== 0)
      .sort((a, b) => b.points - a.points);
  }

  #fileScore(file: FileFacts): number {
    const kind = (file.depth - file.view.usualDepth) * ROLES.length + ROLES.indexOf(file.role);
    const prior = this.#priors.get(kind) ?? weighted(this.#priorSignals, this.#evidence, file);
    this.#priors.set(kind, prior);
    return weighted(this.#fileSignals, this.#evidence, file) + prior;
  }

  async #candidates(): Promise<Map<CorpusFile, Set<number>>> {
    const { keyword, keywordRanks, vectorCandidates } = this.#evidence;
    const candidates = new Map<CorpusFile, Set<number>>();
    const consider = (file: CorpusFile, chunk: number): void =>
      void remembered(candidates, file, () => new Set<number>()).add(chunk);
    const defining = [...(keyword?.definesQuery.keys() ?? []), ...(keyword?.definesMention.keys() ?? [])];
    for (const chunk of [...keywordRanks.keys(), ...vectorCandidates, ...defining])
      for (const file of this.#corpus.docOfChunk(chunk).files)
        if (admits(this.#filter, file, chunk)) consider(file, chunk);

    const files = this.#bestFiles();
    const hasTerms = ({ content }: CorpusFile): boolean => Boolean(keyword?.wholeFile.values[content.index]);
    const bestChunks = await Promise.all([
      this.#bestChunks(files.filter(hasTerms), keyword?.retriever),
      this.#bestChunks(
        files.filter((file) => !hasTerms(file)),
        this.#input.vectors,
      ),
    ]);
    for (const [file, chunk] of bestChunks.flat()) consider(file, chunk);
    for (const file of files)
      for (const chunk of this.#filter.defining?.(file) ?? [])
        if (admits(this.#filter, file, chunk)) consider(file, chunk);
    // In a large repo, all the chunks of the right file can fall below the retrievers' cut-off.
    for (const file of files.slice(0, FILES_READ_WHOLE))
      for (let chunk = file.content.first; chunk < file.content.end; chunk++)
        if (this.hasTerms(chunk) && admits(this.#filter, file, chunk)) consider(file, chunk);
    return candidates;
  }

  /** A file can match as a whole while none of its chunks stands out. */
  #bestFiles(): CorpusFile[] {
    const { words, keyword, cards } = this.#evidence;
    const { files: admitted, isSufficient } = this.#filter;
    const matchesAll = isSufficient || words.terms.length === 0;
    const [ofDocs, ofNames] = [keyword?.wholeFile.values, keyword?.fileName.values];
    const top = new TopScores(this.#depth + 1, Number.NEGATIVE_INFINITY);
    const best: { index: number; score: number }[] = [];
    for (const part of this.#corpus.parts) {
      const { live, docBase, fileBase } = part;
      for (let file = 0; file < live.docOfFile.length; file++) {
        const index = fileBase + file;
        const matches =
          matchesAll || ofDocs?.[docBase + live.docOfFile[file]] || ofNames?.[index] || (cards?.[index] ?? 0) > 1;
        if (!matches || admitted?.has(index) === false) continue;
        const score = Math.fround(this.#fileScore(factsOf(part, file)));
        if (score < top.threshold) continue;
        top.add(score);
        best.push({ index, score });
      }
    }
    return best
      .flatMap(({ index, score }) => (score < top.threshold ? [] : { file: this.#corpus.file(index), score }))
      .sort((a, b) => b.score - a.score || compareFiles(a.file, b.file))
      .slice(0, this.#depth + 1)
      .map(({ file }) => file);
  }

  async #bestChunks(files: readonly CorpusFile[], by: Retriever | undefined): Promise<[CorpusFile, number][]> {
    const chunks: number[] = [];
    const ends = files.map((file) => {
      for (let chunk = file.content.first; chunk < file.content.end; chunk++)
        if (admits(this.#filter, file, chunk)) chunks.push(chunk);
      return chunks.length;
    });
    const scores = (await by?.scores(chunks)) ?? [];
    return files.flatMap((file, i): [CorpusFile, number][] => {
      let best = ends[i - 1] ?? 0;
      for (let at = best; at < ends[i]; at++) if (scores[at] > scores[best]) best = at;
      return best < ends[i] ? [[file, chunks[best]]] : [];
    });
  }
}

function weighted<Of>(signals: readonly Signal<Of>[], evidence: Evidence, subject: Of): number {
  let score = 0;
  for (const signal of signals) score += signal.weight * signal.value(evidence, subject);
  return score;
}

function bestFirst(a: RankedChunk, b: RankedChunk): number {
  return b.score - a.score || compareFiles(a.file, b.file) || a.chunk - b.chunk;
}

/** Standardises the cosines in place. A file without a card has exactly 0, and keeps that neutral value. */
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
