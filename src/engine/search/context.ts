import type { PastLine } from '../../core/paste/trace-version';
import type { RepoPath } from '../../core/paths';
import type { Corpus } from '../../core/rank/corpus';
import type { Scratch } from '../../core/rank/scores';
import type { TermIndex } from '../../core/rank/term-index';
import type { SegmentReader } from '../../core/segment/reader';
import type { Note, SearchStats } from '../api';
import type { SearchPorts } from '../ports';
import type { Lacks } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import type { DocCache } from './doc-cache';
import type { IndexViews } from './index-views';
import type { VectorSearch } from './vector-search';

/** The changed files by repo id, and what kept a repo from giving them. */
export type PathsByRepo = { answers: Map<string, RepoPath[]>; notes: Note[] };
/** The files that a query's `changed:` filters stand for, by each filter's value. */
export type ChangedPaths = Map<string, PathsByRepo>;

/** Why a search ended early, and how many files that can match it has not searched in full. */
export interface Stop {
  why: 'time' | 'enough' | 'runaway';
  files: number;
}

/** Everything that one search works with. A function declares the parts that it uses with `Needs`. */
export interface SearchContext extends Pick<SearchPorts, 'regexWorkers' | 'scanTimeoutMs'> {
  repos: RepoRecord[];
  /** All repos, since even those that are not searched decide whether a `repo:` value is an exact name. */
  allRepos: readonly RepoRecord[];
  views: IndexViews;
  cache: DocCache;
  /** It counts its reads in `stats`. */
  reader: SegmentReader;
  stats: SearchStats;
  changed: ChangedPaths;
  /** What history says about each frame of a pasted trace, once that has been asked. */
  pastLines?: readonly (PastLine | undefined)[];
  signal: AbortSignal | undefined;
  /** Awaited between steps, so that other searches get their turn. It throws once the search is aborted. */
  pace(): Promise<void> | undefined;
  lacks: Lacks;
  corpus: Corpus;
  terms: TermIndex;
  scratch: Scratch;
  vectorSearch: VectorSearch;
}

export type Needs<Part extends keyof SearchContext> = Pick<SearchContext, Part>;

export function emptyStats(): SearchStats {
  return { reads: 0, bytesRead: 0, filesScanned: 0, candidates: 0, ms: { open: 0, retrieve: 0, rank: 0, excerpts: 0 } };
}

/** Runs a step of a search, after giving way if that is due. */
export async function timed<T>(
  { stats: { ms }, pace }: Needs<'stats' | 'pace'>,
  stage: keyof SearchStats['ms'],
  work: () => Promise<T>,
): Promise<T> {
  await pace();
  const began = performance.now();
  const result = await work();
  ms[stage] += performance.now() - began;
  return result;
}
