import { LRUCache } from 'lru-cache';
import { tidemark } from '../../client/page-api';
import { shared } from '../../core/async';
import type { IndexedFile, Repo } from '../../engine/api';

const recent = new LRUCache<string, Promise<IndexedFile>>({ max: 16 });

/** A cache key that changes whenever the repo's indexed files do. */
export const versionOf = ({ id, index }: Repo): string => `${id} ${index?.merkleRoot}`;

/** A cached read, for colours and hover cards, which request one file repeatedly. Its `upstream` may be stale. */
export function indexedFile(repo: Repo, path: string): Promise<IndexedFile> {
  return shared(recent, `${versionOf(repo)} ${path}`, () => tidemark.readFile(repo.id, path));
}
