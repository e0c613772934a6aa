/** How large one repo may be. Near these sizes a tab needs about 1.6 GB; docs/benchmarks.md has the figures. */
import { TidemarkError } from '../../core/errors';
import { readContent } from '../../core/inclusion/content';
import { languageOfPath } from '../../core/languages';
import type { TreeFile } from '../../core/snapshot/merkle';
import { counted } from '../../core/wording';
import type { Limits, SourceTree } from '../ports';

export const LIMITS: Limits = { files: 100_000, chunks: 600_000 };

const FILES_SAMPLED = 1000;
/** This is well above the mean, so that only a repo that is clearly too large is refused on an estimate. */
const CHARACTERS_PER_CHUNK = 1200;

export function enforce(limits: Limits, what: 'files' | 'chunks', count: number): void {
  if (count <= limits[what]) return;
  throw new TidemarkError(
    'too-large',
    `This repo has more than ${counted(limits[what], what.slice(0, -1))} to index, which is the limit. Index a sub-folder, or add exclude patterns.`,
  );
}

/** Estimates a lower bound from a sample, since counting takes minutes. Returns 0 if there are too few files. */
export async function estimateMinChunks(tree: SourceTree, files: readonly TreeFile[]): Promise<number> {
  const step = Math.floor(files.length / FILES_SAMPLED);
  if (step < 4) return 0;
  let characters = 0;
  for (let i = 0; i < files.length; i += step) {
    const content = readContent(await tree.read(files[i]), languageOfPath(files[i].path));
    if (!content.skip) characters += content.text.length;
  }
  return (characters * step) / CHARACTERS_PER_CHUNK;
}
