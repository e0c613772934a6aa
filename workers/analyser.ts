import { loadSiteAsset, needsNoDownload } from '../src/adapters/assets/site-assets';
import { BUILT_IN_FINGERPRINTS } from '../src/adapters/embedders/built-in';
import { loadWordEmbedder, WORD_TABLE_ASSET } from '../src/adapters/embedders/word-table';
import { handleFolders } from '../src/adapters/folder/handle-folder';
import { addressReader } from '../src/adapters/readers/read-at';
import { IndexedDbStore } from '../src/adapters/store/indexed-db';
import { TreeSitterParser } from '../src/adapters/syntax/parser';
import { Analyser } from '../src/engine/analysis/analyser';
import { serve } from '../src/threads/web-worker';

serve(
  new Analyser({
    store: new IndexedDbStore(),
    fingerprints: BUILT_IN_FINGERPRINTS,
    parser: new TreeSitterParser(loadSiteAsset),
    readAt: addressReader(handleFolders),
    loadWordEmbedder: () => loadWordEmbedder(loadSiteAsset),
    isTableCached: () => needsNoDownload(WORD_TABLE_ASSET),
  }),
);
