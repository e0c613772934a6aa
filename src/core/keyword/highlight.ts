import { remembered } from '../collections';
import { cachedTermsOf, hasCjk, IDENTIFIER, partSpans, termOf, wholeName } from './terms';

/** UTF-16 offsets; the end is exclusive. */
export type Span = [start: number, end: number];

/** `matches` are those of a hit's phrases and regexes. */
export type Highlighter = (text: string, matches?: readonly Span[]) => Span[];

/** Finds where a query's terms stand in a text: the whole name if that matches, else its matching parts. */
export function highlighter(terms: readonly string[]): Highlighter {
  const wanted = new Set(terms);
  const spansByIdentifier = new Map<string, Span[]>();
  return (text, matches = []) => {
    const spans = [...matches];
    for (const { 0: identifier, index } of text.matchAll(IDENTIFIER)) {
      for (const [start, end] of remembered(spansByIdentifier, identifier, () => within(identifier, wanted))) {
        spans.push([index + start, index + end]);
      }
    }
    return joinOverlapping(spans);
  };
}

function within(identifier: string, wanted: ReadonlySet<string>): Span[] {
  const found = cachedTermsOf(identifier).filter((term) => wanted.has(term));
  if (found.length === 0) return [];
  if (wanted.has(termOf(wholeName(identifier)))) return [[0, identifier.length]];
  const spans = partSpans(identifier).flatMap(([start, end]): Span[] => {
    const part = identifier.slice(start, end).toLowerCase();
    if (wanted.has(termOf(part))) return [[start, end]];
    // Text without spaces is one part that holds many terms.
    return found
      .filter((term) => hasCjk(term) && part.includes(term))
      .map((term) => [start + part.indexOf(term), start + part.indexOf(term) + term.length]);
  });
  return joinOverlapping(spans);
}

export function joinOverlapping(spans: readonly Span[]): Span[] {
  const joined: Span[] = [];
  for (const [start, end] of spans.toSorted((a, b) => a[0] - b[0])) {
    const last = joined.at(-1);
    if (last && start <= last[1]) last[1] = Math.max(last[1], end);
    else joined.push([start, end]);
  }
  return joined;
}
