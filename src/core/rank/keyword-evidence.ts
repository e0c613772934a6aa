/** Everything that the query's terms say about the corpus, with no model. */
import { FIELD } from '../keyword/postings';
import type { Words } from '../query/words';
import { inverseFrequency, overBest, saturated } from './bm25';
import type { Corpus } from './corpus';

const CHUNK_SHAPE = { k1: 1.2, b: 0.6 };
const FILE_SHAPE = { k1: 2, b: 0.5 };

export interface KeywordEvidence {
  /** The terms that were looked for, to highlight them. */
  terms: string[];
  /** By chunk. */
  body: Float32Array;
  names: Float32Array;
  definesQuery: Map<number, number>;
  definesMention: Map<number, number>;
  /** By doc. */
  wholeFile: Float32Array;
  /** By file. */
  fileName: Float32Array;
  folders: Float32Array;
}

export function keywordEvidence(corpus: Corpus, words: Words): KeywordEvidence {
  const terms = [...new Set([...words.terms, ...words.joined])];
  const body = new Float32Array(corpus.docOfChunk.length);
  const names = new Float32Array(body.length);
  const wholeFile = new Float32Array(corpus.docs.length);
  const found = terms
    .map((term) => ({ term, ...corpus.occurrences(FIELD.body + term) }))
    .filter(({ chunks }) => chunks.length > 0)
    .map((list) => ({ ...list, idf: inverseFrequency(list.chunks.length, corpus.liveChunks) }));
  const idfTotal = found.reduce((total, { idf }) => total + idf, 0);

  for (const { term, chunks, counts, idf } of found) {
    const countsByDoc = new Map<number, number>();
    chunks.forEach((chunk, i) => {
      body[chunk] +=
        idf * saturated(counts[i], corpus.column('bodyLength', chunk) / corpus.meanLength.body, CHUNK_SHAPE);
      const doc = corpus.docOfChunk[chunk];
      countsByDoc.set(doc, (countsByDoc.get(doc) ?? 0) + counts[i]);
    });
    const fileIdf = inverseFrequency(countsByDoc.size, corpus.docs.length);
    for (const [doc, count] of countsByDoc) {
      wholeFile[doc] += fileIdf * saturated(count, corpus.docs[doc].length / corpus.meanLength.doc, FILE_SHAPE);
    }
    const named = corpus.occurrences(FIELD.names + term);
    named.chunks.forEach((chunk, i) => {
      const length = corpus.column('namesLength', chunk) / corpus.meanLength.names;
      names[chunk] += (idf / idfTotal) * saturated(named.counts[i], length, CHUNK_SHAPE);
    });
  }

  return {
    terms,
    body,
    names,
    wholeFile: overBest(wholeFile),
    definesQuery: definers(corpus, words.identifier ? [words.identifier] : []),
    definesMention: definers(corpus, words.mentioned),
    fileName: corpus.paths.nameShares(terms),
    folders: corpus.paths.folderScores(terms),
  };
}

function definers(corpus: Corpus, names: readonly string[]): Map<number, number> {
  return new Map(
    names.flatMap((name) => {
      const { chunks, counts } = corpus.occurrences(FIELD.symbols + name);
      return chunks.map((chunk, i) => [chunk, counts[i]] as const);
    }),
  );
}
