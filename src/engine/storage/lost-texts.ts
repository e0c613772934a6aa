import type { DocKey } from '../../core/segment/segment';
import type { Store } from '../ports';

const TEXTS_SAMPLED = 128;

/**
 * Those of these docs that have no text. Listing every text takes most of a second in a large store, and a browser
 * evicts wholesale, so unless `thoroughly` is set that is done only when a sample has a gap.
 */
export async function lostTexts(store: Store, keys: readonly DocKey[], thoroughly: boolean): Promise<Set<DocKey>> {
  const step = Math.ceil(keys.length / TEXTS_SAMPLED);
  const sample = keys.filter((_, i) => i % step === 0);
  if (!thoroughly && (await store.getMany('texts', sample)).every(Boolean)) return new Set();
  const stored = new Set(await store.keys('texts'));
  return new Set(keys.filter((key) => !stored.has(key)));
}
