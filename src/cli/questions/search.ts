import type { SearchOptions, SearchResult } from '../../engine/api';
import type { Asked } from '../session';

export const OUTPUTS = ['hits', 'files', 'count'] as const;
export type Output = (typeof OUTPUTS)[number];

/** A list of files is paged by its reader, so it is asked for whole. */
export function search(
  { service, repos, signal }: Asked,
  query: string,
  { output, ...options }: SearchOptions & { output: Output },
): Promise<SearchResult> {
  const { offset = 0, limit = 0 } = options;
  const forFiles = output !== 'hits' && { countByFile: true, lineLimit: 0, offset: 0, limit: offset + limit };
  return service.search(query, { ...options, ...forFiles, repoIds: repos.map(({ id }) => id), signal });
}

/** Where several repos are searched, each path starts with its repo's place. */
export function withPlaces(result: SearchResult, places: ReadonlyMap<string, string>): SearchResult {
  if (places.size < 2) return result;
  const placed = <T extends { repoId: string; path: string }>(one: T): T => ({
    ...one,
    path: `${places.get(one.repoId)?.replace(/[/\\]$/, '')}/${one.path}`,
  });
  return { ...result, hits: result.hits.map(placed), files: result.files?.map(placed) };
}
