/** Runs tree-sitter for one grammar, and gives its trees as flat copies. */
import { Language, Parser, type Range } from 'web-tree-sitter';
import { shared } from '../../core/async';
import type { LoadAsset } from '../assets/manifest';
import type { Grammar } from './grammars';
import { Node, Vocabulary } from './node';
import { treeCopier } from './subtrees';

/** The budget counts progress callbacks rather than time, so that slow and fast machines build the same index. */
const budgetFor = (text: string): number => 500 + text.length / 20;
/** The library's own defaults, 32 MB and 2 GB, in pages. */
const MEMORY_LIMITS = { initial: 512, maximum: 32_768 };

export interface Syntax {
  grammar: Grammar;
  root: Node;
  text: string;
  hasErrors: boolean;
}

/** Returns undefined if the parse took too many steps. With `ranges`, the rest of the text is passed over. */
export type Parse = (text: string, ranges?: Range[]) => Syntax | undefined;

/** The library keeps one runtime for each thread, and ignores the memory that a second `init` gives it. */
const runtimes = new Map<string, Promise<WebAssembly.Memory>>();

export async function loadGrammar(grammar: Grammar, loadAsset: LoadAsset): Promise<Parse> {
  const bytesOf = async (asset: string): Promise<ArrayBuffer> => (await loadAsset(asset)).arrayBuffer();
  const [bytes, memory] = await Promise.all([
    bytesOf(`grammar/${grammar}.wasm`),
    shared(runtimes, 'tree-sitter.wasm', async () => {
      const options = {
        wasmBinary: await bytesOf('tree-sitter.wasm'),
        wasmMemory: new WebAssembly.Memory(MEMORY_LIMITS),
      };
      await Parser.init(options);
      return options.wasmMemory;
    }),
  ]);
  const language = await Language.load(new Uint8Array(bytes));
  const [parser, copy, vocabulary] = [
    new Parser().setLanguage(language),
    treeCopier(memory, language),
    new Vocabulary(language),
  ];
  return (text, includedRanges) => {
    let budget = budgetFor(text);
    const tree = parser.parse(text, null, { progressCallback: () => --budget < 0, includedRanges });
    if (!tree) return void parser.reset();
    const syntax = {
      grammar,
      root: Node.rootOf(copy(tree), vocabulary, text),
      text,
      hasErrors: tree.rootNode.hasError,
    };
    tree.delete();
    return syntax;
  };
}
