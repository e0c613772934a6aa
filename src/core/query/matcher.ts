/** Finds the lines that a phrase or a regex matches, as `git grep` counts them. */
import { Lines } from '../chunking/lines';
import { remembered } from '../collections';
import type { Span } from '../keyword/highlight';
import type { Literals } from '../ngram/trigrams';
import { type Backtracked, backtrack } from './backtrack';
import { type LinearRegex, linearRegex } from './linear';
import { escapeRegex, type Pattern } from './pattern';

/** Maps a line number to its matches. Null means that `spansIn` computes them later, if the line is shown. */
export type MatchedLines = Map<number, Span[] | null>;

/** What RE2 finds in a text. */
interface Found {
  lines: MatchedLines;
  /** The lines, or with line 0 the whole text, that only backtracking can decide. */
  unsure: [line: number, text: string][];
}

export interface RegexLimits {
  timeoutMs?: number;
  signal?: AbortSignal;
}

/** Runs regexes on other threads, where they hold up nobody and can be stopped. */
export interface RegexWorkers {
  /** How many calls it is worth making at once. */
  size: number;
  /** Gives undefined on a timeout. `steps` is the most that the pattern takes for each character. */
  findLinear(pattern: Pattern, texts: string[], steps: number, limits: RegexLimits): Promise<Found[] | undefined>;
  /** On a timeout, it gives the matches so far with `isWhole` false. */
  backtrack(pattern: Pattern, texts: string[], limits: RegexLimits): Promise<{ found: Backtracked; isWhole: boolean }>;
}

/** What such a thread does. */
export const REGEX_TASKS = {
  findLinear: (pattern: Pattern, texts: string[]): Found[] => new Matcher(pattern).findLinear(texts),
  backtrack,
};

export interface Matched {
  lines: MatchedLines[];
  /** Why more lines may match: the backtracker took too long, or the linear search did. */
  stop?: 'runaway' | 'time';
}

const MOST_SPANS = 50;
/**
 * RE2 takes at most one step for each of a pattern's instructions and each character. The caller's thread takes `here`
 * steps for a batch, which is some tens of milliseconds at worst. A line that needs more than `later` gets its spans at once.
 */
const MOST_STEPS = { here: 1_000_000, later: 20_000 };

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

  get #stepsPerCharacter(): number {
    return this.#phrase ? 0 : (this.#linear?.regex.programSize() ?? 0);
  }

  /** Returns the matched lines of each text. `timeoutMs` is for the linear search. */
  async match(
    texts: readonly string[],
    workers: RegexWorkers,
    { backtrackMs, ...limits }: RegexLimits & { backtrackMs: number },
  ): Promise<Matched> {
    const here = this.findLinear(texts, MOST_STEPS.here);
    const left = texts.slice(here.length);
    const rest = left.length > 0 ? await workers.findLinear(this.pattern, left, this.#stepsPerCharacter, limits) : [];
    const each = here.concat(rest ?? []);
    const lines = texts.map((_, i): MatchedLines => each[i]?.lines ?? new Map());
    const unsure = each.flatMap((one, owner) => one.unsure.map(([line, text]) => ({ owner, line, text })));
    const { found, isWhole } =
      unsure.length === 0
        ? { found: [], isWhole: true }
        : await workers.backtrack(
            this.pattern,
            unsure.map(({ text }) => text),
            { timeoutMs: backtrackMs, signal: limits.signal },
          );
    for (const [i, spans] of found) {
      const { owner, line, text } = unsure[i];
      if (this.pattern.isMultiline) lines[owner] = linesUnder(text, spans);
      else lines[owner].set(line, spans.slice(0, MOST_SPANS));
    }
    return { lines, stop: rest ? (isWhole ? undefined : 'runaway') : 'time' };
  }

  /** Stops before the first text that would take it past `steps`. */
  findLinear(texts: readonly string[], steps = Number.POSITIVE_INFINITY): Found[] {
    const perCharacter = this.#stepsPerCharacter;
    const isExact = this.#phrase !== undefined || this.#linear?.isExact;
    let stepsLeft = steps;
    const canAfford = ({ length }: string): boolean => {
      stepsLeft -= perCharacter * length;
      return stepsLeft >= 0;
    };
    const findIn = (text: string): Found | undefined => {
      const found: Found = { lines: new Map(), unsure: [] };
      if (this.pattern.isMultiline || this.#phrase) {
        if (!canAfford(text)) return undefined;
        if (isExact) found.lines = linesUnder(text, this.#spans(text));
        else if (text !== '' && this.#mayMatch(text)) found.unsure.push([0, text]);
        return found;
      }
      if (!this.#anchor && !canAfford(text)) return undefined;
      for (const [line, row] of this.#rowsToTry(text)) {
        if (!canAfford(row)) return undefined;
        if (!this.#mayMatch(row)) continue;
        if (!isExact) found.unsure.push([line, row]);
        else found.lines.set(line, perCharacter * row.length > MOST_STEPS.later ? this.spansIn(row) : null);
      }
      return found;
    };
    const each: Found[] = [];
    for (const text of texts) {
      const found = findIn(text);
      if (!found) break;
      each.push(found);
    }
    return each;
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
