/** The lines that a phrase or a regex matches, and the files that have them, a page at a time. */
import { cellLabel } from '../../core/inclusion/notebook';
import type { Span } from '../../core/keyword/highlight';
import { counted, cutAround, printable } from '../../core/wording';
import type { Hit, SearchResult } from '../../engine/api';
import { type Budget, lengthOf } from './budget';
import { locationText, pathText } from './format';
import { paint, paintSpans } from './paint';

/** Room is reserved for the footer, which says where the page ends. */
const FOOTER_CHARACTERS = 120;

export interface Page {
  offset: number;
  /** Whether a footer says how to get the next page, even if the budget cut nothing. */
  hasFooter: boolean;
}

/** Formats a matching line without its first `from` characters. */
function matchText({ text, matches = [] }: Hit, from: number): string {
  const line = text.slice(from).trimEnd();
  const shown = cutAround(line, (matches[0]?.[0] ?? 0) - from);
  const shift = line.startsWith(shown.replace(/…$/, ''))
    ? from
    : from + line.indexOf(shown.slice(1).replace(/…$/, '')) - 1;
  return paintSpans(shown, () => matches.map(([start, end]): Span => [start - shift, end - shift]), printable);
}

const cellOf = ({ cell, text }: Hit): string => (cell ? ` (${cellLabel(cell, text)})` : '');

/** Uses grep's format under a file heading: `12:` for a match and `13-` for a line of context. */
function rowsInContext(hit: Hit, last: Hit | undefined, next: Hit | undefined): string[] {
  const { path, startLine, before = [], after = [] } = hit;
  const shownTo = last?.path === path ? Math.min(startLine - 1, last.startLine + (last.after?.length ?? 0)) : undefined;
  const first = startLine - before.length;
  const beside = (row: string, line: number): string[] =>
    line > (shownTo ?? 0) && !(next?.path === path && line >= next.startLine)
      ? [`${paint.line(line)}- ${printable(cutAround(row))}`.trimEnd()]
      : [];
  return [
    ...(shownTo === undefined ? [paint.path(pathText(path))] : first > shownTo + 1 ? ['--'] : []),
    ...before.flatMap((row, i) => beside(row, first + i)),
    `${paint.line(startLine)}:${cellOf(hit)} ${matchText(hit, 0)}`,
    ...after.flatMap((row, i) => beside(row, startLine + 1 + i)),
  ];
}

/** Prints as many blocks as fit, and then the offset of the next page. */
function paged(blocks: string[][], total: number, about: string, { offset, hasFooter }: Page, budget: Budget): string {
  const isWhole = offset === 0 && total === blocks.length;
  if (lengthOf(blocks.flat()) <= budget.characters && (isWhole || !hasFooter)) return blocks.flat().join('\n');
  let length = FOOTER_CHARACTERS;
  const shown = blocks.filter((block) => {
    length += lengthOf(block);
    return length <= budget.characters;
  });
  const end = offset + shown.length;
  const range = shown.length > 0 ? `${offset + 1}-${end}` : 'None';
  const why = shown.length < blocks.length ? `, to keep within ${budget.tokens} tokens` : '';
  const next = end < total && shown.length > 0 ? ` The offset ${end} gives the next.` : '';
  return [...shown.flat(), `(${range} of ${about}${why}.${next})`].join('\n');
}

function totalText({ total, totalFiles = 0 }: SearchResult): string {
  const { lines = 0, isCapped } = total ?? {};
  return `${isCapped ? 'more than ' : ''}${counted(lines, 'line')} in ${counted(totalFiles, 'file')}`;
}

export function matchingLines(result: SearchResult, page: Page, budget: Budget): string {
  const { hits, total } = result;
  const blocks = hits.map((hit, i) =>
    hit.before
      ? rowsInContext(hit, hits[i - 1], hits[i + 1])
      : [`${locationText(hit.path, hit.startLine)}:${cellOf(hit)} ${matchText(hit, hit.text.search(/\S|$/))}`],
  );
  return paged(blocks, (total?.lines ?? 0) + Number(total?.isCapped), totalText(result), page, budget);
}

export function fileList(
  result: SearchResult,
  withCounts: boolean,
  page: Page & { limit: number },
  budget: Budget,
): string {
  const { files = [], total, hasMore } = result;
  const blocks = files
    .slice(page.offset, page.offset + page.limit)
    .map(({ path, count }) => [`${paint.path(pathText(path))}${withCounts ? `:${count}` : ''}`]);
  const about = `${(total ? total.isCapped : hasMore) ? 'more than ' : ''}${counted(files.length, 'file')}`;
  const head = withCounts && total && page.hasFooter ? [`${totalText(result)}.`] : [];
  const list = paged(blocks, files.length + Number(!total && hasMore), about, page, {
    ...budget,
    characters: budget.characters - lengthOf(head),
  });
  return [...head, list].join('\n');
}
