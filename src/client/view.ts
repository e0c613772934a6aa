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
  /** From a shared link: a git URL with its ref and folder, or the URL of an index file. They last until it has been followed. */
  repo?: string;
  ref?: string;
  root?: string;
  index?: string;
}

function parseView(fragment: string): View {
  const params = new URLSearchParams(fragment.replace(/^#/, ''));
  const text = (name: string): string | undefined => params.get(name) || undefined;
  const mode = params.get('mode');
  const lines = /^(\d+)(?:-(\d+))?$/.exec(params.get('lines') ?? '');
  return {
    repo: text('repo'),
    ref: text('ref'),
    root: text('root'),
    index: text('index'),
    q: text('q') ?? '',
    mode: mode === 'keyword' || mode === 'meaning' ? mode : 'hybrid',
    in: text('in'),
    file: text('file'),
    lines: lines ? [Number(lines[1]), Number(lines[2] ?? lines[1])] : undefined,
  };
}

export function formatView({ mode, lines, ...texts }: View): string {
  const fields = { ...texts, mode: mode === 'hybrid' ? '' : mode, lines: lines && [...new Set(lines)].join('-') };
  const params = new URLSearchParams(
    Object.entries(fields).filter((entry): entry is [string, string] => Boolean(entry[1])),
  );
  return `#${params.toString().replaceAll('%2F', '/').replaceAll('%3A', ':')}`;
}

export const view = new Observable<View>(parseView(location.hash));
addEventListener('popstate', () => view.set(parseView(location.hash)));

export function linkTo(changes: Partial<View>): string {
  return formatView({ ...view.get(), ...changes });
}

/** With `replace`, for steps too small to go Back to, such as a keystroke. */
export function navigate(changes: Partial<View>, { replace = false } = {}): void {
  const link = linkTo(changes);
  if (link !== formatView(view.get())) history[replace ? 'replaceState' : 'pushState'](null, '', link);
  view.set({ ...view.get(), ...changes });
}

export function findSimilar({ name }: Repo, path: string, [first, last]: LineRange): void {
  navigate({ q: filterText('like', `${name}/${path}:${first}-${last}`), mode: 'hybrid' });
}

export function closeFile(): void {
  navigate({ in: undefined, file: undefined, lines: undefined });
}
