import { phraseText, tokenise } from './tokens';

const LONGEST = 300;
/** Matches text that is a name or a plain sentence. */
const PROSE = /^[\p{L}\p{N}\p{M}_$\s.,'’?!-]+$/u;

/** Keeps only names and numbers, for ranking. `OR` is lower-cased so that it is not read as an operator. */
export function wordsOfSelection(selected: string): string {
  return (selected.slice(0, LONGEST).match(/[\p{L}\p{N}\p{M}_$]+/gu) ?? []).join(' ').replace(/\bOR\b/g, 'or');
}

/** A name or sentence is searched as words, and code as a phrase. Neither is read as query syntax. */
export function queryForSelection(selected: string): string {
  const text = selected.trim().slice(0, LONGEST);
  const isPlain = PROSE.test(text) && tokenise(text).every(({ kind, negated }) => kind === 'word' && !negated);
  if (isPlain || !text) return text.replace(/\s+/g, ' ');
  // A phrase is matched within one line.
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  return phraseText(lines.reduce((longest, line) => (line.length > longest.length ? line : longest)));
}
