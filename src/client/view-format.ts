/** What the page shows is one value, which is written as a URL's fragment. */
import type { ReadAs } from '../core/query/reading';
import { mayBeCommitId } from '../core/source/remote-address';
import type { SearchMode } from '../engine/api';

export type LineRange = [first: number, last: number];

export interface View {
  q: string;
  mode: SearchMode;
  /** Set once the user has overruled how `q` is read. */
  readAs?: ReadAs;
  /** `q` was pasted, and may be a log's line even if it reads as a query. */
  pasted?: boolean;
  /** The repo to search in place of its source's default ref, which is the first one added. */
  on?: string;
  /** Restricts the search to the repo `on`, as a link to one repo does. */
  alone?: boolean;
  /** Set in a shared link if the sender's results also came from other repos. */
  all?: boolean;
  /** The repo of the open file, or else of the home page. */
  in?: string;
  file?: string;
  lines?: LineRange;
  /** The revision at which the open file is shown, instead of its indexed text. */
  at?: string;
  blame?: boolean;
  /** How Markdown or a notebook is shown. By default it is rendered, unless `lines` or `blame` is set. */
  as?: 'source' | 'rendered';
  /** The heading that a rendered file scrolls to. It is used instead of `lines`. */
  heading?: string;
  /** The panel beside the file. By default it is the tree, if there is room. */
  side?: 'tree' | 'outline' | 'none';
  /** The file fills the window. */
  full?: boolean;
  /** The repo whose comparison is shown. `diff` is the chosen file, and `line` is `R12` (new side) or `L12` (old). */
  compare?: string;
  base?: string;
  head?: string;
  direct?: boolean;
  diff?: string;
  line?: string;
  /** The repo whose log is shown, from `head`. The path `of` narrows it, as does the `range` of the symbol `name`. */
  log?: string;
  of?: string;
  range?: LineRange;
  name?: string;
  /** The repo whose map is shown: of the folder `of`, or centred on the file `around` or its symbol at `range`. */
  map?: string;
  around?: string;
  /** A shared link's git URL, ref and folder, or its index file's URL. They are cleared once the link is opened. */
  repo?: string;
  ref?: string;
  root?: string;
  index?: string;
  /** The commit that a link's sender had indexed. The next navigation clears it, unless the link's file stays open. */
  commit?: string;
}

const PAGE_TEXTS = ['compare', 'base', 'head', 'diff', 'line', 'log', 'of', 'name', 'map', 'around'] as const;
const TEXTS = ['repo', 'ref', 'root', 'index', 'on', 'in', 'file', 'at', 'heading', ...PAGE_TEXTS] as const;

export const NO_LINK: Partial<View> = {
  repo: undefined,
  ref: undefined,
  root: undefined,
  index: undefined,
  all: undefined,
};
export const NO_FILE: Partial<View> = { file: undefined, lines: undefined, heading: undefined, full: undefined };

/** Closes a comparison, a log or a map. */
export const NO_PAGE: Partial<View> = Object.fromEntries(
  [...PAGE_TEXTS, 'direct', 'range'].map((name) => [name, undefined]),
);

export function parseView(fragment: string): View {
  const params = new URLSearchParams(fragment.replace(/^#/, ''));
  const range = (name: string): LineRange | undefined => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(params.get(name) ?? '') ?? [];
    return first ? [Number(first), Number(last)] : undefined;
  };
  const oneOf = <T extends string>(name: string, ...values: T[]): T | undefined =>
    values.find((value) => value === params.get(name));
  const texts = Object.fromEntries(TEXTS.map((name) => [name, params.get(name) || undefined]));
  const { repo, ref, root, index } = texts;
  const commit = params.get('commit') ?? '';
  return {
    ...{ repo, ref, commit: mayBeCommitId(commit) ? commit.toLowerCase() : undefined, root, index },
    q: params.get('q') ?? '',
    ...texts,
    mode: oneOf('mode', 'keyword', 'meaning') ?? 'hybrid',
    readAs: oneOf('readAs', 'query', 'text'),
    as: oneOf('as', 'source', 'rendered'),
    side: oneOf('side', 'tree', 'outline', 'none'),
    full: params.has('full'),
    lines: range('lines'),
    range: range('range'),
    pasted: params.has('pasted'),
    alone: params.has('alone'),
    all: params.has('all'),
    blame: params.has('blame'),
    direct: params.has('direct'),
  };
}

export function formatView({ mode, lines, range, blame, full, direct, alone, all, pasted, ...texts }: View): string {
  const rangeText = (own: LineRange | undefined): string | undefined => own && [...new Set(own)].join('-');
  const fields = {
    ...texts,
    mode: mode === 'hybrid' ? '' : mode,
    lines: rangeText(lines),
    range: rangeText(range),
    blame: blame && texts.file && '1',
    full: full && texts.file && '1',
    direct: direct && '1',
    alone: alone && '1',
    all: all && '1',
    pasted: pasted && '1',
  };
  const params = new URLSearchParams(
    Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#${params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}
