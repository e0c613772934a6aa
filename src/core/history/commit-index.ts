/** Ranks commits by their messages: by keywords, and by meaning. */
import { remembered, sum } from '../collections';
import { cachedTermsOf, identifiersIn } from '../keyword/terms';
import type { Words } from '../query/words';
import { inverseFrequency, saturated } from '../rank/bm25';
import { mayBeCommitId } from '../source/remote-address';
import { type Matrix, matrixOf, type Vector } from '../vector/vectors';
import type { LogEntry } from './commit';

const BM25 = { k1: 1.2, b: 0.5 };
/** A word in the subject counts this many times as much as one in the body. */
const SUBJECT_WEIGHT = 3;
const MOST_CHARACTERS = { read: 2000, embedded: 200 };
const WEIGHTS = { bm25: 1, coverage: 1, meaning: 1.5 };
/** The word table gives unrelated texts a cosine of up to about this. */
const LEAST_COSINE = 0.3;

export interface TextEmbedder {
  embed(text: string): Vector;
}

export class CommitIndex {
  readonly commits: readonly LogEntry[];
  /** Each term's list is flat: a commit's index, the term's count in it, the next commit's index, and so on. */
  readonly #postings = new Map<string, number[]>();
  readonly #lengths: number[] = [];
  #vectors: Promise<Matrix> | undefined;

  static async of(commits: readonly LogEntry[], pace: () => Promise<void> | undefined): Promise<CommitIndex> {
    const index = new CommitIndex(commits);
    for (const commit of commits) {
      index.#add(commit);
      await pace();
    }
    return index;
  }

  private constructor(commits: readonly LogEntry[]) {
    this.commits = commits;
  }

  /** Returns a score for each commit, above 0 if it matches, and the query's terms that occur in any commit. */
  byKeywords({ terms, text }: Words): { scores: Float32Array; terms: string[] } {
    const scores = new Float32Array(this.commits.length);
    const lists = terms.map((term) => this.#postings.get(term) ?? []);
    const idfs = lists.map(({ length }) => inverseFrequency(length / 2, scores.length));
    const [idfTotal, meanLength] = [sum(idfs), sum(this.#lengths) / scores.length];
    for (const [term, list] of lists.entries()) {
      for (let i = 0; i < list.length; i += 2) {
        const bm25 = saturated(list[i + 1], this.#lengths[list[i]] / meanLength, BM25) / (BM25.k1 + 1);
        scores[list[i]] += (idfs[term] / idfTotal) * (WEIGHTS.coverage + WEIGHTS.bm25 * bm25);
      }
    }
    if (mayBeCommitId(text))
      for (const [i, { id }] of this.commits.entries()) if (id.startsWith(text.toLowerCase())) scores[i] += 10;
    return { scores, terms: terms.filter((_, term) => lists[term].length > 0) };
  }

  /** Adds semantic similarity to `scores`. A commit with no keyword match must reach `LEAST_COSINE` to count. */
  async addMeaning(
    scores: Float32Array,
    text: string,
    embedder: TextEmbedder,
    pace: () => Promise<void> | undefined,
  ): Promise<void> {
    const query = embedder.embed(text);
    this.#vectors ??= this.#embed(embedder, query.values.length, pace);
    const { width, values, scales } = await this.#vectors;
    for (let row = 0; row < scores.length; row++) {
      let dot = 0;
      for (let i = 0, at = row * width; i < width; i++) dot += query.values[i] * values[at + i];
      const cosine = dot * query.scale * scales[row];
      if (scores[row] > 0 || cosine >= LEAST_COSINE) scores[row] += WEIGHTS.meaning * Math.max(0, cosine);
    }
  }

  #add({ subject, body }: LogEntry): void {
    const counts = new Map<string, number>();
    for (const [text, weight] of [
      [subject, SUBJECT_WEIGHT],
      [body, 1],
    ] as const)
      for (const identifier of identifiersIn(text.slice(0, MOST_CHARACTERS.read)))
        for (const term of cachedTermsOf(identifier)) counts.set(term, (counts.get(term) ?? 0) + weight);
    const place = this.#lengths.push(sum(counts.values())) - 1;
    for (const [term, count] of counts) remembered(this.#postings, term, () => []).push(place, count);
  }

  async #embed(embedder: TextEmbedder, width: number, pace: () => Promise<void> | undefined): Promise<Matrix> {
    const rows: Vector[] = [];
    for (const { subject, body } of this.commits) {
      // Trailers such as `Signed-off-by:` say nothing about what the commit does.
      rows.push(embedder.embed(`${subject} ${body.replace(/^[\w-]+: .*$/gm, '')}`.slice(0, MOST_CHARACTERS.embedded)));
      await pace();
    }
    return matrixOf(width, rows);
  }
}
