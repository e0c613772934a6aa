/** Finds the private keys in an index that was analysed before keys were hidden. */

import { shared } from '../../core/async';
import { KEY_LITERALS } from '../../core/inclusion/private-keys';
import { docsHolding } from '../../core/ngram/trigrams';
import type { RepoPath } from '../../core/paths';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { FIRST_RECIPE_TO_HIDE_KEYS, recipeNumber } from '../../core/segment/segment';
import type { Needs } from '../context';
import type { IndexVersion } from '../storage/records';

/** A segment never changes, so each is searched once. */
const exposedIn = new WeakMap<Segment, Promise<StoredDoc[]>>();

export async function filesExposingKeys(
  { catalog, reader }: Needs<'catalog' | 'reader'>,
  index: IndexVersion,
): Promise<RepoPath[]> {
  if (recipeNumber(index.recipe) >= FIRST_RECIPE_TO_HIDE_KEYS) return [];
  const search = async (segment: Segment): Promise<StoredDoc[]> => {
    const ordinals = await docsHolding(KEY_LITERALS, (key) => reader.list(segment, 'trigrams', key));
    const found: StoredDoc[] = [];
    for (const doc of ordinals?.map((ordinal) => segment.docs[ordinal]) ?? segment.docs)
      if (await reader.exposesKey(doc)) found.push(doc);
    return found;
  };
  const segments = await catalog.stored(index.segments);
  const each = await Promise.all(segments.map((segment) => shared(exposedIn, segment, () => search(segment))));
  const exposed = new Set(each.flat());
  if (exposed.size === 0) return [];
  return (await catalog.filesOf(index)).flatMap(({ path, doc }) => (exposed.has(doc) ? path : []));
}
