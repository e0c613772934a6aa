/** Feeds files to the analysers in batches, and adds each finished segment to the draft, so that a crash loses little. */

import pMap from 'p-map';
import { hasCode } from '../../core/errors';
import { MAX_FILE_BYTES } from '../../core/inclusion/content';
import { roleOf } from '../../core/inclusion/role';
import { languageOfPath } from '../../core/languages';
import { compareText, extensionOf } from '../../core/paths';
import type { KeyedFile } from '../../core/segment/listing';
import type { Needs } from '../context';
import type { Analysers, Analysis, AnalysisInput, AnalysisRequest, SourceTree } from '../ports';
import type { BuildJob } from './job';

/** Batches start small so that the first hits come soon, and grow because each segment must be written and merged. */
const BATCH_BYTES = { first: 60_000, most: 2_000_000 };
const BATCH_FILES = { least: 250, most: 2000 };

type Batch = { file: KeyedFile; input: AnalysisInput }[];

export async function analyseFiles(
  { analysers, repos }: Needs<'repos' | 'analysers'>,
  job: BuildJob,
  tree: SourceTree,
  files: readonly KeyedFile[],
  reusableFor: (files: KeyedFile[]) => Promise<AnalysisRequest['reusable']>,
  onStored: (analysis: Analysis) => void,
): Promise<void> {
  let done = 0;
  const failed = new AbortController();
  const signal = AbortSignal.any([job.signal, failed.signal]);
  const record = async (analysis: Analysis, count: number): Promise<void> => {
    await repos.edit(job.repoId, (repo) => {
      repo.draft?.segments.push(analysis.segment);
      repo.builds[0].parsedFiles += analysis.parsedFiles;
      repo.builds[0].embeddedChunks += analysis.embeddedChunks;
    });
    onStored(analysis);
    done += count;
    job.report({ phase: 'indexing', done, total: files.length });
  };
  const running: Promise<void>[] = [];
  const run = async (batch: Batch): Promise<void> => {
    const reusable = await reusableFor(batch.map(({ file }) => file));
    await analyseAroundCrashes(analysers, { files: batch.map(({ input }) => input), reusable }, signal, record);
  };

  job.report({ phase: 'indexing', done, total: files.length });
  try {
    // There is one more batch in flight than there are workers, so that no worker waits for files to be read.
    const options = { concurrency: analysers.size + 1, signal };
    await pMap(batches(tree, files, analysers.size), (batch) => running[running.push(run(batch)) - 1], options);
  } finally {
    // Every worker must stop before the build's lock is released, or its segment would miss garbage collection.
    failed.abort();
    await Promise.allSettled(running);
  }
}

async function* batches(tree: SourceTree, files: readonly KeyedFile[], workers: number): AsyncGenerator<Batch> {
  // Source code goes first, for searches during the build. Sorting by extension lets few workers load rare grammars.
  const ordered = files
    .map((file) => ({
      file,
      order: `${Number(roleOf(file.path, languageOfPath(file.path)) !== 'source')} ${extensionOf(file.path)} ${file.path}`,
    }))
    .sort((a, b) => compareText(a.order, b.order));
  let batch: Batch = [];
  let [size, bytesSent] = [0, 0];
  for (const [i, { file }] of ordered.entries()) {
    const bytes = await tree.read(file);
    batch.push({ file, input: { key: file.key, language: languageOfPath(file.path), bytes } });
    size += Math.min(bytes.length, MAX_FILE_BYTES);
    // Batches shrink again towards the end, so that the workers finish together.
    const share = Math.max(BATCH_FILES.least, (ordered.length - i) / (2 * workers));
    const maxBytes = Math.min(BATCH_BYTES.most, BATCH_BYTES.first + bytesSent / workers);
    if (size < maxBytes && batch.length < Math.min(share, BATCH_FILES.most)) continue;
    yield batch;
    [batch, size, bytesSent] = [[], 0, bytesSent + size];
  }
  if (batch.length > 0) yield batch;
}

/** Bisects a batch that crashes its worker until one file is left, and then analyses that file without a parser. */
async function analyseAroundCrashes(
  analysers: Analysers,
  request: AnalysisRequest,
  signal: AbortSignal,
  record: (analysis: Analysis, files: number) => Promise<void>,
  crashedAlone = false,
): Promise<void> {
  const { files } = request;
  const again = (part: AnalysisInput[]): Promise<void> =>
    analyseAroundCrashes(analysers, { ...request, files: part }, signal, record, files.length === 1);
  try {
    await record(await analysers.analyse(request, signal), files.length);
  } catch (error) {
    if (!hasCode(error, 'worker-crashed') || files[0].unparsed) throw error;
    // A worker can also die by chance, and what is stored must not depend on that: a file gets a second try.
    if (files.length === 1) return again([{ ...files[0], unparsed: crashedAlone }]);
    await again(files.slice(0, files.length >> 1));
    await again(files.slice(files.length >> 1));
  }
}
