/** Syntax colours for results and for the viewer. This module and each language load on first use. */
import { LanguageDescription, type LanguageSupport } from '@codemirror/language';
import { languages } from '@codemirror/language-data';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import { LANGUAGES, type Language } from '../../core/languages';

export interface Token {
  from: number;
  to: number;
  className: string;
}

export async function loadSyntax(language: Language): Promise<LanguageSupport | undefined> {
  const name = language === 'javascript' ? 'JSX' : language === 'svelte' ? 'HTML' : LANGUAGES[language].label;
  return LanguageDescription.matchLanguageName(languages, name, false)?.load();
}

export async function tokensOf(text: string, language: Language): Promise<Token[]> {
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
