import type { ReactNode } from 'react';
import { specialParts } from '../../core/bidi';
import type { Span } from '../../core/keyword/highlight';
import type { Token } from './syntax';
import './code.css';
import { firstWhere } from '../../core/collections';

/** Renders text with colours and marks. A right-to-left run is isolated whole, or its pieces would be reordered. */
export function pieces(
  text: string,
  from: number,
  to: number,
  tokens: readonly Token[],
  marks: readonly Span[],
): ReactNode[] {
  const parts = specialParts(text.slice(from, to));
  if (!parts) return colouredPieces(text, from, to, tokens, marks);
  return parts.flatMap(({ kind, start, text: { length } }) => {
    const inside = colouredPieces(text, from + start, from + start + length, tokens, marks);
    return kind === 'right-to-left' ? <rtl-text key={from + start}>{inside}</rtl-text> : inside;
  });
}

/** Cuts a text wherever a colour or a mark starts or ends. */
function colouredPieces(
  text: string,
  from: number,
  to: number,
  allTokens: readonly Token[],
  allMarks: readonly Span[],
): ReactNode[] {
  const tokens = tokensBetween(allTokens, from, to);
  const marks = allMarks.filter(([start, end]) => start < to && end > from);
  const edges = [...tokens.flatMap((token) => [token.from, token.to]), ...marks.flat()].filter(
    (at) => from < at && at < to,
  );
  const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, i) => {
    const piece = text.slice(start, cuts[i + 1]);
    const isMarked = marks.some((mark) => mark[0] <= start && start < mark[1]);
    const token = tokens[firstWhere(tokens.length, (n) => tokens[n].to > start)];
    const className = token && token.from <= start ? token.className : undefined;
    if (!isMarked && !className) return piece;
    const Tag = isMarked ? 'mark' : 'span';
    return (
      <Tag key={start} className={className}>
        {piece}
      </Tag>
    );
  });
}

export function tokensBetween(tokens: readonly Token[], from: number, to: number): Token[] {
  return tokens.slice(
    firstWhere(tokens.length, (n) => tokens[n].to > from),
    firstWhere(tokens.length, (n) => tokens[n].from >= to),
  );
}
