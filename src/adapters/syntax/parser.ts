import type { Range } from 'web-tree-sitter';
import { shared } from '../../core/async';
import type { Outline } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import type { GraphFile } from '../../core/graph/links';
import type { FileScopes } from '../../core/graph/scopes';
import type { Language } from '../../core/languages';
import type { Parser } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { declarationsIn } from './declarations';
import { isCpp, MARKUP, scriptsIn, withoutMacros } from './embedded';
import { loadGrammar, type Parse, type Syntax } from './grammar-parser';
import { type Grammar, hasGrammar } from './grammars';
import { findSeams } from './seams';

type Read<T> = (syntax: Syntax) => T;

const outlineOf: Read<Outline> = ({ grammar, root, text }) => {
  const { definitions, ...rest } = declarationsIn(grammar, root, text);
  return { ...rest, definitions: [...definitions.values()], seams: findSeams(root, text) };
};

export class TreeSitterParser implements Parser {
  readonly #loadAsset: LoadAsset;
  readonly #parsers = new Map<string, Promise<Parse>>();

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
    const scopes = await this.#readCode(language, text, (syntax) => scopesOf(syntax, { path, language, scripts }));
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
    const parse = await shared(this.#parsers, grammar, () => loadGrammar(grammar, this.#loadAsset));
    try {
      const syntax = parse(withoutMacros(grammar, written), includedRanges);
      return syntax ? read(syntax) : 'gave-up';
    } catch (error) {
      throw new TidemarkError('worker-crashed', `The ${grammar} parser crashed: ${error}`, { cause: error });
    }
  }
}
