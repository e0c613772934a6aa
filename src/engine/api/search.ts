import type { Span } from '../../core/keyword/highlight';
import type { Language } from '../../core/languages';
import type { Pattern } from '../../core/query/pattern';
import type { Contribution } from '../../core/rank/rank';
import type { Abortable } from './graph';
import type { CommitHit } from './history';
import type { Upstream } from './repos';

export type SearchMode = 'hybrid' | 'keyword' | 'meaning';

export interface SearchOptions extends Abortable {
  repoId?: string;
  /** Several repos, in place of `repoId`. */
  repoIds?: string[];
  /** Searched in place of its source's first ref. Other sources are still searched. */
  preferredRepoId?: string;
  limit?: number;
  /** In place of `limit`, where each hit is a matching line. */
  lineLimit?: number;
  /** How many hits to pass over. */
  offset?: number;
  /** How many lines to give on each side of a matching line. */
  context?: number;
  /** Gives `files`. */
  countByFile?: boolean;
  /** With 'definition', the ranked hits in one function count as one. */
  limitBy?: 'hit' | 'definition';
  mode?: SearchMode;
  /** Gives each hit its `why`. */
  explain?: boolean;
  /** Keeps the hits that are far weaker than the best. */
  weak?: boolean;
  /** Signals to switch off, to measure what they are worth. */
  without?: string[];
}

/** The options of a search, with their defaults filled in. */
export type SearchParams = SearchOptions &
  Required<
    Pick<
      SearchOptions,
      'limit' | 'offset' | 'context' | 'countByFile' | 'limitBy' | 'mode' | 'explain' | 'weak' | 'without'
    >
  >;

export interface SearchResult {
  hits: Hit[];
  /** For `type:commit` and `type:diff`, in place of `hits`. */
  commits?: CommitHit[];
  /** What the reader should know before trusting the hits. */
  notes: Note[];
  leftOut: LeftOut;
  /** The stemmed words that were looked for, to highlight them. */
  terms: string[];
  /** The phrases and regexes that were looked for. Each hit is then one line. */
  patterns: Pattern[];
  /** A higher limit would give more hits. */
  hasMore: boolean;
  /** Hits that are far weaker than the best were left out. */
  hasWeak: boolean;
  /** Only phrases and regexes have one. */
  total?: { lines: number; isCapped: boolean };
  /** How many files the lines of `total` are in. */
  totalFiles?: number;
  /** With `countByFile`: every file that `total` counts, or else the files of the hits. The best is first. */
  files?: { repoId: string; path: string; count: number }[];
  /** Over all matching lines, or over the ranked hits that were returned. */
  facets: Record<'repos' | 'languages' | 'folders', Facet[]>;
  stats: SearchStats;
}

/** What a search has cost. */
export interface SearchStats {
  /** Of segment files in storage. What was in memory does not count. */
  reads: number;
  bytesRead: number;
  /** Texts that a phrase or a regex was run on. */
  filesScanned: number;
  /** Chunks or lines that were ranked. */
  candidates: number;
  ms: Record<'open' | 'retrieve' | 'rank' | 'excerpts', number>;
}

export interface Note {
  kind:
    | 'query'
    | 'index'
    | 'meaning'
    | 'capped'
    | 'too-slow'
    | 'left-out'
    | 'not-utf8'
    | 'damaged'
    | 'notebook'
    | 'history'
    | 'other-repos';
  message: string;
  /** The id of a repo of which `deepenHistory` would get more. */
  canDeepen?: string;
}

/** What lies in a search's scope and was not searched. */
export interface LeftOut {
  /** Files that are too large, not plain text or not readable. Images, fonts, sound and video are not counted. */
  count: number;
  /** The first of them. */
  files: { repoId: string; path: string; reason: string }[];
  /** Files in another encoding, if the query has characters that cannot be found in those. */
  notUtf8: number;
  /** Ids of the repos that have lost records. */
  damagedRepos: string[];
  /** Files that can match, and that a search which ended early has not searched in full. */
  unsearched: number;
}

export interface Facet {
  label: string;
  /** What to add to the query to keep only these hits. */
  filter: string;
  count: number;
}

export interface Hit {
  repoId: string;
  path: string;
  startLine: number;
  endLine: number;
  text: string;
  score: number;
  upstream: Upstream;
  language: Language;
  /** The definition that the match is in. */
  symbol?: string;
  /** With its container: `AppContext.pop`. */
  qualifiedName?: string;
  /** From the line that names that definition to the end of its parameters, which can lie outside the hit. `endLine` is the definition's last. */
  signature?: { line: number; text: string; endLine: number };
  /** On the first hit of each of the best files: its other definitions that match, past the limit. */
  otherSymbols?: { name: string; line: number }[];
  /** In a notebook, from 1. Its lines count in the text of its cells, and not in its JSON. */
  cell?: number;
  /** Git's id of the file's content: identical files have the same. */
  blob: string;
  /** For a matching line: where in `text` the phrases and regexes match. */
  matches?: Span[];
  /** For a matching line: how many its file has. Only the last file of a result can have more than it shows. */
  linesInFile?: number;
  /** With `context`: the lines around a matching line. */
  before?: string[];
  after?: string[];
  /** The parts of `score`. */
  why?: Contribution[];
}
