/** Segments hold no paths, since several paths can share one doc. Paths are few enough to index in memory. */

import { memoised, remembered, sum } from '../collections';
import { cachedTermsOf, identifiersIn, partsOf, termOf } from '../keyword/terms';
import { folderOf, nameWithoutExtension, type RepoPath } from '../paths';
import { inverseFrequency, saturated, scaleToBest } from './bm25';
import type { Scratch } from './scratch';

const FOLDERS_READ = 3;
const BM25 = { k1: 1.2, b: 0.6 };

export interface PathTerms {
  folders: string[];
  name: string[];
}

const termsOfFolder = memoised((folder) => [
  ...new Set(identifiersIn(folder.split('/').slice(-FOLDERS_READ).join(' ')).flatMap(cachedTermsOf)),
]);
const termsOfName = memoised((name) => [...new Set(identifiersIn(name).flatMap(partsOf).map(termOf))]);

export function termsOfPath(path: RepoPath): PathTerms {
  return { folders: termsOfFolder(folderOf(path)), name: termsOfName(nameWithoutExtension(path)) };
}

export class PathIndex {
  readonly #filesByNameTerm = new Map<string, number[]>();
  readonly #filesByFolderTerm = new Map<string, number[]>();
  readonly #nameLengths: number[] = [];
  readonly #folderLengths: number[] = [];
  readonly #meanFolderLength: number;

  constructor(paths: readonly PathTerms[]) {
    paths.forEach(({ folders: folderTerms, name: nameTerms }, file) => {
      for (const term of folderTerms) remembered(this.#filesByFolderTerm, term, () => []).push(file);
      for (const term of nameTerms) remembered(this.#filesByNameTerm, term, () => []).push(file);
      this.#folderLengths.push(folderTerms.length);
      this.#nameLengths.push(nameTerms.length);
    });
    this.#meanFolderLength = sum(this.#folderLengths) / paths.length;
  }

  /** For each file, the share of its name's words that are among the terms. */
  nameShares(terms: readonly string[], scratch: Scratch): Float32Array {
    const shares = scratch.zeros(this.#nameLengths.length);
    for (const term of terms) {
      for (const file of this.#filesByNameTerm.get(term) ?? []) shares[file] += 1 / this.#nameLengths[file];
    }
    return shares;
  }

  folderScores(terms: readonly string[], scratch: Scratch): Float32Array {
    const scores = scratch.zeros(this.#folderLengths.length);
    for (const term of terms) {
      const files = this.#filesByFolderTerm.get(term) ?? [];
      const idf = inverseFrequency(files.length, scores.length);
      for (const file of files)
        scores[file] += idf * saturated(1, this.#folderLengths[file] / this.#meanFolderLength, BM25);
    }
    return scaleToBest(scores);
  }
}
