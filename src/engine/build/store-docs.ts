import { groupBy } from '../../core/collections';
import type { Scope } from '../../core/inclusion/scope';
import type { KeyedFile } from '../../core/segment/listing';
import { docKeyOf, isOldRecipe, recipeNumber } from '../../core/segment/segment';
import { isMedia } from '../../core/snapshot/unread';
import type { Context } from '../context';
import type { SourceTree } from '../ports';
import { type DocLocator, locateFiles, locatorOf, type StoredFile, segmentsOf } from '../storage/catalog';
import { damaged, unlessDamaged } from '../storage/read';
import { bytesOf } from './doc-queue';
import type { BuildJob, Built } from './job';
import { enforceChunks, estimateSizes, fewestChunks } from './limits';
import { withStoredFiles } from './recover';
import { scan, snapshotOf } from './scan';
import { runStages } from './stages';
import { countChunks } from './summary';
import { earlierVectors } from './vectors';

const NOT_DOWNLOADED = {
  skip: { kind: 'unavailable', cause: 'Not downloaded yet: the next update will download it' },
} as const;

const chunksByFile = (files: readonly StoredFile[]) => files.map(({ path, doc }) => ({ path, chunks: doc.chunkCount }));

/** Ensures that every file of the source has its doc in the store. Docs that storage has lost are made again. */
export async function storeDocs(context: Context, job: BuildJob, source: SourceTree, scope: Scope): Promise<Built> {
  const { repos, catalog, snapshots, limits } = context;
  const { repoId, recipe } = job;
  const { index, draft, redo } = await repos.get(repoId);
  const tree =
    source.expect && index && isOldRecipe(index.recipe) ? await withStoredFiles(context, source, index) : source;
  // The first recipe took some text files for binary, so its verdicts on content are not reused.
  const reusesEarlier = index && recipeNumber(index.recipe) > 1 && redo !== 'all';
  const earlier = reusesEarlier ? await snapshots.get(index).catch(unlessDamaged) : undefined;
  const scanned = await scan(context, tree, { repoId, scope, earlier, job });
  const planned = snapshotOf(scanned, () => undefined);
  const listed = catalog.list(planned.tree, recipe);

  // The repo's own segments come first, so that it uses another repo's only for docs that it lacks.
  const segments = await catalog.stored([
    ...(draft?.segments ?? []),
    ...(redo === 'all' ? [] : (index?.segments ?? [])),
  ]);
  job.queue.resume(segments);
  const inOwn = locatorOf(segments);
  const foreign = redo === 'all' ? [] : listed.flatMap(({ key }) => (inOwn(key) ? [] : key));
  const inOthers = locatorOf(await catalog.holding(foreign));
  const inStored: DocLocator = (key) => inOwn(key) ?? inOthers(key);
  let locate = inStored;
  const [known, lacking]: [StoredFile[], KeyedFile[]] = [[], []];
  for (const file of listed) {
    const doc = locate(file.key);
    if (!doc) lacking.push(file);
    else if (!doc.skip) known.push({ path: file.path, blob: file.blob, key: file.key, doc });
  }
  const copies = groupBy(lacking, ({ key }) => key);
  const distinct = [...copies.values()].map(([file]) => file);
  const deferred = new Set(tree.expect?.(distinct));
  const unseen = distinct.filter((file) => !deferred.has(file));

  if (unseen.length > 0) {
    const sizes = await estimateSizes(tree, unseen);
    // Images and their kin are skipped, so they add nothing to the work or to the index.
    const queued = unseen.map((file, i) => ({
      ...file,
      bytes: isMedia(file.path) ? 0 : sizes[i],
      paths: (copies.get(file.key) ?? []).map(({ path }) => path),
    }));
    const [knownChunks, bytes] = [countChunks(known), bytesOf(queued)];
    const checkLimit = (done = { bytes: 0, chunks: 0 }): void => {
      // This runs after each batch, so it lists the files only for a refusal.
      if (knownChunks + done.chunks + fewestChunks(bytes - done.bytes) <= limits.chunks) return;
      const chunks = queued.map((file) => ({
        path: file.path,
        chunks: job.queue.chunksOf(file) ?? fewestChunks(file.bytes),
      }));
      enforceChunks(limits, chunksByFile(known).concat(chunks), { isEstimate: true });
    };
    checkLimit();
    await runStages(context, job, {
      tree,
      files: queued,
      reusableFor: earlierVectors(context, earlier, recipe, locate),
      draft: {
        snapshot: planned.id,
        segments: segmentsOf(known).map(({ id }) => id),
        recipe,
        scope: JSON.stringify(scope),
      },
      writes: await snapshots.writesOf(planned),
      isPartial: deferred.size > 0,
      checkLimit: () => checkLimit(job.queue.done('syntax')),
    });
    const inNew = locatorOf(job.queue.segments);
    locate = (key) => inNew(key) ?? inStored(key);
  }
  const files = known.concat(locateFiles(lacking, locate).filter(({ doc }) => !doc.skip));
  enforceChunks(limits, chunksByFile(files));
  const isPartial = deferred.size > 0;
  if (files.length === listed.length) return { snapshot: planned, files, recipe, isPartial };
  const snapshot = snapshotOf(scanned, (file) => {
    const doc = locate(docKeyOf(file, recipe));
    if (!doc && !isPartial) throw damaged();
    return (doc ?? NOT_DOWNLOADED).skip;
  });
  return { snapshot, files, recipe, isPartial };
}
