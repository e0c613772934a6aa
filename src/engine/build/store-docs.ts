import { sum } from '../../core/collections';
import { docKeyOf } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Context } from '../context';
import type { SourceTree } from '../ports';
import { type Placed, placeFiles } from '../storage/catalog';
import { lostTexts } from '../storage/lost-texts';
import { analyseFiles } from './analyse-files';
import type { BuildJob } from './build';
import { enforce, leastChunksIn } from './limits';
import { type Scope, scan, settle } from './scan';
import { countChunks } from './summary';
import { earlierVectors } from './vectors';

export interface Built {
  snapshot: Snapshot;
  /** The snapshot is already stored, as the draft's. */
  isStored: boolean;
  files: (TreeFile & Placed)[];
  /** The source could not give all its files in one build. */
  isPartial: boolean;
}

const NOT_DOWNLOADED = { skip: { kind: 'unavailable', cause: 'Not downloaded yet: the next update goes on' } } as const;

/** Sees to it that every file of the source has its doc in the store. What storage has lost is made again. */
export async function storeDocs(context: Context, job: BuildJob, tree: SourceTree, scope: Scope): Promise<Built> {
  const { store, repos, catalog, limits } = context;
  const { repoId, recipe } = job;
  const { index, draft, redo } = await repos.get(repoId);
  const earlier = index?.recipe === recipe && redo !== 'all' ? await catalog.snapshot(index.snapshot) : undefined;
  const scanned = await scan(context, tree, { repoId, scope, earlier, job });
  const planned = settle(scanned, () => undefined);
  const listed = catalog.list(planned.tree, recipe);

  // The repo's own segments come first, so that it leans on another repo's only for docs that it lacks.
  const others = redo === 'all' ? [] : [...(index?.segments ?? []), ...(await catalog.segments()).keys()];
  const placed = await catalog.place([...(draft?.segments ?? []), ...others]);
  const indexed = (): Built['files'] => placeFiles(listed, placed).filter(({ doc }) => !doc.skip);
  const known = indexed();
  const lost = await lostTexts(
    store,
    known.map(({ doc }) => doc.key),
    Boolean(redo),
  );
  const lacking = listed.filter(({ key }) => !placed.has(key) || lost.has(key));
  const distinct = [...new Map(lacking.map((file) => [file.key, file])).values()];
  const deferred = new Set(tree.expect?.(distinct));
  const unseen = distinct.filter((file) => !deferred.has(file));

  if (unseen.length > 0) {
    let chunks = countChunks(known.filter(({ doc }) => !lost.has(doc.key)));
    enforce(limits, 'chunks', chunks + (await leastChunksIn(tree, unseen)));
    await repos.edit(repoId, (repo, along) => {
      along.push(catalog.writeOf(planned));
      repo.draft = { snapshot: planned.id, segments: [...new Set(known.map(({ segment }) => segment))], recipe };
    });
    await analyseFiles(context, job, tree, unseen, earlierVectors(context, earlier, recipe, placed), ({ id, docs }) => {
      for (const doc of docs) placed.set(doc.key, { doc, segment: id });
      chunks += sum(docs.map(({ chunkCount }) => chunkCount));
      enforce(limits, 'chunks', chunks);
    });
  }
  const files = indexed();
  enforce(limits, 'chunks', countChunks(files));
  const isPartial = deferred.size > 0;
  if (files.length === listed.length) return { snapshot: planned, isStored: unseen.length > 0, files, isPartial };
  const snapshot = settle(scanned, (file) => (placed.get(docKeyOf(file, recipe))?.doc ?? NOT_DOWNLOADED).skip);
  return { snapshot, isStored: false, files, isPartial };
}
