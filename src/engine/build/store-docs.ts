import { sum } from '../../core/collections';
import { type DocKey, docKeyOf } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import type { Snapshot } from '../../core/snapshot/snapshot';
import type { Context } from '../context';
import type { SourceTree } from '../ports';
import type { Placed } from '../storage/catalog';
import { analyseFiles } from './analyse-files';
import type { BuildJob } from './build';
import { enforce, leastChunksIn } from './limits';
import { type Scope, scan, settle } from './scan';
import { earlierVectors } from './vectors';

export interface Built {
  snapshot: Snapshot;
  /** The snapshot is already stored, as the draft's. */
  isStored: boolean;
  files: (TreeFile & Placed)[];
}

/** Sees to it that every file of the source has its doc in the store. What storage has lost is made again. */
export function storeDocs(
  context: Context,
  job: BuildJob,
  scope: Scope,
  withTree: (use: (tree: SourceTree) => Promise<Built>) => Promise<Built>,
): Promise<Built> {
  const { store, repos, catalog, limits } = context;
  // Asked for first, so that the store answers during the download.
  const storedTexts = store.keys('texts').then((keys) => new Set(keys));
  storedTexts.catch(() => {});

  return withTree(async (tree) => {
    const { repoId, recipe } = job;
    const { index, draft, redo } = await repos.get(repoId);
    const earlier = index?.recipe === recipe && redo !== 'all' ? await catalog.snapshot(index.snapshot) : undefined;
    const scanned = await scan(context, tree, { repoId, scope, earlier, job });
    const keys = new Map(scanned.candidates.map((file) => [file, docKeyOf(file, recipe)]));

    // The repo's own segments come first, so that it leans on another repo's only for docs that it lacks.
    const others = redo === 'all' ? [] : [...(index?.segments ?? []), ...(await catalog.segments()).keys()];
    const placed = await catalog.place([...(draft?.segments ?? []), ...others]);
    const placeOf = (file: TreeFile): Placed | undefined => placed.get(keys.get(file) as DocKey);
    const files = (): Built['files'] => {
      const found: Built['files'] = [];
      for (const file of scanned.candidates) {
        const place = placeOf(file);
        if (place && !place.doc.skip)
          found.push({ path: file.path, blob: file.blob, doc: place.doc, segment: place.segment });
      }
      const chunks = sum(found.map(({ doc }) => doc.chunkCount));
      enforce(limits, 'chunks', chunks);
      return found;
    };

    const texts = await storedTexts;
    const lacking = new Map<DocKey, TreeFile>();
    const holding = new Set<string>();
    let chunks = 0;
    for (const [file, key] of keys) {
      const place = placed.get(key);
      if (place && (place.doc.skip || texts.has(key))) {
        holding.add(place.segment);
        chunks += place.doc.chunkCount;
      } else lacking.set(key, file);
    }
    const unseen = [...lacking.values()];
    const planned = settle(scanned, (file) => placeOf(file)?.doc.skip);
    if (unseen.length === 0) return { snapshot: planned, isStored: false, files: files() };

    tree.expect?.(unseen);
    enforce(limits, 'chunks', chunks + (await leastChunksIn(tree, unseen)));
    await repos.edit(repoId, (repo, along) => {
      along.push(catalog.writeOf(planned));
      repo.draft = { snapshot: planned.id, segments: [...holding], recipe };
    });
    await analyseFiles(context, job, tree, unseen, earlierVectors(context, earlier, recipe, placed), ({ id, docs }) => {
      for (const doc of docs) {
        placed.set(doc.key, { doc, segment: id });
        texts.add(doc.key);
      }
      chunks += sum(docs.map(({ chunkCount }) => chunkCount));
      enforce(limits, 'chunks', chunks);
    });
    const isAsPlanned = unseen.every((file) => !placeOf(file)?.doc.skip);
    return {
      snapshot: isAsPlanned ? planned : settle(scanned, (file) => placeOf(file)?.doc.skip),
      isStored: isAsPlanned,
      files: files(),
    };
  });
}
