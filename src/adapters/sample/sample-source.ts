import { inflate } from 'pako';
import { memoiseAsync } from '../../core/async';
import { TidemarkError } from '../../core/errors';
import { type Commit, measureDistance } from '../../core/freshness/distance';
import type { Source } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { listedTree } from '../folder/folder';

export interface SampleBundle {
  /** The oldest version comes first. `files` maps paths to blob ids. */
  versions: { commit: string; files: Record<string, string> }[];
  commits: Commit[];
  /** The key is the blob id. */
  texts: Record<string, string>;
}

/** The head is the older commit until the sample is indexed, and the newer one afterwards, so the index is behind. */
export function sampleSource(loadAsset: LoadAsset, isIndexed: boolean): Source {
  const load = memoiseAsync(
    async (): Promise<SampleBundle> =>
      JSON.parse(
        new TextDecoder().decode(inflate(new Uint8Array(await (await loadAsset('sample.bin')).arrayBuffer()))),
      ),
  );
  const version = async (): Promise<SampleBundle['versions'][number]> => {
    const { versions } = await load();
    return versions[isIndexed ? versions.length - 1 : 0];
  };
  return {
    async head() {
      const { commit } = await version();
      return { commit, ref: 'main' };
    },
    async withTree(head, _job, use) {
      const { versions, texts } = await load();
      const files = versions.find(({ commit }) => commit === head.commit)?.files;
      if (!files)
        throw new TidemarkError('source-missing', 'This build of the app has a different sample. Update to catch up.');
      return use(
        listedTree(
          new Map(Object.entries(files).map(([path, blob]) => [path, { kind: 'file', blob }])),
          async ({ blob }) => new TextEncoder().encode(texts[blob]),
        ),
      );
    },
    async distance(indexed, head) {
      const distance =
        indexed && measureDistance(new Map((await load()).commits.map((commit) => [commit.id, commit])), indexed, head);
      if (distance) return distance;
      throw new TidemarkError(
        'history-unavailable',
        'The sample was indexed from another build of the app. Update to catch up.',
      );
    },
  };
}
