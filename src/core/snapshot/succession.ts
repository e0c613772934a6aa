/** Whether some files are a later state of an indexed project, when no URL and no folder handle says so. */
import type { RepoPath } from '../paths';
import type { BlobId, TreeFile } from './merkle';

const FILES_SAMPLED = 300;

export type Succession = 'later' | 'earlier' | 'unrelated';

/** Most of the indexed files have to be there unchanged. */
export async function isSameProject(
  indexed: readonly TreeFile[],
  blobAt: (path: RepoPath) => Promise<BlobId | undefined>,
): Promise<boolean> {
  const sample = indexed.filter((_, i) => i % Math.ceil(indexed.length / FILES_SAMPLED) === 0);
  let same = 0;
  for (const { path, blob } of sample) if ((await blobAt(path)) === blob) same++;
  return same > sample.length / 2;
}

export function wouldReplace(name: string, given: string, succession: Succession): string {
  const how = succession === 'earlier' ? 'is older than' : 'does not look like a later state of';
  return `${given} ${how} the index of ${name} that is here, and would replace it.`;
}
