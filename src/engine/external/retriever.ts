import { remembered } from '../../core/collections';
import type { Corpus, CorpusDoc } from '../../core/rank/corpus';
import { type Retriever, retrieverOver } from '../../core/rank/retriever';
import type { DocKey } from '../../core/segment/segment';
import type { ExternalReader, Probe, RowId } from './port';

/** The external index's order is approximate, so more rows are asked for, and scored exactly. */
export const OVERSAMPLING = 1.5;

const docsByKey = new WeakMap<Corpus, Map<DocKey, CorpusDoc>>();

/** The chunks that may be among the best `count` of those that are admitted. */
export type Candidates = (count: number, admits: (chunk: number) => boolean) => Promise<number[]>;

export function retrieverOf(candidates: Candidates, scores: Retriever['scores']): Retriever {
  return {
    scores,
    async best(count, admits) {
      const chunks = (await candidates(count, admits)).filter(admits).sort((a, b) => a - b);
      const best = await retrieverOver(new Float32Array(await scores(chunks))).best(count, () => true);
      return new Map([...best].map(([place, score]) => [chunks[place], score]));
    },
  };
}

/** Maps rows to the corpus's chunks, and drops the rows of docs that are not in the corpus. */
export function chunksOfRows(corpus: Corpus, rows: readonly RowId[]): number[] {
  const docs = remembered(docsByKey, corpus, () => new Map(corpus.docs.map((one) => [one.doc.key, one])));
  const chunks = rows.flatMap(({ key, ordinal }) => {
    const doc = docs.get(key);
    return doc && doc.first + ordinal < doc.end ? doc.first + ordinal : [];
  });
  return [...new Set(chunks)];
}

/** The index is told which docs are admitted, so no dead or filtered row takes a place among its best. */
export function candidatesIn(corpus: Corpus, external: ExternalReader, probe: Probe): Candidates {
  return async (count, admits) => {
    const [keys, admitted]: [DocKey[], number[]] = [[], []];
    let chunks = 0;
    for (const { doc, first, end } of corpus.docs) {
      const before = admitted.length;
      for (let chunk = first; chunk < end; chunk++) if (admits(chunk)) admitted.push(chunk);
      if (admitted.length === before) continue;
      keys.push(doc.key);
      chunks += doc.chunkCount;
    }
    // The index filters by doc, so extra rows are requested for those docs' chunks that are not admitted.
    const asked = Math.ceil(OVERSAMPLING * count) + chunks - admitted.length;
    const rows = await external.best(probe, asked, { keys, chunks });
    // A vector search falls short only if a narrow filter made it miss rows. All admitted chunks are then scored.
    return 'vector' in probe && rows.length < Math.min(asked, chunks) ? admitted : chunksOfRows(corpus, rows);
  };
}
