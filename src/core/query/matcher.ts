/** Finds the lines that a phrase or a regex matches, as `git grep` counts them. */
import { Lines } from '../chunking/lines';
import { remembered } from '../collections';
import type { Span } from '../keyword/highlight';
import type { Literals } from '../ngram/trigrams';
import type { Backtracked } from './backtrack';
import { type LinearRegex, linearRegex } from './linear';
import { escapeRegex, type Pattern } from './pattern';

/** Maps a line number to its matches. Null means that `spansIn` computes them later, if the line is shown. */
export type MatchedLines = Map<number, Span[] | null>;

export type Backtracker = (pattern: Pattern, texts: string[]) => Promise<{ found: Backtracked; isWhole: boolean }>;

const MOST_SPANS = 50;

export class Matcher {
  readonly pattern: Pattern;
  readonly #linear: LinearRegex | undefined;
  /** A phrase never backtracks badly, and JavaScript's own engine is the fastest for it. */
  readonly #phrase: RegExp | undefined;

  /** Every match contains one of these literals. Skipping to them is several times faster than running the DFA. */
  readonly #anchor: RegExp | undefined;

  constructor(pattern: Pattern) {
    this.pattern = pattern;
    this.#linear = linearRegex(pattern);
    this.#phrase = pattern.isLiteral ? new RegExp(pattern.source, `${pattern.flags}g`) : undefined;
    const anchors = anchorsIn(this.literals);
    this.#anchor = anchors && new RegExp(anchors.map(escapeRegex).join('|'), `${pattern.flags}g`);
  }

  get literals(): Literals {
    // The trigram index has no carriage returns.
    return (this.pattern.seeksCr ? undefined : this.#linear?.literals) ?? { all: [] };
  }

  /** Returns the matched lines of each text. If `isWhole` is false, the backtracker timed out and more may match. */
  async match(
    texts: readonly string[],
    backtracker: Backtracker,
  ): Promise<{ lines: MatchedLines[]; isWhole: boolean }> {
    const { isMultiline } = this.pattern;
    const isExact = this.#phrase !== undefined || this.#linear?.isExact;
    if (isExact && (isMultiline || this.#phrase))
      return { lines: texts.map((text) => linesUnder(text, this.#spans(text))), isWhole: true };

    const lines = texts.map((): MatchedLines => new Map());
    const unsure: { owner: number; line: number; text: string }[] = [];
    for (const [owner, text] of texts.entries()) {
      if (isMultiline && text !== '' && this.#mayMatch(text)) unsure.push({ owner, line: 0, text });
      for (const [line, row] of isMultiline ? [] : this.#rowsToTry(text)) {
        if (!this.#mayMatch(row)) continue;
        if (isExact) lines[owner].set(line, null);
        else unsure.push({ owner, line, text: row });
      }
    }
    if (unsure.length === 0) return { lines, isWhole: true };
    const { found, isWhole } = await backtracker(
      this.pattern,
      unsure.map(({ text }) => text),
    );
    for (const [i, spans] of found) {
      const { owner, line, text } = unsure[i];
      if (isMultiline) lines[owner] = linesUnder(text, spans);
      else lines[owner].set(line, spans.slice(0, MOST_SPANS));
    }
    return { lines, isWhole };
  }

  spansIn(line: string): Span[] {
    return this.#spans(line, MOST_SPANS);
  }

  /** Yields the lines that may match, with their line numbers. */
  *#rowsToTry(text: string): Generator<[number, string]> {
    const anchor = this.#anchor;
    if (!anchor && !this.#mayMatch(text)) return;
    for (let [start, line] = [0, 1]; start < text.length; line++) {
      if (anchor) anchor.lastIndex = start;
      const at = anchor ? anchor.exec(text)?.index : start;
      if (at === undefined) return;
      let end = text.indexOf('\n', start);
      for (; end >= 0 && end < at; end = text.indexOf('\n', start), line++) start = end + 1;
      if (end < 0) end = text.length;
      yield [line, text.slice(start, end)];
      start = end + 1;
    }
  }

  #mayMatch(text: string): boolean {
    return this.#linear?.regex.test(text) ?? true;
  }

  #spans(text: string, most = Number.POSITIVE_INFINITY): Span[] {
    if (this.#phrase)
      return Array.from(text.matchAll(this.#phrase), ({ 0: match, index }) => [index, index + match.length]);
    const spans: Span[] = [];
    // `test` uses the DFA, which is many times faster than locating a match.
    const matcher = this.#mayMatch(text) ? this.#linear?.regex.matcher(text) : undefined;
    while (spans.length < most && matcher?.find()) spans.push([matcher.start(), matcher.end()]);
    return spans;
  }
}

/** Picks literals of which every match contains one, preferring the set whose shortest member is longest. */
function anchorsIn(literals: Literals): string[] | undefined {
  if (typeof literals === 'string') return [literals];
  const each = ('all' in literals ? literals.all : literals.any).map(anchorsIn);
  const known = each.filter((anchors) => anchors !== undefined);
  if ('any' in literals) return known.length === each.length ? known.flat() : undefined;
  const shortest = (anchors: string[]): number => Math.min(...anchors.map(({ length }) => length));
  return known.sort((a, b) => shortest(b) - shortest(a))[0];
}

/** Splits the matches by the lines that they touch. `spans` must be sorted. */
function linesUnder(text: string, spans: readonly Span[]): MatchedLines {
  const lines = new Map<number, Span[]>();
  if (spans.length === 0 || text === '') return lines;
  const rows = new Lines(text);
  let row = 0;
  for (const [start, end] of spans) {
    while (row < rows.count && rows.end(row) < start) row++;
    for (let at = row; at < rows.count && (at === row || rows.start(at) < end); at++) {
      const [inLine, from] = [remembered(lines, at + 1, () => []), rows.start(at)];
      if (inLine.length < MOST_SPANS) inLine.push([Math.max(0, start - from), Math.min(end, rows.end(at)) - from]);
    }
  }
  return lines;
}
