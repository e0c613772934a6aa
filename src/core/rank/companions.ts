/** Tests and docs describe code in words, so one that matches boosts the source file that it is named after. */
import { groupBy, remembered } from '../collections';
import { identifiersIn, partsOf, termOf } from '../keyword/terms';
import { nameWithoutExtension } from '../paths';
import type { Corpus, CorpusFile } from './corpus';
import { bestIndexes } from './top';

const FILES_TRIED = 20;
const MOST_NAMESAKES = 4;
const AFFIX = /^(tests?|specs?|it)$/;

const bySubject = new WeakMap<Corpus, Map<string, CorpusFile[]>>();

function subjectOf({ repoId, path }: CorpusFile): string {
  const parts = identifiersIn(nameWithoutExtension(path)).flatMap(partsOf);
  return `${repoId} ${parts
    .filter((part) => !AFFIX.test(part))
    .map(termOf)
    .join('')}`;
}

/** Returns scores by the index of the source file. `wholeFile` is indexed by doc. */
export function companionScores(corpus: Corpus, wholeFile: Float32Array): Map<number, number> {
  const sources = remembered(bySubject, corpus, () =>
    groupBy(
      corpus.files.filter(({ role }) => role === 'source'),
      subjectOf,
    ),
  );
  const scores = new Map<number, number>();
  for (const doc of bestIndexes(wholeFile, FILES_TRIED, Number.MIN_VALUE, () => true))
    for (const file of corpus.docs[doc].files) {
      const subjects = file.role === 'source' ? [] : (sources.get(subjectOf(file)) ?? []);
      for (const { index } of subjects.length > MOST_NAMESAKES ? [] : subjects)
        if (!scores.has(index)) scores.set(index, wholeFile[doc]);
    }
  return scores;
}
