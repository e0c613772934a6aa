/** Indexes a downloaded pack. isomorphic-git's own indexing is slower; docs/git.md has the figures. */
import type { Commit } from '../../core/freshness/distance';
import { objectIdOf } from '../../core/object-id';
import { applyDelta, checkedSize, type GitObject, inflate, parseCommit, readEntryHeader } from './pack-format';
import { inMemory, type ObjectFinder, SlicedPack } from './pack-slices';

const HEADER_BYTES = 12;
const CHECKSUM_BYTES = 20;
/** Deltas that precede their base are retried in rounds. Git writes bases first, but other servers need not. */
const MOST_ROUNDS = 64;
/** Hashing runs concurrently with inflating, with at most this many bytes waiting to be hashed. */
const BYTES_IN_FLIGHT = 2 ** 21;

async function verifiedBody(pack: Uint8Array<ArrayBuffer>): Promise<{ body: Uint8Array; total: number }> {
  const body = pack.subarray(0, -CHECKSUM_BYTES);
  const checksum = new Uint8Array(await crypto.subtle.digest('SHA-1', body));
  if (String(checksum) !== String(pack.subarray(body.length))) throw new Error('its checksum does not match');
  return { body, total: new DataView(pack.buffer, pack.byteOffset).getUint32(8) };
}

/** Reads only the commits. A commit's delta base is always a commit, so a thin pack's other bases are not needed. */
export async function commitsIn(pack: Uint8Array<ArrayBuffer>): Promise<Commit[]> {
  const { body, total } = await verifiedBody(pack);
  const found = new Map<number | string, Uint8Array>();
  const commits: Commit[] = [];
  for (let done = 0, offset = HEADER_BYTES; done < total; done++) {
    const { type, size, base = 0, length } = readEntryHeader(body.subarray(offset));
    const { bytes, used } = inflate(body.subarray(offset + length), checkedSize(size));
    const original = found.get(typeof base === 'string' ? base : offset - base);
    const commit = type === 'commit' ? bytes : original && applyDelta(original, bytes);
    if (commit) {
      const id = await objectIdOf('commit', commit);
      found.set(offset, commit).set(id, commit);
      commits.push(parseCommit(id, commit));
    }
    offset += length + used;
  }
  return commits;
}

export async function indexPack(
  pack: Uint8Array<ArrayBuffer>,
  findExternalBase: ObjectFinder,
  onProgress?: (done: number, total: number) => void,
): Promise<{ offsets: Map<string, number>; reader: SlicedPack }> {
  const { body, total } = await verifiedBody(pack);
  const offsets = new Map<string, number>();
  let [hashing, bytesHashing]: [Promise<unknown>[], number] = [[], 0];
  const hashed = async (): Promise<void> => {
    await Promise.all(hashing);
    [hashing, bytesHashing] = [[], 0];
  };
  const reader = new SlicedPack(async (id) => hashed().then(() => offsets.get(id)), inMemory(body), findExternalBase);
  const note = (offset: number, { type, bytes }: GitObject): void => {
    // If an object appears twice, the first copy is used, because the second can be a delta against the same id.
    hashing.push(objectIdOf(type, bytes).then((id) => offsets.set(id, Math.min(offset, offsets.get(id) ?? offset))));
    bytesHashing += bytes.length + 1000;
  };

  let waiting: number[] = [];
  const visit = async (offset: number): Promise<number> => {
    const { object, end } = await reader.entryAt(offset);
    if (object) note(offset, object);
    else waiting.push(offset);
    if (bytesHashing > BYTES_IN_FLIGHT) await hashed();
    return end;
  };
  for (let done = 0, offset = HEADER_BYTES; done < total; done++) {
    offset = await visit(offset);
    onProgress?.(done, total);
  }
  for (let round = 0, before = total + 1; waiting.length > 0; round++) {
    if (round === MOST_ROUNDS || waiting.length === before) throw new Error('a delta in a pack has no base');
    const again = waiting;
    [before, waiting] = [again.length, []];
    for (const offset of again) await visit(offset);
  }
  await hashed();
  return { offsets, reader };
}
