import { loadSiteAsset } from '../src/adapters/assets/site-assets';
import { loadWordEmbedder } from '../src/adapters/embedders/word-table';
import { TreeSitterParser } from '../src/adapters/syntax/parser';
import { Analyser } from '../src/engine/analysis/analyser';
import { serve } from '../src/threads/worker-link';

serve(new Analyser(new TreeSitterParser(loadSiteAsset), () => loadWordEmbedder(loadSiteAsset)));
