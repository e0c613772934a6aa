import type { PastLine } from '../../core/paste/trace-version';
import type { RepoPath } from '../../core/paths';
import type { Words } from '../../core/query/words';
import type { Corpus } from '../../core/rank/corpus';
import type { KeywordEvidence } from '../../core/rank/keyword-evidence';
import type { Retriever } from '../../core/rank/retriever';
import type { Scratch } from '../../core/rank/scratch';
import type { TermIndex } from '../../core/rank/term-index';
import type { SegmentReader } from '../../core/segment/reader';
import type { Note, SearchStats } from '../api';
import type { SearchPorts } from '../ports';
import type { Lacks } from '../stages/lacks';
import type { RepoRecord } from '../storage/records';
import type { IndexCache } from './index-cache';
import type { Closeness } from './vector-search';

/** The changed files by repo id, and what kept a repo from giving them. */
export type PathsByRepo = { answers: Map<string, RepoPath[]>; notes: Note[] };
/** The files that a query's `changed:` filters stand for, by each filter's value. */
export type ChangedPaths = Map<string, PathsByRepo>;

/** Why a search ended early, and how many files that can match it has not searched in full. */
export interface Stop {
  why: 'time' | 'enough' | 'runaway';
  files: number;
}

/** Where a ranked search's candidates come from. */
export interface Retrievers {
  byKeywords(evidence: KeywordEvidence): Retriever;
  byMeaning(words: Words, scratch: Scratch): Promise<Closeness>;
}

/** The files that a search ranks. */
export interface Scope extends Pick<SearchInputs, 'definedNames'> {
  corpus: Corpus;
  retrievers: Retrievers;
  /** What the corpus leaves out. */
  notes: Note[];
  /** For the last page, where the corpus has only the best candidates and others were left out. */
  lastPageNote?: Note;
  /** Set if gathering the files ended early. */
  stopped?: Stop;
}

/** What a search has before its scope is known. */
export interface SearchInputs extends Pick<SearchPorts, 'backtrack' | 'scanTimeoutMs'> {
  repos: RepoRecord[];
  /** All repos, since even those that are not searched decide whether a `repo:` value is an exact name. */
  allRepos: readonly RepoRecord[];
  cache: IndexCache;
  /** It counts its reads in `stats`. */
  reader: SegmentReader;
  stats: SearchStats;
  changed: ChangedPaths;
  /** What history says about each frame of a pasted trace, once that has been asked. */
  pastLines?: readonly (PastLine | undefined)[];
  /** The `symbol:` names that some searched repo defines. It is set only if the repos are searched one by one. */
  definedNames?: ReadonlySet<string>;
  signal: AbortSignal | undefined;
  lacks: Lacks;
}

/** Everything that one search works with. A function declares the parts that it uses with `Needs`. */
export interface SearchContext extends SearchInputs, Scope {
  terms: TermIndex;
  scratch: Scratch;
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
