import { sum } from '../../core/collections';
import type { Context } from '../context';
import { vectorsKey } from './records';

/** Beside a file's text: its definitions, its references and its card. */
const OUTLINE_SHARE = 1.6;

/** About what a repo would take if it were alone. The browser compresses some of it. */
export async function storedBytes({ store, repos, sources, fingerprints }: Context, repoId: string): Promise<number> {
  const repo = await repos.get(repoId);
  let bytes = await sources.storedBytes(repo);
  for (const id of (repo.index ?? repo.draft)?.segments ?? []) {
    const [body, matrix] = await Promise.all([
      store.get('segments', id),
      store.get('vectors', vectorsKey(fingerprints.chunks, id)),
    ]);
    if (!body) continue;
    const { terms, ...lists } = body.postings;
    const arrays = [
      ...Object.values(lists),
      ...Object.values(body.columns),
      body.hashes,
      ...(matrix ? [matrix.values] : []),
    ];
    bytes +=
      terms.length +
      sum(arrays.map(({ byteLength }) => byteLength)) +
      OUTLINE_SHARE * (sum(body.columns.end) - sum(body.columns.start));
  }
  return Math.round(bytes);
}
