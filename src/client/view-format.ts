/** What the page shows is one value, which is written as a URL's fragment. */
import { mayBeCommitId } from '../core/source/remote-address';
import type { SearchMode } from '../engine/api';

export type LineRange = [first: number, last: number];

export interface View {
  q: string;
  mode: SearchMode;
  /** The repo that is searched in place of its source's first ref. */
  on?: string;
  /** Only that repo is searched, as for a link to it. */
  alone?: boolean;
  /** In a link: its sender's results came from other repos too. */
  all?: boolean;
  /** The repo of the open file, or else of the home page. */
  in?: string;
  file?: string;
  lines?: LineRange;
  /** The open file as of this revision, in place of the indexed one. */
  at?: string;
  blame?: boolean;
  /** For Markdown and notebooks. Without it, chosen lines and blame are shown in the source, and all else is rendered. */
  as?: 'source' | 'rendered';
  /** In a rendered file, in place of `lines`. */
  heading?: string;
  /** What stands beside the file. Without it, the tree does if there is room. */
  side?: 'tree' | 'outline' | 'none';
  /** The file fills the window. */
  full?: boolean;
  /** The repo whose comparison is shown. `line` is in the diff of the file `diff`: `R12`, or `L12` on its earlier side. */
  compare?: string;
  base?: string;
  head?: string;
  direct?: boolean;
  diff?: string;
  line?: string;
  /** The repo whose log is shown, from `head`. `name` is that of the symbol whose lines `range` has. */
  log?: string;
  of?: string;
  range?: LineRange;
  name?: string;
  /** The repo whose map is shown: of the folder `of`, or around the file `around` or its symbol at `range`. */
  map?: string;
  around?: string;
  /** From a shared link: a git URL with its ref and folder, or the URL of an index file. They last until it has been followed. */
  repo?: string;
  ref?: string;
  root?: string;
  index?: string;
  /** From a shared link: what its sender had indexed. It lasts as long as the link's file is open, or else for one step. */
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
    as: oneOf('as', 'source', 'rendered'),
    side: oneOf('side', 'tree', 'outline', 'none'),
    full: params.has('full'),
    lines: range('lines'),
    range: range('range'),
    alone: params.has('alone'),
    all: params.has('all'),
    blame: params.has('blame'),
    direct: params.has('direct'),
  };
}

export function formatView({ mode, lines, range, blame, full, direct, alone, all, ...texts }: View): string {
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
  };
  const params = new URLSearchParams(
    Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#${params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}
