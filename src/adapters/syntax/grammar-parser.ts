/** Runs tree-sitter for one grammar, and gives its trees as flat copies. */
import { Language, Parser, type Range } from 'web-tree-sitter';
import { shared } from '../../core/async';
import type { LoadAsset } from '../assets/manifest';
import type { Grammar } from './grammars';
import { Node, Vocabulary } from './node';
import { treeCopier } from './subtrees';

/** The budget counts progress callbacks rather than time, so that slow and fast machines build the same index. */
const budgetFor = (text: string): number => 500 + text.length / 20;
const RUNTIME = 'tree-sitter.wasm';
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

const runtimes = new Map<string, Promise<WebAssembly.Memory>>();

/** Call this in place of `Parser.init`. The library keeps one runtime a thread, and ignores a second call's memory. */
export function startTreeSitter(loadAsset: LoadAsset): Promise<WebAssembly.Memory> {
  return shared(runtimes, RUNTIME, async () => {
    const wasmBinary = await (await loadAsset(RUNTIME)).arrayBuffer();
    const options = { wasmBinary, wasmMemory: new WebAssembly.Memory(MEMORY_LIMITS) };
    await Parser.init(options);
    return options.wasmMemory;
  });
}

export async function loadGrammar(grammar: Grammar, loadAsset: LoadAsset): Promise<Parse> {
  const [bytes, memory] = await Promise.all([
    loadAsset(`grammar/${grammar}.wasm`).then((file) => file.arrayBuffer()),
    startTreeSitter(loadAsset),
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
