import type { Range } from 'web-tree-sitter';
import { shared } from '../../core/async';
import type { Outline } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import type { GraphFile } from '../../core/graph/links';
import type { FileScopes } from '../../core/graph/scopes';
import type { Language } from '../../core/languages';
import type { Parser } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';
import { shortcutsInC } from './c-shortcuts';
import { declarationsIn } from './declarations';
import { isCpp, MARKUP, scriptsIn, withoutMacros } from './embedded';
import { loadGrammar, type Parse, type Syntax } from './grammar-parser';
import { type Grammar, hasGrammar } from './grammars';
import { findSeams } from './seams';

/** The code in a file, as a parser is to see it. */
interface Code {
  grammar: Grammar;
  text: string;
  /** Without these, all of the text is code. */
  ranges?: Range[];
}

function codeIn(language: Language, text: string): Code | undefined {
  if (MARKUP.has(language)) {
    const ranges = scriptsIn(language, text);
    return ranges.length > 0 ? { grammar: 'typescript', text, ranges } : undefined;
  }
  if (!hasGrammar(language)) return undefined;
  const grammar = language === 'c' && isCpp(text) ? 'cpp' : language;
  return { grammar, text: withoutMacros(grammar, text) };
}

export function outlineOf({ grammar, root, text }: Syntax): Outline {
  const { definitions, ...rest } = declarationsIn(grammar, root, text);
  return { ...rest, definitions: [...definitions.values()], seams: findSeams(root, text) };
}

export class TreeSitterParser implements Parser {
  readonly #loadAsset: LoadAsset;
  readonly #parsers = new Map<string, Promise<Parse>>();

  constructor(loadAsset: LoadAsset) {
    this.#loadAsset = loadAsset;
  }

  async outline(language: Language, text: string): Promise<Outline | 'gave-up' | undefined> {
    if (language === 'markdown') return (await import('./markdown')).markdownOutline(text);
    const found = codeIn(language, text);
    const code = found && (await this.#outline(found));
    if (!MARKUP.has(language) || !hasGrammar(language)) return code;
    const markup = await this.#outline({ grammar: language, text });
    if (markup === 'gave-up' || typeof code !== 'object') return markup;
    return { ...code, seams: markup.seams.concat(code.seams), comments: markup.comments.concat(code.comments) };
  }

  async scopes(
    { path, language }: Pick<GraphFile, 'path' | 'language'>,
    text: string,
  ): Promise<FileScopes | undefined> {
    const { scopesOf } = await import('./scopes/scopes');
    const code = codeIn(language, text);
    const scopes =
      code && (await this.#read(code, (syntax) => scopesOf(syntax, { path, language, scripts: code.ranges })));
    return scopes === 'gave-up' ? undefined : scopes;
  }

  #outline(code: Code): Promise<Outline | 'gave-up'> {
    if (code.grammar !== 'c') return this.#read(code, outlineOf);
    const { ranges, complete } = shortcutsInC(code.text);
    return this.#read({ ...code, ranges }, (syntax) => complete(outlineOf(syntax)));
  }

  async #read<T>({ grammar, text, ranges }: Code, read: (syntax: Syntax) => T): Promise<T | 'gave-up'> {
    const parse = await shared(this.#parsers, grammar, () => loadGrammar(grammar, this.#loadAsset));
    try {
      const syntax = parse(text, ranges);
      return syntax ? read(syntax) : 'gave-up';
    } catch (error) {
      throw new TidemarkError('worker-crashed', `The ${grammar} parser crashed: ${error}`, { cause: error });
    }
  }
}
