/** An external index as the source of a search's candidates by meaning. They are scored and ranked like any others. */
import { groupBy, sum } from '../../core/collections';
import { hasCode, TidemarkError, toFailure } from '../../core/errors';
import type { Corpus } from '../../core/rank/corpus';
import type { Shortlist } from '../../core/rank/retriever';
import type { DocKey } from '../../core/segment/segment';
import type { Vector } from '../../core/vector/vectors';
import { counted, listed } from '../../core/wording';
import type { RepoRecord } from '../storage/records';
import type { ExternalReader, RowId } from './port';

/** The index's order is approximate, so more rows are asked for. */
const OVERSAMPLING = 1.5;
/** A search of at least this share of all chunks first tries without a filter, which would have to list every doc. */
const MOST_OF_ALL = 0.5;
const REPOS_NAMED = 3;

export function shortlistIn(
  external: ExternalReader,
  { corpus, allRepos }: { corpus: Corpus; allRepos: readonly RepoRecord[] },
  vector: Vector,
): Shortlist {
  const share = Math.min(1, corpus.live.chunks / sum(allRepos.map(({ index }) => index?.chunks ?? 0)));
  return async (count, admits) => {
    const nearest = async (rows: number, among?: { keys: DocKey[]; chunks: number }): Promise<number[]> => {
      const found = await external.nearest(vector, Math.ceil(rows), among).catch(throwUnavailable);
      return chunksOfRows(corpus, found).filter(admits);
    };
    const unfiltered = share >= MOST_OF_ALL ? await nearest((OVERSAMPLING * count) / share) : [];
    if (unfiltered.length >= count) return unfiltered;

    const [chunksByKey, admitted] = [new Map<DocKey, number>(), [] as number[]];
    // The index filters by doc, so it is asked for as many more rows as those docs have chunks that are not admitted.
    let refused = 0;
    for (const { segment, base } of corpus.parts)
      for (const { key, firstChunk, chunkCount } of segment.docs) {
        const [first, before] = [base + firstChunk, admitted.length];
        for (let chunk = first; chunk < first + chunkCount; chunk++) if (admits(chunk)) admitted.push(chunk);
        if (admitted.length === before) continue;
        chunksByKey.set(key, chunkCount);
        refused += chunkCount - (admitted.length - before);
      }
    const among = { keys: [...chunksByKey.keys()], chunks: sum(chunksByKey.values()) };
    const found = await nearest(OVERSAMPLING * count + refused, among);
    // A narrow filter can make the index miss rows. All admitted chunks are then scored.
    return found.length < Math.min(count, admitted.length) ? admitted : found;
  };
}

function chunksOfRows({ parts }: Corpus, rows: readonly RowId[]): number[] {
  const byKey = groupBy(rows, ({ key }) => key);
  const chunks = parts.flatMap(({ live, base }) =>
    live.open
      .docsAmong(byKey)
      .flatMap(({ key, firstChunk, chunkCount }) =>
        (byKey.get(key) ?? []).flatMap(({ ordinal }) => (ordinal < chunkCount ? base + firstChunk + ordinal : [])),
      ),
  );
  return [...new Set(chunks)];
}

/** Names the repos whose rows are still being written. Rejects if that is true of all of them. */
export async function noticesOnUnfilled(external: ExternalReader, repos: readonly RepoRecord[]): Promise<string[]> {
  const filled = new Set(await external.filledRepos().catch(throwUnavailable));
  const indexed = repos.filter(({ index }) => index);
  const unfilled = indexed.filter(({ id }) => !filled.has(id));
  if (unfilled.length === 0) return [];
  const which =
    unfilled.length > REPOS_NAMED ? counted(unfilled.length, 'repo') : listed(unfilled.map(({ name }) => name));
  const why = `Milvus is being filled with the chunks of ${which}`;
  if (unfilled.length === indexed.length) throwUnavailable(new TidemarkError('retriever-unavailable', `${why}.`));
  return [`${why}, so hits by meaning from there can be missing.`];
}

function throwUnavailable(error: unknown): never {
  if (!hasCode(error, 'retriever-unavailable')) throw error;
  const others = 'Keyword mode, a "phrase" in double quotes, a /regex/ and symbol: still work.';
  const message = `Ranked search is not available now. ${toFailure(error).message} ${others}`;
  throw new TidemarkError('retriever-unavailable', message, { cause: error });
}
