/** JavaScript's own engine, for the lookarounds and backreferences that no linear one has. It can run away. */
import type { Span } from '../keyword/highlight';
import type { Pattern } from './pattern';

/** The texts that match, by their place in the list. */
export type Backtracked = [text: number, spans: Span[]][];

/** Takes short texts first and reports as it goes, so that little is lost when it has to be stopped. */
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
