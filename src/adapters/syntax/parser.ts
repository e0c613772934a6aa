import { type Range, Parser as TreeSitter, Language as TreeSitterLanguage } from 'web-tree-sitter';
import { shared, untilItWorks } from '../../core/async';
import type { Outline } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import type { Language } from '../../core/languages';
import type { Parser } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { type Grammar, hasGrammar } from './grammars';
import { markdownOutline } from './markdown';
import { outlineOf } from './outline';

/** In the parser's progress calls, not in seconds, so that a slow machine stores what a fast one does. */
const budgetFor = (text: string): number => 500 + text.length / 20;
const CPP_ONLY = /^\s*(namespace\s+[\w:]*\s*\{|template\s*<|class\s+\w[^;\n]*$)/m;

export class TreeSitterParser implements Parser {
  readonly #loadAsset: LoadAsset;
  readonly #parsers = new Map<string, Promise<TreeSitter>>();
  readonly #startRuntime = untilItWorks(async () =>
    TreeSitter.init({ wasmBinary: await this.#bytes('tree-sitter.wasm') }),
  );

  constructor(loadAsset: LoadAsset) {
    this.#loadAsset = loadAsset;
  }

  async outline(language: Language, text: string): Promise<Outline | 'gave-up' | undefined> {
    if (language === 'markdown') return markdownOutline(text);
    if (!hasGrammar(language)) return undefined;
    // `.h` is the header of both languages.
    return this.#parse(language === 'c' && CPP_ONLY.test(text) ? 'cpp' : language, text);
  }

  async #parse(grammar: Grammar, text: string, within?: Range): Promise<Outline | 'gave-up'> {
    const parser = await shared(this.#parsers, grammar, () => this.#load(grammar));
    let outline: Outline;
    let scripts: Range[];
    try {
      let budget = budgetFor(text);
      const tree = parser.parse(text, null, {
        progressCallback: () => --budget < 0,
        includedRanges: within && [within],
      });
      if (!tree) {
        parser.reset();
        return 'gave-up';
      }
      const root = tree.rootNode;
      outline = outlineOf(grammar, root, text);
      scripts = (grammar === 'vue' || grammar === 'html' ? root.descendantsOfType('script_element') : [])
        .flatMap((script) => script.namedChildren.filter(({ type }) => type === 'raw_text'))
        .map(({ startIndex, endIndex, startPosition, endPosition }) => ({
          startIndex,
          endIndex,
          startPosition,
          endPosition,
        }));
      tree.delete();
    } catch (error) {
      throw new TidemarkError('worker-crashed', `The ${grammar} parser crashed: ${error}`, { cause: error });
    }

    for (const range of scripts) {
      const script = await this.#parse('typescript', text, range);
      if (script === 'gave-up') continue;
      outline = {
        seams: outline.seams.concat(script.seams),
        definitions: outline.definitions.concat(script.definitions),
        comments: outline.comments.concat(script.comments),
        links:
          (outline.links?.imports.length ?? -1) > (script.links?.imports.length ?? 0) ? outline.links : script.links,
      };
    }
    return outline;
  }

  async #load(grammar: Grammar): Promise<TreeSitter> {
    const [bytes] = await Promise.all([this.#bytes(`grammar/${grammar}.wasm`), this.#startRuntime()]);
    return new TreeSitter().setLanguage(await TreeSitterLanguage.load(new Uint8Array(bytes)));
  }

  async #bytes(asset: string): Promise<ArrayBuffer> {
    return (await this.#loadAsset(asset)).arrayBuffer();
  }
}
