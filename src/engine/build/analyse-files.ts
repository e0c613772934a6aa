/** Feeds files to the analysers in batches, and stores each batch as it is finished, so that no crash loses more than one. */

import pMap from 'p-map';
import { hasCode } from '../../core/errors';
import { MAX_FILE_BYTES } from '../../core/inclusion/content';
import { roleOf } from '../../core/inclusion/role';
import { languageOfPath } from '../../core/languages';
import { compareText, extensionOf } from '../../core/paths';
import { docKeyOf, type Recipe, type Segment } from '../../core/segment/segment';
import type { TreeFile } from '../../core/snapshot/merkle';
import type { Context } from '../context';
import type { Analysers, Analysis, AnalysisInput, AnalysisRequest, SourceTree } from '../ports';
import { segmentWrites } from '../storage/read';
import { vectorsKey } from '../storage/records';
import type { BuildJob } from './build';

const BATCH_BYTES = 400_000;
const BATCH_FILES = 250;

export async function analyseFiles(
  { analysers, repos, fingerprints }: Context,
  job: BuildJob,
  tree: SourceTree,
  files: readonly TreeFile[],
  reusableFor: (files: TreeFile[]) => Promise<AnalysisRequest['reusable']>,
  onStored: (segment: Segment) => void,
): Promise<void> {
  let done = 0;
  const store = async ({ segment, texts, vectors, embeddedChunks }: Analysis): Promise<void> => {
    job.signal.throwIfAborted();
    await repos.edit(job.repoId, (repo, along) => {
      along.push(...segmentWrites(segment), ...texts.map(([key, value]) => ({ table: 'texts' as const, key, value })));
      if (vectors) along.push({ table: 'vectors', key: vectorsKey(fingerprints.chunks, segment.id), value: vectors });
      repo.draft?.segments.push(segment.id);
      repo.builds[0].parsedFiles += texts.length;
      repo.builds[0].embeddedChunks += embeddedChunks;
    });
    onStored(segment);
    done += segment.docs.length;
    job.report({ phase: 'indexing', done, total: files.length });
  };

  job.report({ phase: 'indexing', done, total: files.length });
  await pMap(
    batches(tree, files, job.recipe),
    async (batch) => {
      const request = {
        files: batch.map(({ input }) => input),
        reusable: await reusableFor(batch.map(({ file }) => file)),
      };
      await analyseAroundCrashes(analysers, request, store);
    },
    // One more than there are workers, so that none waits for a read or a write.
    { concurrency: analysers.size + 1, signal: job.signal },
  );
}

async function* batches(
  tree: SourceTree,
  files: readonly TreeFile[],
  recipe: Recipe,
): AsyncGenerator<{ file: TreeFile; input: AnalysisInput }[]> {
  // Source code first, for the searches made meanwhile. Then by extension, so that few workers load the rarer grammars.
  const ordered = files
    .map((file) => ({
      file,
      order: `${Number(roleOf(file.path, languageOfPath(file.path)) !== 'source')} ${extensionOf(file.path)} ${file.path}`,
    }))
    .sort((a, b) => compareText(a.order, b.order));
  let batch: { file: TreeFile; input: AnalysisInput }[] = [];
  let size = 0;
  for (const { file } of ordered) {
    const bytes = await tree.read(file);
    batch.push({ file, input: { key: docKeyOf(file, recipe), language: languageOfPath(file.path), bytes } });
    size += Math.min(bytes.length, MAX_FILE_BYTES);
    if (size < BATCH_BYTES && batch.length < BATCH_FILES) continue;
    yield batch;
    [batch, size] = [[], 0];
  }
  if (batch.length > 0) yield batch;
}

/** Halves a batch that kills its worker until the file to blame is alone, then does that one without a parser. */
async function analyseAroundCrashes(
  analysers: Analysers,
  request: AnalysisRequest,
  store: (analysis: Analysis) => Promise<void>,
  crashedAlone = false,
): Promise<void> {
  const { files } = request;
  const again = (part: AnalysisInput[]): Promise<void> =>
    analyseAroundCrashes(analysers, { ...request, files: part }, store, files.length === 1);
  try {
    await store(await analysers.analyse(request));
  } catch (error) {
    if (!hasCode(error, 'worker-crashed') || files[0].unparsed) throw error;
    // A worker can also die by chance, and what is stored must not depend on that: a file gets a second try.
    if (files.length === 1) return again([{ ...files[0], unparsed: crashedAlone }]);
    await again(files.slice(0, files.length >> 1));
    await again(files.slice(files.length >> 1));
  }
}
