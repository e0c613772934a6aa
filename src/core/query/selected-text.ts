import { phraseText, tokenise } from './tokens';

const LONGEST = 300;
/** A name, or the words of a sentence. */
const PROSE = /^[\p{L}\p{N}\p{M}_$\s.,'’?!-]+$/u;

/** Its names and numbers alone, to rank by. In lower case, `OR` is a word. */
export function wordsOfSelection(selected: string): string {
  return (selected.slice(0, LONGEST).match(/[\p{L}\p{N}\p{M}_$]+/gu) ?? []).join(' ').replace(/\bOR\b/g, 'or');
}

/** A name or a sentence is ranked, and code is matched as it stands. Nothing in either is read as query syntax. */
export function queryForSelection(selected: string): string {
  const text = selected.trim().slice(0, LONGEST);
  const isPlain = PROSE.test(text) && tokenise(text).every(({ kind, negated }) => kind === 'word' && !negated);
  if (isPlain || !text) return text.replace(/\s+/g, ' ');
  // A phrase is matched within one line.
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  return phraseText(lines.reduce((longest, line) => (line.length > longest.length ? line : longest)));
}
