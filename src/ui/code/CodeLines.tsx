import { memo, type ReactNode } from 'react';
import { specialParts } from '../../core/bidi';
import { Lines } from '../../core/chunking/lines';
import type { Span } from '../../core/keyword/highlight';
import { pieces } from './pieces';
import type { Token } from './syntax';
import { type ColouredFile, tokensAt } from './use-tokens';

/** A mark that ends within this many characters is visible even in the narrowest pane. */
const ALWAYS_SEEN = 24;
const SEEN_AFTER_MARK = 10;

interface Props {
  text: string;
  /** The file that the text comes from, which supplies its syntax colours. */
  file: ColouredFile | undefined;
  firstLine: number;
  marks: readonly Span[];
  /** The rows to show, in ascending order; all by default. A divider marks where code is left out. */
  rows?: number[];
  /** The most indentation to remove, so that these lines align with those shown above. */
  outdent?: number;
}

export const CodeLines = memo(function CodeLines({
  text,
  file,
  firstLine,
  marks,
  rows,
  outdent = Number.POSITIVE_INFINITY,
}: Props): ReactNode {
  const tokens = tokensAt(file, firstLine, text);
  const lines = new Lines(text);
  const shown = rows ?? Array.from({ length: lines.count }, (_, row) => row);
  const followsGap = (row: number, i: number): boolean =>
    i > 0 && text.slice(lines.end(shown[i - 1]), lines.start(row)).trim() !== '';
  const indent = Math.min(
    outdent,
    ...shown.filter((row) => !lines.isBlank(row)).map((row) => lines.row(row).search(/\S/)),
  );
  return (
    <div className="code-lines">
      {shown.map((row, i) => (
        <div key={row} className={followsGap(row, i) ? 'code-line after-gap' : 'code-line'}>
          <span className="line-number">{firstLine + row}</span>
          {clippedLine(text, Math.min(lines.start(row) + indent, lines.end(row)), lines.end(row), tokens, marks)}
        </div>
      ))}
    </div>
  );
});

/** A line that does not fit is clipped at its end, and then before its first mark, so that the mark stays visible. */
function clippedLine(text: string, from: number, to: number, tokens: Token[], marks: readonly Span[]): ReactNode {
  const mark = marks.find(([start, end]) => start < to && end > from);
  if (!mark || mark[0] <= from || mark[1] - from <= ALWAYS_SEEN)
    return <code>{pieces(text, from, to, tokens, marks)}</code>;
  // The cut must not split a right-to-left run, or its words would be reordered.
  const part = specialParts(text.slice(from, to))?.findLast(({ start }) => from + start <= mark[0]);
  const cut = part?.kind === 'right-to-left' ? from + part.start : mark[0];
  const seen = Math.min(to, mark[1] + SEEN_AFTER_MARK) - cut;
  return (
    <>
      <code className="before-mark">{pieces(text, from, cut, tokens, marks)}</code>
      <code className="from-mark" style={{ minWidth: `min(${seen}ch, 60%)` }}>
        {pieces(text, cut, to, tokens, marks)}
      </code>
    </>
  );
}
