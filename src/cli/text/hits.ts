/** Formats a search's hits within a token budget, and says what was cut. */
import { groupBy, memoised } from '../../core/collections';
import { cellLabel } from '../../core/inclusion/notebook';
import { type ExcerptLine, excerpter } from '../../core/keyword/excerpt';
import { type Highlighter, highlighter } from '../../core/keyword/highlight';
import { counted, cutAround, ORIGIN_LABELS, printable } from '../../core/wording';
import type { CommitHit, Hit, SearchResult } from '../../engine/api';
import { type Budget, withinBudget } from './budget';
import { commitLine, pathText } from './format';
import { framesText } from './frames';
import { matchingLines, type Page } from './lines';
import { paint, paintSpans, widthOf } from './paint';

const LONGEST_NAME = 100;
const MOST_LINES = 500;
const LEAST_LINES = 3;
const MAX_GAP_LINE_LENGTH = 20;
const GAP = '…';

export function hitsText(result: SearchResult, budget: Budget, page: Page = { offset: 0, hasFooter: true }): string {
  const { hits, commits, total, leftOut } = result;
  if (commits?.length) return withinBudget(commitsText(commits, result.hasMore), budget);
  const frames = page.offset > 0 ? '' : framesText(result.frames, budget);
  if (frames) {
    // The list of frames shows that hit already.
    const others = { ...result, hits: hits.filter(({ origin }) => origin !== 'frame') };
    const left = { ...budget, characters: budget.characters - widthOf(frames) };
    return (frames + (others.hits.length > 0 ? rankedHits(others, left) : '')).trimEnd();
  }
  if (hits.length > 0 || total?.lines) return total ? matchingLines(result, page, budget) : rankedHits(result, budget);
  if (page.offset > 0) return 'No more results.';
  return leftOut.unsearched > 0 ? 'No results before the search was stopped.' : 'No results.';
}

function commitsText(commits: readonly CommitHit[], hasMore: boolean): string {
  const lines = commits.flatMap(({ files = [], ...commit }) => [
    commitLine(commit),
    ...files.map(
      ({ path, added, removed }) =>
        `  ${pathText(path)}: ${[added && `${added} added`, removed && `${removed} removed`].filter(Boolean).join(', ')}`,
    ),
  ]);
  return [...lines, ...(hasMore ? ['(A higher limit gives more commits.)'] : [])].join('\n');
}

/** To fit, excerpts shrink first (the best hits' least). Then the last hits lose their text, then are dropped. */
function rankedHits({ hits, terms, hasMore, hasWeak }: SearchResult, { characters, tokens }: Budget): string {
  // Highlights are cached, since the same lines are rendered many times to find how many fit.
  const highlight = memoised(highlighter(terms));
  const excerpters = hits.map((hit) => excerpter(hit, highlight));
  const fits = (text: string): boolean => widthOf(text) <= characters;
  const render = (lines: number, withText: number, named: number): string => {
    const share = (rank: number): number => Math.max(LEAST_LINES, Math.round(lines / (1 + rank / 8)));
    const linesOf = (rank: number): ExcerptLine[] => (rank < withText ? excerpters[rank](share(rank)) : []);
    const files = groupBy(hits.slice(0, named), ({ repoId, path }) => `${repoId} ${path}`);
    const blocks = [...files.values()].map((own) => fileText(own, (hit) => linesOf(hits.indexOf(hit)), highlight));
    const cuts = [
      ...(withText < named ? [`${counted(named - withText, 'hit is', 'hits are')} named without text`] : []),
      ...(named < hits.length ? [`${counted(hits.length - named, 'more hit is', 'more hits are')} not shown`] : []),
    ];
    const notes = [
      ...(cuts.length > 0 ? [`(${cuts.join(' and ')}, to keep within ${tokens} tokens.)`] : []),
      ...(hasMore
        ? ['(A higher limit gives more hits.)']
        : hasWeak
          ? ['(Much weaker hits are left out; "weak" keeps them.)']
          : []),
    ];
    return [...blocks, ...notes].join('\n\n');
  };
  /** Finds the largest count whose text fits, by binary search. Returns `least` if none does. */
  const largest = (least: number, most: number, text: (count: number) => string): number => {
    let [low, high] = [least, most];
    while (low < high) {
      const middle = Math.ceil((low + high) / 2);
      if (fits(text(middle))) low = middle;
      else high = middle - 1;
    }
    return low;
  };
  const all = hits.length;
  if (fits(render(0, all, all)))
    return render(
      largest(0, MOST_LINES, (lines) => render(lines, all, all)),
      all,
      all,
    );
  // Excerpts are fitted first, with room to name as many hits again, so that a small budget is not all names.
  const withText = largest(0, all, (count) => render(0, count, Math.min(all, 2 * count)));
  return render(
    0,
    withText,
    largest(withText, all, (named) => render(0, withText, named)),
  );
}

/** Hits in one function share a heading. */
function fileText(hits: readonly Hit[], linesOf: (hit: Hit) => ExcerptLine[], highlight: Highlighter): string {
  const { path, otherSymbols = [] } = hits[0];
  const sections = [...groupBy(hits, (hit) => hit.signature?.line ?? hit).values()].map((parts) => {
    const { qualifiedName, cell, text, origin } = parts[0];
    const [first, last] = [
      Math.min(...parts.map(({ startLine }) => startLine)),
      Math.max(...parts.map(({ endLine }) => endLine)),
    ];
    const heading = `${paint.path(pathText(path))}:${paint.line(`${first}-${last}`)}${cell ? ` (${cellLabel(cell, text)})` : ''}${qualifiedName ? ` ${paint.heading(printable(qualifiedName.slice(0, LONGEST_NAME)))}` : ''}`;
    return [
      origin ? `${heading} (${ORIGIN_LABELS[origin]})` : heading,
      ...numbered(parts.flatMap(linesOf), parts, highlight),
    ].join('\n');
  });
  const others = otherSymbols.map(({ name, line }) => `Also ${printable(name.slice(0, LONGEST_NAME))}, line ${line}`);
  return [...sections, ...(linesOf(hits[0]).length > 0 ? others : [])].join('\n');
}

/** Numbers the lines and strips their common indent. Gaps are marked, unless they hold only blank lines. */
function numbered(all: readonly ExcerptLine[], parts: readonly Hit[], highlight: Highlighter): string[] {
  const rows = new Map(
    parts.flatMap(({ startLine, text }) => text.split('\n').map((row, i) => [startLine + i, row] as const)),
  );
  const chosen = new Set(all.map(({ line }) => line));
  // A short line between two shown lines is shown too: omitting an `else:` would make two branches look like one.
  const gapLines = [...rows]
    .filter(
      ([line, row]) =>
        !chosen.has(line) && chosen.has(line - 1) && chosen.has(line + 1) && row.trim().length <= MAX_GAP_LINE_LENGTH,
    )
    .map(([line, text]) => ({ line, text }));
  const lines = [...new Map([...all, ...gapLines].map((one) => [`${one.line} ${one.text}`, one])).values()]
    .filter(({ text }) => text.trim() !== '')
    .sort((a, b) => a.line - b.line);
  const indent = Math.min(...lines.map(({ text }) => text.search(/\S/)));
  const gap = (from: number, to: number): string[] => {
    for (let line = from + 1; line < to; line++) if (rows.get(line)?.trim() !== '') return [GAP];
    return [];
  };
  const codeText = (code: string): string => paintSpans(code, () => highlight(code), printable);
  const end = Math.max(...parts.map(({ endLine, signature }) => Math.max(endLine, signature?.endLine ?? 0))) + 1;
  return lines.flatMap(({ line, text }, i) => [
    ...(i === 0 ? gap(Math.min(...parts.map(({ startLine }) => startLine)) - 1, line) : []),
    `${paint.line(line)}\t${codeText(cutAround(text.slice(indent), (highlight(text)[0]?.[0] ?? 0) - indent))}`,
    ...gap(line, lines[i + 1]?.line ?? end),
  ]);
}
