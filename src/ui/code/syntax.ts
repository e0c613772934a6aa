/** Computes syntax colours, yielding often so that typing stays fast. This and each language load on first use. */
import { LanguageDescription, type LanguageSupport } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import { pacer } from '../../core/async';
import { cellsIn } from '../../core/inclusion/notebook';
import { LANGUAGES, type Language } from '../../core/languages';

const TURN_MS = 8;
const CHARACTERS_AT_ONCE = 8000;

/** These tokens are dropped: they have no colour, and would make up most of a page's elements. */
const PLAIN = /^tok-(variableName|propertyName|punctuation|operator)$/;

export interface Token {
  from: number;
  to: number;
  className: string;
}

export async function loadSyntax(language: Language): Promise<LanguageSupport | undefined> {
  const name =
    language === 'javascript'
      ? 'JSX'
      : language === 'svelte' || language === 'astro'
        ? 'HTML'
        : LANGUAGES[language].label;
  return LanguageDescription.matchLanguageName(languages, name, false)?.load();
}

/** Each cell of a notebook has its own language. `language` applies to any text before the first cell. */
export async function tokensOf(text: string, language: Language, signal?: AbortSignal): Promise<Token[]> {
  const [cells, pace] = [cellsIn(text), pacer(signal, TURN_MS)];
  const tokens: Token[] = [];
  const colour = async (start: number, end: number, language: Language): Promise<void> => {
    const own = text.slice(start, end);
    // PHP examples in documents seldom have the opening tag, which the parser needs.
    const lead = language === 'php' && !own.includes('<?') ? '<?php ' : '';
    const parse = (await loadSyntax(language))?.language.parser.startParse(lead + own);
    if (!parse) return;
    let tree = parse.advance();
    for (; !tree; tree = parse.advance()) {
      const pause = pace();
      if (pause) await pause;
    }
    const shift = start - lead.length;
    const put = (from: number, to: number, className: string): unknown =>
      PLAIN.test(className) || tokens.push({ from: from + shift, to: to + shift, className });
    for (let at = lead.length; at < tree.length; at += CHARACTERS_AT_ONCE) {
      highlightTree(tree, classHighlighter, put, at, Math.min(tree.length, at + CHARACTERS_AT_ONCE));
      await pace();
    }
  };
  await colour(0, cells[0]?.heading ?? text.length, language);
  for (const { heading, start, end, language } of cells) {
    tokens.push({ from: heading, to: start, className: 'tok-comment' });
    await colour(start, end, language);
  }
  return tokens;
}
