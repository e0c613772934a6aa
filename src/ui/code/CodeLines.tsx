import { memo, type ReactNode } from 'react';
import { Lines } from '../../core/chunking/lines';
import type { Span } from '../../core/keyword/highlight';
import type { Language } from '../../core/languages';
import { useLoaded } from '../controls/hooks';
import type { Token } from './syntax';
import './code.css';

const LONGEST_COLOURED = 300_000;

interface Props {
  text: string;
  language: Language;
  firstLine: number;
  marks: readonly Span[];
  /** In order; all of them if absent. A rule marks where code between them is left out. */
  rows?: number[];
  /** The most indent to take off, so that they line up with lines shown above. */
  outdent?: number;
}

async function colour(text: string, language: Language): Promise<{ text: string; tokens: Token[] }> {
  const { tokensOf } = await import('./syntax');
  // A task each, so that colouring a page of results never holds up a keystroke.
  await new Promise((resolve) => setTimeout(resolve));
  return { text, tokens: await tokensOf(text, language) };
}

/** None until they are ready, or for a text so long that colouring it would hold up the page. */
export function useTokens(text: string, language: Language): Token[] {
  const { value } = useLoaded(
    async () => (text.length > LONGEST_COLOURED ? undefined : colour(text, language)),
    [text, language],
  );
  return value?.text === text ? value.tokens : [];
}

export const CodeLines = memo(function CodeLines({
  text,
  language,
  firstLine,
  marks,
  rows,
  outdent = Number.POSITIVE_INFINITY,
}: Props): ReactNode {
  const tokens = useTokens(text, language);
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
          <code>
            {pieces(text, Math.min(lines.start(row) + indent, lines.end(row)), lines.end(row), tokens, marks)}
          </code>
        </div>
      ))}
    </div>
  );
});

/** Cuts a line wherever a colour or a mark starts or ends. */
export function pieces(
  text: string,
  from: number,
  to: number,
  allTokens: readonly Token[],
  allMarks: readonly Span[],
): ReactNode[] {
  const tokens = allTokens.slice(
    firstWhere(allTokens, (token) => token.to > from),
    firstWhere(allTokens, (token) => token.from >= to),
  );
  const marks = allMarks.filter(([start, end]) => start < to && end > from);
  const edges = [...tokens.flatMap((token) => [token.from, token.to]), ...marks.flat()].filter(
    (at) => from < at && at < to,
  );
  const cuts = [...new Set([from, ...edges, to])].sort((a, b) => a - b);
  return cuts.slice(0, -1).map((start, i) => {
    const Tag = marks.some((mark) => mark[0] <= start && start < mark[1]) ? 'mark' : 'span';
    return (
      <Tag key={start} className={tokens.find((token) => token.from <= start && start < token.to)?.className}>
        {text.slice(start, cuts[i + 1])}
      </Tag>
    );
  });
}

/** By halving, for a test that holds from some token on. */
function firstWhere(tokens: readonly Token[], holds: (token: Token) => boolean): number {
  let [low, high] = [0, tokens.length];
  while (low < high) {
    const middle = (low + high) >> 1;
    if (holds(tokens[middle])) high = middle;
    else low = middle + 1;
  }
  return low;
}
