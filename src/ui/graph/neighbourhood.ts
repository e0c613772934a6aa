import { tidemark } from '../../client/page-api';
import type { Neighbourhood, NeighbourhoodOptions, Place } from '../../engine/api';

export function neighbourhoodOf(
  repoId: string,
  { path, line, kind, name }: Place,
  options: NeighbourhoodOptions,
): Promise<Neighbourhood> {
  return tidemark.neighbourhood(repoId, path, kind === 'file' ? undefined : line, { ...options, name });
}
