import { NO_PAGE, type View } from '../../client/view';
import type { Place } from '../../engine/api';

export function viewOf(repoId: string, { path, line, kind }: Pick<Place, 'path' | 'line' | 'kind'>): Partial<View> {
  return { in: repoId, file: path, lines: kind === 'file' ? undefined : [line, line] };
}

/** Returns the map of a folder's children, or of the neighbours of a symbol or file. */
export function mapView(repoId: string, of: string | Place = ''): Partial<View> {
  if (typeof of === 'string') return { ...NO_PAGE, map: repoId, of };
  const symbol: Partial<View> = of.kind === 'file' ? {} : { range: [of.line, of.line], name: of.name };
  return { ...NO_PAGE, map: repoId, around: of.path, ...symbol };
}
