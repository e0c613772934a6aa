import type { FileStat } from '../../engine/storage/records';
import type { Folders } from './folder';

const [CR, LF] = [13, 10];

export type ContentIds = Pick<FileStat, 'blob' | 'blobWithLf'>;

/** Gives the id of the bytes, and the id that git gives them in a checkout that converts line ends. */
export async function contentIdsOf({ blobIdOf }: Pick<Folders, 'blobIdOf'>, bytes: Uint8Array): Promise<ContentIds> {
  const hasCrLf = bytes[bytes.indexOf(LF) - 1] === CR;
  return { blob: await blobIdOf(bytes), blobWithLf: hasCrLf ? await blobIdOf(withoutCrBeforeLf(bytes)) : undefined };
}

function withoutCrBeforeLf(bytes: Uint8Array): Uint8Array {
  const kept = new Uint8Array(bytes.length);
  let length = 0;
  for (let at = 0; at < bytes.length; at++) if (bytes[at] !== CR || bytes[at + 1] !== LF) kept[length++] = bytes[at];
  return kept.subarray(0, length);
}
