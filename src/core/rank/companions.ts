/** Tests and docs describe code in words, so one that matches boosts the source file that it is named after. */
import type { Corpus, CorpusFile } from './corpus';
import type { Scores } from './scores';

const FILES_TRIED = 20;
const MOST_NAMESAKES = 4;

/** Returns scores by the index of the source file. `wholeFile` is indexed by doc. */
export function companionScores(corpus: Corpus, wholeFile: Scores): Map<number, number> {
  const scores = new Map<number, number>();
  for (const doc of wholeFile.best(FILES_TRIED))
    for (const file of corpus.doc(doc).files) {
      const subjects = file.role === 'source' ? [] : sourcesNamedLike(corpus, file);
      for (const index of subjects.length > MOST_NAMESAKES ? [] : subjects)
        if (!scores.has(index)) scores.set(index, wholeFile.values[doc]);
    }
  return scores;
}

function sourcesNamedLike({ parts }: Corpus, { view, content, index }: CorpusFile): number[] {
  const { live, fileBase } = content.part;
  const subject = live.pathIndex.subjects[index - fileBase];
  return parts.flatMap((part) =>
    part.view === view
      ? part.live.pathIndex
          .filesAbout(subject)
          .flatMap((file) => (part.live.kinds.roles[file] === 'source' ? part.fileBase + file : []))
      : [],
  );
}
