import { languageOfPath } from '../../core/languages';
import { RECIPE, type Recipe, recipeNumber } from '../../core/segment/segment';
import { listFiles } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Needs } from '../context';
import { unlessDamaged } from '../storage/read';
import type { RepoRecord } from '../storage/records';
import { filesExposingKeys } from './stored-secrets';

/**
 * An index goes on under its own recipe, an imported one too, until it is rebuilt. All its files would have to be fetched
 * and parsed again, so an update does that only if the index holds a private key, or is likely to have misread a file.
 */
export async function recipeFor(
  context: Needs<'snapshots' | 'catalog' | 'reader'>,
  { index, redo }: RepoRecord,
  patternsOnly: boolean,
): Promise<Recipe> {
  if (index && patternsOnly) return index.recipe;
  if (!index || redo === 'all') return RECIPE;
  if ((await filesExposingKeys(context, index).catch(unlessDamaged))?.length) return RECIPE;
  const number = recipeNumber(index.recipe);
  if (number > 1 && number <= RECIPE) return index.recipe;
  const snapshot = number === 1 ? await context.snapshots.get(index).catch(unlessDamaged) : undefined;
  return snapshot && !isMisreadByFirst(snapshot) ? index.recipe : RECIPE;
}

/** It took notebooks for JSON, and code with one NUL for binary. */
function isMisreadByFirst({ tree, skipped }: Snapshot): boolean {
  return (
    [...listFiles(tree), ...skipped].some(({ path }) => languageOfPath(path) === 'notebook') ||
    skipped.some(({ path, reason }) => reason.kind === 'binary' && languageOfPath(path) !== 'other')
  );
}
