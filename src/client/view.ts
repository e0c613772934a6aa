/** What the page shows is one value, which lives in the URL's fragment. */
import { filterText } from '../core/query/tokens';
import type { Repo, SearchMode } from '../engine/api';
import { isNarrow } from './narrow';
import { Observable } from './observable';
import { enter, startAfresh, traversals } from './visits';

export type LineRange = [first: number, last: number];

export interface View {
  q: string;
  mode: SearchMode;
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
}

const PAGE_TEXTS = ['compare', 'base', 'head', 'diff', 'line', 'log', 'of', 'name', 'map', 'around'] as const;
const TEXTS = ['repo', 'ref', 'root', 'index', 'in', 'file', 'at', 'heading', ...PAGE_TEXTS] as const;

export const NO_LINK: Partial<View> = { repo: undefined, ref: undefined, root: undefined, index: undefined };
export const NO_FILE: Partial<View> = { file: undefined, lines: undefined, heading: undefined, full: undefined };

/** Closes a comparison, a log or a map. */
export const NO_PAGE: Partial<View> = Object.fromEntries(
  [...PAGE_TEXTS, 'direct', 'range'].map((name) => [name, undefined]),
);

function parseView(fragment: string): View {
  const params = new URLSearchParams(fragment.replace(/^#/, ''));
  const range = (name: string): LineRange | undefined => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(params.get(name) ?? '') ?? [];
    return first ? [Number(first), Number(last)] : undefined;
  };
  const oneOf = <T extends string>(name: string, ...values: T[]): T | undefined =>
    values.find((value) => value === params.get(name));
  const texts = Object.fromEntries(TEXTS.map((name) => [name, params.get(name) || undefined]));
  const { repo, ref, root, index } = texts;
  return {
    ...{ repo, ref, root, index, q: params.get('q') ?? '' },
    ...texts,
    mode: oneOf('mode', 'keyword', 'meaning') ?? 'hybrid',
    as: oneOf('as', 'source', 'rendered'),
    side: oneOf('side', 'tree', 'outline', 'none'),
    full: params.has('full'),
    lines: range('lines'),
    range: range('range'),
    blame: params.has('blame'),
    direct: params.has('direct'),
  };
}

export function formatView({ mode, lines, range, blame, full, direct, ...texts }: View): string {
  const rangeText = (own: LineRange | undefined): string | undefined => own && [...new Set(own)].join('-');
  const fields = {
    ...texts,
    mode: mode === 'hybrid' ? '' : mode,
    lines: rangeText(lines),
    range: rangeText(range),
    blame: blame && texts.file && '1',
    full: full && texts.file && '1',
    direct: direct && '1',
  };
  const params = new URLSearchParams(
    Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#${params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

export const view = new Observable<View>(parseView(location.hash));

const loaded = view.get();

/** Nothing has been done since the page was loaded. */
export const isAsLoaded = (): boolean => view.get() === loaded;

/** For what only needs to know that there is a query, and is not to be drawn again at each keystroke. */
export const steadyView = new Observable(loaded);
view.subscribe(() => {
  const outline = (one: View): string => formatView({ ...one, q: one.q.trim() && '?' });
  if (outline(view.get()) !== outline(steadyView.get())) steadyView.set(view.get());
});

/** The present entry was made by typing, and nothing else has been done in it. */
let isDraft = false;

traversals.subscribe(() => {
  isDraft = false;
  view.set(parseView(location.hash));
});

/** A query leads to its results, a page to itself and a file to its indexed text, unless the changes say otherwise. */
function viewWith(changes: Partial<View>): View {
  const showsPane = 'q' in changes || 'mode' in changes || changes.compare || changes.log || changes.map;
  return {
    ...view.get(),
    ...('q' in changes && NO_PAGE),
    ...(showsPane && (isNarrow.get() ? NO_FILE : { full: undefined })),
    ...('file' in changes && { at: undefined }),
    ...('lines' in changes && { heading: undefined }),
    ...changes,
  };
}

export function linkTo(changes: Partial<View>): string {
  return formatView(viewWith(changes));
}

/** `replace` is for steps too small to go Back to. With `stay`, the file does not scroll to its new lines. */
export function navigate(changes: Partial<View>, { replace = false, stay = false } = {}): void {
  const next = viewWith(changes);
  const link = formatView(next);
  // A new query beside the file from before is no place to come back to, once it has led somewhere.
  const endsDraft = isDraft && view.get().file !== undefined && changes.file !== undefined;
  isDraft = false;
  if (link !== formatView(view.get())) enter(link, { replace: replace || endsDraft });
  if ('lines' in changes && !stay) startAfresh('file');
  view.set(next);
}

/** The keystrokes of one query make one entry. */
export function typeQuery(q: string): void {
  if (q === view.get().q) return;
  navigate({ q }, { replace: isDraft });
  isDraft = true;
}

/** The next keystroke starts another query. */
export function endQuery(): void {
  isDraft = false;
}

export function closePage(): void {
  navigate(NO_PAGE);
}

export function homeView(repoId: string | undefined): Partial<View> {
  return { ...NO_FILE, q: '', in: repoId };
}

export function findSimilar({ name }: Repo, path: string, [first, last]: LineRange): void {
  navigate({ q: filterText('like', `${name}/${path}:${first}-${last}`), mode: 'hybrid' });
}
