import { BUILT_IN_FINGERPRINTS } from '../../src/adapters/embedders/built-in';
import { loadWordEmbedder } from '../../src/adapters/embedders/word-table';
import { folderAssets } from '../../src/adapters/node/assets';
import { diskFiles } from '../../src/adapters/node/disk-files';
import { diskFolders } from '../../src/adapters/node/disk-folder';
import { addressReader } from '../../src/adapters/readers/read-at';
import { TreeSitterParser } from '../../src/adapters/syntax/parser';
import { SITE_FOLDER } from '../../src/daemon/installation';
import type { ThreadData } from '../../src/daemon/threads';
import { Analyser } from '../../src/engine/analysis/analyser';

export function create({ cache }: ThreadData): Analyser {
  const { load } = folderAssets(SITE_FOLDER);
  return new Analyser({
    // Damage is not reported here, since the build that hits it reports it.
    store: diskFiles(cache, () => {}),
    fingerprints: BUILT_IN_FINGERPRINTS,
    parser: new TreeSitterParser(load),
    readAt: addressReader(diskFolders({ watches: false })),
    loadWordEmbedder: () => loadWordEmbedder(load),
  });
}
