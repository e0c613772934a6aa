import type { Span } from '../../core/keyword/highlight';
import type { Language } from '../../core/languages';
import type { Certainty } from '../../core/paste/trace-lines';
import type { Pattern } from '../../core/query/pattern';
import type { ReadAs } from '../../core/query/reading';
import type { Contribution } from '../../core/rank/rank';
import type { Abortable } from './graph';
import type { CommitHit, LogEntry } from './history';
import type { Upstream } from './repos';

export type SearchMode = 'hybrid' | 'keyword' | 'meaning';

export interface SearchOptions extends Abortable {
  repoId?: string;
  /** Several repos, in place of `repoId`. */
  repoIds?: string[];
  /** A query with `rev:` may also search other refs of the chosen repos. */
  withRefs?: boolean;
  /** This ref is searched instead of its source's first ref. Other sources are still searched. */
  preferredRepoId?: string;
  limit?: number;
  /** Replaces `limit` if the hits are matching lines, as they are for a phrase or a regex. */
  lineLimit?: number;
  /** How many hits to skip. */
  offset?: number;
  /** How many lines to give on each side of a matching line. */
  context?: number;
  /** Adds `files` to the result. */
  countByFile?: boolean;
  /** With 'definition', the ranked hits in one function count as one. */
  limitBy?: 'hit' | 'definition';
  mode?: SearchMode;
  /** 'query' reads operators, and 'text' reads none. By default the input decides. */
  readAs?: ReadAs;
  /** Whether frames are checked against history, and get their `lastChange`. By default they are, except in a report. */
  withHistory?: boolean;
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
  readAs: ReadAs;
  hits: Hit[];
  /** The frames of the stack traces in a text, innermost first. */
  frames?: Frame[];
  /** If there are no hits: the searches that have some, each without one of this one's conditions. */
  wider?: WiderSearch[];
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
  /** The number of matching lines. It is set only for a query with a phrase or a regex. */
  total?: { lines: number; isCapped: boolean };
  /** How many files the lines of `total` are in. */
  totalFiles?: number;
  /** With `countByFile`: every file that `total` counts, or else the files of the hits. The best is first. */
  files?: { repoId: string; path: string; count: number }[];
  /** Facets count all matching lines, or else the ranked hits that were returned. */
  facets: Record<'repos' | 'languages' | 'folders', Facet[]>;
  stats: SearchStats;
}

export interface Frame {
  /** As it was pasted, without colours and escapes. */
  text: string;
  /** Null for a frame in code that is not indexed. */
  repoId: string | null;
  path: string | null;
  /** The line in the index, which can be of another version than the trace. */
  line: number | null;
  certainty?: Certainty;
  /** The line that the trace gives. */
  tracedLine?: number;
  /** The file that the trace names, if the frame's function has moved to `path` from there. */
  tracedPath?: string;
  /** The text of `line`. */
  code?: string;
  /** The definition that `line` is in. */
  symbol?: string;
  /** The commit that last changed `line`. */
  lastChange?: LogEntry;
}

export interface WiderSearch extends Pick<SearchOptions, 'readAs' | 'mode'> {
  query: string;
  /** The condition that it lacks, as that was typed. */
  condition: string;
  /** Such as "12 matches without lang:go". */
  label: string;
}

/** What a search has cost. */
export interface SearchStats {
  /** The number of reads of segment files from storage. Cache hits do not count. */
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
    | 'trace';
  message: string;
  /** The id of a repo for which `deepenHistory` would download older commits. */
  canDeepen?: string;
}

/** What lies in a search's scope and was not searched. */
export interface LeftOut {
  /** Files that are too large, not plain text or not readable. Images, fonts, sound and video are not counted. */
  count: number;
  /** The first few of those files. */
  files: { repoId: string; path: string; reason: string }[];
  /** The number of files that are not UTF-8, if the query has characters that cannot be found in them. */
  notUtf8: number;
  /** Ids of the repos that have lost records. */
  damagedRepos: string[];
  /** The number of candidate files that were not searched in full because the search ended early. */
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
  /** That definition's name with its container, such as `AppContext.pop`. */
  qualifiedName?: string;
  /** That definition's text from its name's line to its last parameter. `endLine` is the definition's last line. */
  signature?: { line: number; text: string; endLine: number };
  /** On the first hit of each of the best files: the file's other matching definitions, which the limit cut off. */
  otherSymbols?: { name: string; line: number }[];
  /** The notebook cell, from 1. A notebook's line numbers refer to the text of its cells, not to its JSON. */
  cell?: number;
  /** Git's id of the file's content, which identical files share. */
  blob: string;
  /** For a matching line: where in `text` the phrases and regexes match. */
  matches?: Span[];
  /** How many matching lines the file has. Only the last file of a result can have more than it shows. */
  linesInFile?: number;
  /** With `context`: the lines around a matching line. */
  before?: string[];
  after?: string[];
  /** The hit has the string that wrote a pasted message, uses that string, or is a frame's line. */
  origin?: 'message' | 'use' | 'frame';
  /** The parts of `score`. */
  why?: Contribution[];
}
