import type { Corpus } from '../../core/rank/corpus';
import type { Scratch } from '../../core/rank/scratch';
import type { TermIndex } from '../../core/rank/term-index';
import type { SegmentReader } from '../../core/segment/reader';
import type { SearchStats } from '../api';
import type { ChangedPaths } from '../history/search';
import type { SearchPorts } from '../ports';
import type { RepoRecord } from '../storage/records';
import type { IndexCache } from './index-cache';
import type { VectorSearch } from './vector-search';

/** All that one search works with. A function names its part of it with `Needs`. */
export interface SearchContext extends Pick<SearchPorts, 'backtrack' | 'scanPatienceMs'> {
  repos: RepoRecord[];
  corpus: Corpus;
  terms: TermIndex;
  cache: IndexCache;
  /** It counts its reads in `stats`. */
  reader: SegmentReader;
  vectorSearch: VectorSearch;
  scratch: Scratch;
  stats: SearchStats;
  changed: ChangedPaths;
  signal: AbortSignal | undefined;
}

export type Needs<Part extends keyof SearchContext> = Pick<SearchContext, Part>;

export function emptyStats(): SearchStats {
  return { reads: 0, bytesRead: 0, filesScanned: 0, candidates: 0, ms: { open: 0, retrieve: 0, rank: 0, excerpts: 0 } };
}

export async function timed<T>(
  { ms }: SearchStats,
  stage: keyof SearchStats['ms'],
  work: () => Promise<T>,
): Promise<T> {
  const began = performance.now();
  const result = await work();
  ms[stage] += performance.now() - began;
  return result;
}
