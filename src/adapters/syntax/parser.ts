import { type Node, type Range, Parser as TreeSitter, Language as TreeSitterLanguage } from 'web-tree-sitter';
import { memoiseAsync, shared } from '../../core/async';
import type { Outline } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import type { GraphFile } from '../../core/graph/links';
import type { FileScopes } from '../../core/graph/scopes';
import type { Language } from '../../core/languages';
import type { Parser } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { declarationsIn } from './declarations';
import { isCpp, MARKUP, scriptsIn, withoutMacros } from './embedded';
import { type Grammar, hasGrammar } from './grammars';
import { findSeams } from './seams';

/** The budget counts progress callbacks rather than time, so that slow and fast machines build the same index. */
const budgetFor = (text: string): number => 500 + text.length / 20;

type Read<T> = (grammar: Grammar, root: Node, text: string) => T;

const outlineOf: Read<Outline> = (grammar, root, text) => {
  const { definitions, ...rest } = declarationsIn(grammar, root, text);
  return { ...rest, definitions: [...definitions.values()], seams: findSeams(root, text) };
};

export class TreeSitterParser implements Parser {
  readonly #loadAsset: LoadAsset;
  readonly #parsers = new Map<string, Promise<TreeSitter>>();
  readonly #startRuntime = memoiseAsync(async () =>
    TreeSitter.init({ wasmBinary: await this.#bytes('tree-sitter.wasm') }),
  );

  constructor(loadAsset: LoadAsset) {
    this.#loadAsset = loadAsset;
  }

  async outline(language: Language, text: string): Promise<Outline | 'gave-up' | undefined> {
    if (language === 'markdown') return (await import('./markdown')).markdownOutline(text);
    const code = await this.#readCode(language, text, outlineOf);
    if (!MARKUP.has(language) || !hasGrammar(language)) return code;
    const markup = await this.#read(language, text, outlineOf);
    if (markup === 'gave-up' || typeof code !== 'object') return markup;
    return { ...code, seams: markup.seams.concat(code.seams), comments: markup.comments.concat(code.comments) };
  }

  async scopes(
    { path, language }: Pick<GraphFile, 'path' | 'language'>,
    text: string,
  ): Promise<FileScopes | undefined> {
    const { scopesOf } = await import('./scopes/scopes');
    const scripts = MARKUP.has(language) ? scriptsIn(language, text) : undefined;
    const scopes = await this.#readCode(language, text, (grammar, root, code) =>
      scopesOf(grammar, root, code, { path, language, scripts }),
    );
    return scopes === 'gave-up' ? undefined : scopes;
  }

  async #readCode<T>(language: Language, text: string, read: Read<T>): Promise<T | 'gave-up' | undefined> {
    if (MARKUP.has(language)) {
      const scripts = scriptsIn(language, text);
      return scripts.length > 0 ? this.#read('typescript', text, read, scripts) : undefined;
    }
    if (!hasGrammar(language)) return undefined;
    return this.#read(language === 'c' && isCpp(text) ? 'cpp' : language, text, read);
  }

  async #read<T>(grammar: Grammar, written: string, read: Read<T>, includedRanges?: Range[]): Promise<T | 'gave-up'> {
    const parser = await shared(this.#parsers, grammar, () => this.#load(grammar));
    const text = withoutMacros(grammar, written);
    try {
      let budget = budgetFor(text);
      const tree = parser.parse(text, null, { progressCallback: () => --budget < 0, includedRanges });
      if (!tree) {
        parser.reset();
        return 'gave-up';
      }
      const result = read(grammar, tree.rootNode, text);
      tree.delete();
      return result;
    } catch (error) {
      throw new TidemarkError('worker-crashed', `The ${grammar} parser crashed: ${error}`, { cause: error });
    }
  }

  async #load(grammar: Grammar): Promise<TreeSitter> {
    const [bytes] = await Promise.all([this.#bytes(`grammar/${grammar}.wasm`), this.#startRuntime()]);
    return new TreeSitter().setLanguage(await TreeSitterLanguage.load(new Uint8Array(bytes)));
  }

  async #bytes(asset: string): Promise<ArrayBuffer> {
    return (await this.#loadAsset(asset)).arrayBuffer();
  }
}
