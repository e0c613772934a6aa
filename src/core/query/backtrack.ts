/** Runs JavaScript's regex engine, for lookarounds and backreferences, which RE2 lacks. It can be very slow. */
import type { Span } from '../keyword/highlight';
import type { Pattern } from './pattern';

/** The index of each matching text, with its matches. */
export type Backtracked = [text: number, spans: Span[]][];

/** Tries short texts first and reports partial results, so that little is lost on a timeout. */
export function backtrack(
  { source, flags }: Pattern,
  texts: string[],
  report: (found: Backtracked) => void,
): Backtracked {
  const regex = new RegExp(source, `${flags}g`);
  const found: Backtracked = [];
  let [reported, length] = [0, 0];
  for (const i of [...texts.keys()].sort((a, b) => texts[a].length - texts[b].length)) {
    if (texts[i].length > length && found.length > reported) {
      report(found.slice(reported));
      reported = found.length;
    }
    length = texts[i].length;
    const spans = Array.from(texts[i].matchAll(regex), ({ 0: match, index }): Span => [index, index + match.length]);
    if (spans.length > 0) found.push([i, spans]);
  }
  return found;
}
