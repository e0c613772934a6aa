import { sum } from '../../core/collections';
import type { SegmentId } from '../../core/segment/segment';
import type { Needs } from '../context';
import { type StoredFile, segmentsOf } from '../storage/catalog';
import type { LiveIndex } from '../storage/records';
import { cardsToMake, countPending } from './pending-cards';
import { countEmbedded } from './vectors';

/** Computes the pointer's segment list and counts from the stored files. */
export async function summariseFiles(
  context: Needs<'store' | 'fingerprints'>,
  files: readonly StoredFile[],
  unembedded: ReadonlySet<SegmentId>,
): Promise<Pick<LiveIndex, 'segments' | 'files' | 'chunks' | 'embedded' | 'cardsPending' | 'sourceCardsPending'>> {
  return {
    segments: segmentsOf(files).map(({ id }) => id),
    files: files.length,
    chunks: countChunks(files),
    embedded: countEmbedded(files, unembedded),
    ...countPending(await cardsToMake(context, files)),
  };
}

export function countChunks(files: readonly StoredFile[]): number {
  return sum(files.map(({ doc }) => doc.chunkCount));
}
