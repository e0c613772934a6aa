import type { Commit } from '../../core/freshness/distance';
import { hashObject } from './native';
import { applyDelta, CHECKSUM_BYTES, HEADER_BYTES, objectCount, parseCommit, readEntry } from './pack-format';

/** Reads only the commits. A commit's delta base is always a commit, so a thin pack's other bases are not needed. */
export async function commitsIn(pack: Uint8Array): Promise<Commit[]> {
  const found = new Map<number | string, Uint8Array>();
  const commits: Commit[] = [];
  for (let left = objectCount(pack), offset = HEADER_BYTES; left > 0; left--) {
    const { type, base = 0, bytes, length } = readEntry(pack.subarray(offset, -CHECKSUM_BYTES));
    const original = found.get(typeof base === 'string' ? base : offset - base);
    const commit = type === 'commit' ? bytes : original && applyDelta(original, bytes);
    if (commit) {
      const id = await hashObject('commit', commit);
      found.set(offset, commit).set(id, commit);
      commits.push(parseCommit(id, commit));
    }
    offset += length;
  }
  return commits;
}
