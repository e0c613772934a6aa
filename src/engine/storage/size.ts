import type { Needs } from '../context';
import { readShape, vectorsKey } from './segment-files';

/** Estimates the storage that a repo would use if it shared no segments. */
export async function storedBytes(
  { store, repos, catalog, sources, fingerprints }: Needs<'store' | 'repos' | 'sources' | 'catalog' | 'fingerprints'>,
  repoId: string,
): Promise<number> {
  const repo = await repos.get(repoId);
  let bytes = await sources.storedBytes(repo);
  for (const { id, size, chunkCount } of await catalog.stored((repo.index ?? repo.draft)?.segments ?? [])) {
    const vectors = await readShape(store, vectorsKey(fingerprints.chunks, id));
    bytes += size + chunkCount * (vectors?.rowBytes ?? 0);
  }
  return bytes;
}
