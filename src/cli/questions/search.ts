import { isPlaced } from '../../core/paste/frame-list';
import { withFilters } from '../../core/query/narrow';
import { readingOf } from '../../core/query/reading';
import { filterText, tokenise } from '../../core/query/tokens';
import type { Note, SearchOptions, SearchResult } from '../../engine/api';
import type { QueryContext } from '../session';

export const OUTPUTS = ['hits', 'files', 'count'] as const;
export type Output = (typeof OUTPUTS)[number];

/** A query without a phrase or regex lists the files of this many top hits. */
const RANKED_FOR_FILES = 500;
const RANKED_FILES_NOTICE =
  'These are the files of the best hits by meaning and name, and a count is of those hits. For every line with a text, put it in double quotes.';

export interface SearchRequest extends SearchOptions {
  output: Output;
  /** Filters to add to the query or text. */
  filters?: string;
}

export function contextFor(
  { service, repos, isUnscoped, signal }: QueryContext,
  typed: string,
  { filters = '', ...options }: Pick<SearchRequest, 'filters' | 'readAs' | 'mode'> & { maxTokens: number },
): Promise<string> {
  const { query, readAs } = withFilters(typed, filters, options.readAs);
  return service.contextFor(query, {
    ...options,
    readAs,
    repoIds: isUnscoped ? undefined : repos.map(({ id }) => id),
    signal,
  });
}

/** For a list of files, the offset and limit are ignored here, since the caller pages the list. */
export async function search(
  { service, repos, isUnscoped, signal }: QueryContext,
  typed: string,
  { output, filters = '', ...options }: SearchRequest,
): Promise<SearchResult> {
  const forFiles = output !== 'hits' && { countByFile: true, lineLimit: 0, offset: 0, limit: RANKED_FOR_FILES };
  const repoIds = isUnscoped ? undefined : repos.map(({ id }) => id);
  const { query, readAs } = withFilters(typed, filters, options.readAs);
  const result = await service.search(query, { ...options, ...forFiles, readAs, repoIds, signal });
  if (!forFiles) return result;
  const notes = result.notes.filter(({ kind }) => kind !== 'capped');
  if (!result.total && result.files?.length) notes.push({ kind: 'query', message: RANKED_FILES_NOTICE });
  return { ...result, hits: [], notes };
}

/** If several repos are searched, prefixes each path with its repo's folder, URL or name. */
export function withRepoPrefixes(result: SearchResult, places: ReadonlyMap<string, string>): SearchResult {
  if (places.size < 2) return result;
  const placed = <T extends { repoId: string; path: string }>(one: T): T => ({
    ...one,
    path: `${places.get(one.repoId)?.replace(/[/\\]$/, '')}/${one.path}`,
  });
  return {
    ...result,
    hits: result.hits.map(placed),
    files: result.files?.map(placed),
    frames: result.frames?.map((frame) => (isPlaced(frame) ? placed(frame) : frame)),
  };
}

/** Explains that a `path:` filter finds nothing if it includes the prefix that `withRepoPrefixes` adds. */
export function prefixedPathNotes(query: string, places: ReadonlyMap<string, string>): Note[] {
  return tokenise(readingOf(query).syntax).flatMap((token): Note[] => {
    if (token.kind !== 'filter' || token.name !== 'path' || token.negated) return [];
    const place = [...places.values()].find((one) => one && token.value.startsWith(`${one}/`));
    if (!place) return [];
    const within = filterText('path', token.value.slice(place.length + 1));
    return [
      {
        kind: 'query',
        message: `path: starts inside a repo. Write ${within}, and give ${place} as the argument path.`,
      },
    ];
  });
}

/** Such a query is answered from history, which is compared with the finished index. */
export function needsHistory(
  typed: string,
  { filters = '', readAs }: Pick<SearchRequest, 'filters' | 'readAs'>,
): boolean {
  return /(type|changed):/i.test(`${filters} ${readingOf(typed, readAs).syntax}`);
}
