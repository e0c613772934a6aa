/** Syntax colours for results and for the viewer. This module and each language load on first use. */
import { LanguageDescription, type LanguageSupport } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import { cellsIn } from '../../core/inclusion/notebook';
import { LANGUAGES, type Language } from '../../core/languages';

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

/** In a notebook's text, each cell has its own language. `language` is that of what comes before the first. */
export async function tokensOf(text: string, language: Language): Promise<Token[]> {
  const cells = cellsIn(text);
  const tokens = await tokensIn(text.slice(0, cells[0]?.heading), language);
  for (const { heading, start, end, language } of cells) {
    tokens.push({ from: heading, to: start, className: 'tok-comment' });
    for (const token of await tokensIn(text.slice(start, end), language))
      tokens.push({ ...token, from: start + token.from, to: start + token.to });
  }
  return tokens;
}

async function tokensIn(text: string, language: Language): Promise<Token[]> {
  const syntax = await loadSyntax(language);
  // A chunk seldom holds the tag that opens PHP, or the start of the comment that it begins in.
  const lead =
    (language === 'php' && !text.includes('<?') ? '<?php ' : '') +
    (/^\s*\* /.test(text) && language !== 'markdown' ? '/*' : '');
  const tokens: Token[] = [];
  if (!syntax) return tokens;
  highlightTree(syntax.language.parser.parse(lead + text), classHighlighter, (from, to, className) => {
    tokens.push({ from: from - lead.length, to: to - lead.length, className });
  });
  return tokens;
}
