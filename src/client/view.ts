/** The whole view lives in the URL's fragment, so Back, Forward and a reload need no other state. */
import { filterText } from '../core/query/tokens';
import type { Repo, SearchMode } from '../engine/api';
import { Observable } from './observable';

export type LineRange = [first: number, last: number];

export interface View {
  q: string;
  mode: SearchMode;
  /** The repo of the open file. */
  in?: string;
  file?: string;
  lines?: LineRange;
  /** The open file as of this revision, in place of the indexed one. */
  at?: string;
  blame?: boolean;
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
  /** From a shared link: a git URL with its ref and folder, or the URL of an index file. They last until it has been followed. */
  repo?: string;
  ref?: string;
  root?: string;
  index?: string;
}

const PAGE_TEXTS = ['compare', 'base', 'head', 'diff', 'line', 'log', 'of', 'name'] as const;
const TEXTS = ['repo', 'ref', 'root', 'index', 'in', 'file', 'at', ...PAGE_TEXTS] as const;

/** Closes a comparison or a log. */
export const NO_PAGE: Partial<View> = Object.fromEntries(
  [...PAGE_TEXTS, 'direct', 'range'].map((name) => [name, undefined]),
);

function parseView(fragment: string): View {
  const params = new URLSearchParams(fragment.replace(/^#/, ''));
  const range = (name: string): LineRange | undefined => {
    const [, first, last = first] = /^(\d+)(?:-(\d+))?$/.exec(params.get(name) ?? '') ?? [];
    return first ? [Number(first), Number(last)] : undefined;
  };
  const mode = params.get('mode');
  const texts = Object.fromEntries(TEXTS.map((name) => [name, params.get(name) || undefined]));
  const { repo, ref, root, index } = texts;
  return {
    ...{ repo, ref, root, index, q: params.get('q') ?? '' },
    ...texts,
    mode: mode === 'keyword' || mode === 'meaning' ? mode : 'hybrid',
    lines: range('lines'),
    range: range('range'),
    blame: params.has('blame'),
    direct: params.has('direct'),
  };
}

export function formatView({ mode, lines, range, blame, direct, ...texts }: View): string {
  const rangeText = (own: LineRange | undefined): string | undefined => own && [...new Set(own)].join('-');
  const fields = {
    ...texts,
    mode: mode === 'hybrid' ? '' : mode,
    lines: rangeText(lines),
    range: rangeText(range),
    blame: blame && texts.file && '1',
    direct: direct && '1',
  };
  const params = new URLSearchParams(
    Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#${params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

export const view = new Observable<View>(parseView(location.hash));
addEventListener('popstate', () => view.set(parseView(location.hash)));

/** A query leads to its results, and a file to its indexed text, unless the changes say otherwise. */
function viewWith(changes: Partial<View>): View {
  return { ...view.get(), ...('q' in changes && NO_PAGE), ...('file' in changes && { at: undefined }), ...changes };
}

export function linkTo(changes: Partial<View>): string {
  return formatView(viewWith(changes));
}

/** With `replace`, for steps too small to go Back to, such as a keystroke. */
export function navigate(changes: Partial<View>, { replace = false } = {}): void {
  const link = linkTo(changes);
  if (link !== formatView(view.get())) history[replace ? 'replaceState' : 'pushState'](null, '', link);
  view.set(viewWith(changes));
}

export function closePage(): void {
  navigate(NO_PAGE);
}

export function findSimilar({ name }: Repo, path: string, [first, last]: LineRange): void {
  navigate({ q: filterText('like', `${name}/${path}:${first}-${last}`), mode: 'hybrid' });
}

export function closeFile(): void {
  navigate({ in: undefined, file: undefined, lines: undefined });
}
