import { sum } from '../../core/collections';
import type { SegmentId } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import { cardsToMake, countPending } from '../cards';
import type { Context } from '../context';
import type { Placed } from '../storage/catalog';
import type { LiveIndex } from '../storage/records';
import { countEmbedded } from './vectors';

/** The part of a pointer that follows from what is stored for its files. */
export async function summariseFiles(
  context: Context,
  files: readonly (TreeFile & Placed)[],
  unembedded: ReadonlySet<SegmentId>,
): Promise<Pick<LiveIndex, 'segments' | 'files' | 'chunks' | 'embedded' | 'cardsPending' | 'sourceCardsPending'>> {
  return {
    segments: [...new Set(files.map(({ segment }) => segment))],
    files: files.length,
    chunks: countChunks(files),
    embedded: countEmbedded(files, unembedded),
    ...countPending(await cardsToMake(context, files)),
  };
}

export function countChunks(files: readonly Placed[]): number {
  return sum(files.map(({ doc }) => doc.chunkCount));
}
