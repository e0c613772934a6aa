/** Segments hold no paths, since several paths can share one doc. Paths are few enough to index in memory. */

import { memoised, remembered } from '../collections';
import { cachedTermsOf, identifiersIn, partsOf, termOf } from '../keyword/terms';
import { folderOf, nameWithoutExtension, type RepoPath } from '../paths';

const FOLDERS_READ = 3;
const TEST_AFFIXES = new Set(['test', 'tests', 'spec', 'specs', 'it']);

const termsOfFolder = memoised((folder) => [
  ...new Set(identifiersIn(folder.split('/').slice(-FOLDERS_READ).join(' ')).flatMap(cachedTermsOf)),
]);

/** The files that have each term, and the number of distinct terms that each file has. */
export class PathField {
  readonly files = new Map<string, number[]>();
  readonly lengths: number[] = [];
  totalLength = 0;

  add(terms: readonly string[]): void {
    const file = this.lengths.length;
    let length = 0;
    for (const term of terms) {
      const files = remembered(this.files, term, () => []);
      if (files[files.length - 1] === file) continue;
      files.push(file);
      length++;
    }
    this.lengths.push(length);
    this.totalLength += length;
  }
}

export class PathIndex {
  readonly names = new PathField();
  readonly folders = new PathField();
  /** What each file is named after: the terms of its name, without those that mark a test. */
  readonly subjects: string[] = [];
  readonly #bySubject = new Map<string, number[]>();

  constructor(paths: readonly RepoPath[]) {
    for (const path of paths) {
      const terms: string[] = [];
      let subject = '';
      for (const identifier of identifiersIn(nameWithoutExtension(path)))
        for (const word of partsOf(identifier)) {
          const term = termOf(word);
          terms.push(term);
          if (!TEST_AFFIXES.has(word)) subject += term;
        }
      this.names.add(terms);
      this.folders.add(termsOfFolder(folderOf(path)));
      remembered(this.#bySubject, subject, () => []).push(this.subjects.push(subject) - 1);
    }
  }

  filesAbout(subject: string): readonly number[] {
    return this.#bySubject.get(subject) ?? [];
  }
}
