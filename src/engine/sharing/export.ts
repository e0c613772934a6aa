import { groupBy } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { packIndexFile } from '../../core/index-file';
import { toFlat } from '../../core/segment/flat';
import { mergeSegments } from '../../core/segment/merge';
import { recipeNumber } from '../../core/segment/segment';
import { deltaSize, NO_CHANGES } from '../../core/snapshot/merkle';
import type { SkippedPath } from '../../core/snapshot/snapshot';
import { cardKey } from '../../core/vector/card';
import { matrixOf } from '../../core/vector/vectors';
import { filesExposingKeys } from '../build/stored-secrets';
import { LOCK, type Needs } from '../context';
import { isPartial } from '../freshness/evidence';
import { readView } from '../gate/views';
import { shortId } from '../repos/add';
import type { RepoRecord } from '../storage/records';
import { mergeVectors, readVectors, vectorsKey } from '../storage/segment-files';
import type { IndexFile } from './schema';

/** Exports only what the live snapshot references, so the file has no deleted code, token or local path. */
export function exportIndex(
  context: Needs<
    'store' | 'repos' | 'locks' | 'catalog' | 'snapshots' | 'reader' | 'fingerprints' | 'patternsIn' | 'client'
  >,
  repoId: string,
): Promise<Blob> {
  const { store, catalog, snapshots, reader, locks, fingerprints } = context;
  return locks.hold(LOCK.records, 'shared', async () => {
    const repo = await readView(context, repoId);
    const { name, root, index, settings } = repo;
    if (!index)
      throw new TidemarkError('no-index', `${name} has no finished index to export. Let its build finish first.`);
    const [snapshot, files] = await Promise.all([snapshots.get(index), catalog.allFilesOf(index)]);
    const [exposing] = await filesExposingKeys(context, index);
    if (exposing)
      throw new TidemarkError(
        'no-index',
        `The index of ${name} holds a private key, in ${exposing}. ${repo.source.kind === 'import' ? 'Index its source again' : 'Update it'} to remove the key, and then export it.`,
      );

    const segments: IndexFile['segments'] = [];
    for (const [stored, inside] of groupBy(files, ({ doc }) => doc.segment)) {
      const { segment, origins } = mergeSegments([await reader.whole(stored)], new Set(inside.map(({ key }) => key)));
      const matrix = await readVectors(store, vectorsKey(fingerprints.chunks, stored.id));
      const { contents, ...chunks } = toFlat(segment);
      segments.push({
        ...chunks,
        docs: segment.docs.map(({ namespace: _, key, ...doc }, i) => ({
          ...doc,
          ...contents[i],
          key: key.split(':', 2).join(':'),
        })),
        vectors: matrix && mergeVectors([matrix], origins),
      });
    }
    const keys = [...new Set(files.map(({ path, doc }) => cardKey(fingerprints.cards, path, doc)))];
    const cards = await store.getMany('cards', keys);
    const made = cards.filter((card) => card !== undefined);

    const location = await store.get('locations', repo.sourceId);
    return packIndexFile({
      name,
      lineage: repo.lineage ?? shortId(typeof location === 'string' ? location : repo.sourceId),
      remote: remoteOf(repo),
      root,
      include: settings.include,
      exclude: [...(settings.excludeByAgent ?? []), ...settings.exclude],
      // With uncommitted work in it, or files lacking, the commit alone does not say which files it has.
      scope:
        deltaSize(snapshot.uncommitted ?? NO_CHANGES) > 0 || isPartial(repo) || snapshot.tree.hash !== index.merkleRoot
          ? ''
          : exportedScope(index.scope),
      commit: index.commit,
      merkleRoot: snapshot.tree.hash,
      builtAt: index.builtAt,
      recipe: recipeNumber(index.recipe),
      fingerprints,
      files: files.map(({ path, blob }) => ({ path, blob })),
      skipped: snapshot.skipped.flatMap(exported),
      segments,
      cards: made[0] && { keys: keys.filter((_, i) => cards[i]), vectors: matrixOf(made[0].values.length, made) },
    } satisfies IndexFile);
  });
}

/** Drops git's global ignore file, which does not apply to the files of a commit. */
function exportedScope(scope: string): string {
  return scope && JSON.stringify({ ...JSON.parse(scope), globalIgnore: undefined });
}

/** Failures are dropped, since a message can hold a local path. The format stores 'unavailable' as 'failed'. */
function exported({ reason, ...entry }: SkippedPath): IndexFile['skipped'] {
  if (reason.kind === 'failed') return [];
  return [{ ...entry, reason: reason.kind === 'unavailable' ? { kind: 'failed', message: reason.cause } : reason }];
}

function remoteOf({ source, check, ref, index }: RepoRecord): IndexFile['remote'] {
  if (source.kind === 'remote') return { url: source.url, ref: source.ref, defaultBranch: source.defaultBranch };
  const branch = ref ?? check?.defaultBranch;
  if (!check?.origin || !index?.commit) return null;
  return {
    url: check.origin,
    ref: branch ? `refs/heads/${branch}` : index.commit,
    defaultBranch: check.defaultBranch ?? null,
  };
}
