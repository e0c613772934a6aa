import { cleanRows } from '../paste/clean';
import { readTraces } from '../paste/frames';
import { isLogLine } from '../paste/log-lines';
import { phraseText, tokenise } from './tokens';

const LONGEST = 300;
/** Matches text that is a name or a plain sentence. */
const PROSE = /^[\p{L}\p{N}\p{M}_$\s.,'’?!-]+$/u;

/** A name or sentence is searched as words, code as a phrase, and a trace, a log or a long passage as text. */
export function queryForSelection(selected: string): { q: string; readAs?: 'text' } {
  const text = selected.trim();
  const isText = text.length > LONGEST || isLogLine(text) || readTraces(cleanRows(text)).frames.length > 0;
  if (isText) return { q: text, readAs: 'text' };
  const isPlain = PROSE.test(text) && tokenise(text).every(({ kind, negated }) => kind === 'word' && !negated);
  if (isPlain || !text) return { q: text.replace(/\s+/g, ' ') };
  // A phrase is matched within one line.
  const lines = text.split(/[\r\n]+/).map((line) => line.trim());
  return { q: phraseText(lines.reduce((longest, line) => (line.length > longest.length ? line : longest))) };
}
