/** Finds the private keys and credential files in an index that was built before they were left out. */

import { shared } from '../../core/async';
import { readingGate } from '../../core/inclusion/gate';
import { KEY_LITERALS } from '../../core/inclusion/private-keys';
import { NO_PATTERNS, type Scope } from '../../core/inclusion/scope';
import { docsHolding } from '../../core/ngram/trigrams';
import type { RepoPath } from '../../core/paths';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { FIRST_RECIPE_TO_HIDE_KEYS, type Recipe, recipeNumber } from '../../core/segment/segment';
import { listFiles, type TreeFile } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import { unlessDamaged } from '../storage/read';
import type { IndexVersion, RepoRecord } from '../storage/records';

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

/** Whether the repo's stored versions hold a secret that the `next` index leaves out. */
export async function holdsSecrets(
  context: Needs<'catalog' | 'reader' | 'snapshots'>,
  { index, unnarrowed, previous }: RepoRecord,
  next: { scope: Scope; snapshot: Snapshot; recipe: Recipe },
): Promise<boolean> {
  if (!index) return false;
  if (index.recipe !== next.recipe && (await filesExposingKeys(context, index).catch(unlessDamaged))?.length)
    return true;
  if (!unnarrowed && index.scope === JSON.stringify(next.scope)) return false;
  // The repo's gate may report a secret as merely excluded by a pattern, so a second gate has only the defaults.
  const gates = [
    readingGate(next.scope, next.snapshot.rules),
    readingGate({ ...NO_PATTERNS, include: next.scope.include }),
  ];
  const isSecret = ({ path }: TreeFile): boolean => gates.some((gate) => gate(path)?.reason.kind === 'secret');
  for (const version of [unnarrowed ?? index, previous]) {
    const snapshot = version && (await context.snapshots.get(version).catch(unlessDamaged));
    if (snapshot && listFiles(snapshot.tree).some(isSecret)) return true;
  }
  return false;
}
