import { tidemark } from '../../client/page-api';
import type { View } from '../../client/view';
import { languageOfPath } from '../../core/languages';
import type { IndexedFile } from '../../engine/api';

export interface OpenFile extends IndexedFile {
  /** The revision that the text was read from, if that is not the index. */
  at?: string;
}

export async function readFile(
  repoId: string,
  path: string,
  at: string | undefined,
  signal: AbortSignal,
): Promise<OpenFile> {
  if (!at) return tidemark.readFile(repoId, path);
  const text = await tidemark.textAt(repoId, path, at, { signal });
  return { path, at, text, language: languageOfPath(path), definitions: [], upstream: 'same' };
}

export const canBeRendered = (path: string): boolean => ['markdown', 'notebook'].includes(languageOfPath(path));

export function isRendered(path: string, { as, lines, blame }: View): boolean {
  return canBeRendered(path) && !blame && (as ? as === 'rendered' : !lines);
}
