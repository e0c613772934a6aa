/** Decides whether what was typed or pasted is a query, with operators, or text, with none. */
import { cleanRows } from '../paste/clean';
import { readTraces } from '../paste/frames';
import { isLogLine } from '../paste/log-lines';
import { historyTypeIn, type Token, tokenise } from './tokens';

export type ReadAs = 'query' | 'text';

/** The most characters of each. */
export const LONGEST: Record<ReadAs, number> = { query: 2000, text: 102_400 };

export interface Reading {
  readAs: ReadAs;
  /** What is read as query syntax: all of a query, or the filters that narrow a text. */
  syntax: string;
  /** Empty for a query. */
  text: string;
}

const FILTER = String.raw`-?(?:repo|rev|path|lang|ext|is|changed):(?:"(?:[^"\\\n]|\\.){1,300}"|[^\s":]\S{0,300})`;
const FILTERS = `${FILTER}(?: +${FILTER}){0,20}`;
const ON_OWN_ROW = [new RegExp(String.raw`^${FILTERS} *(?=\r?\n)`), new RegExp(`(?<=\n)${FILTERS}$`)];
const AT_EDGE = [new RegExp(String.raw`^${FILTERS}(?=\s)`), new RegExp(String.raw`(?<=\s)${FILTERS}$`)];

/** Flags of compilers and other commands, which would otherwise drop files. */
const FLAG = /^(?:\w\d?$|rf$|.*=|W(?:all|extra|error|pedantic|no-|l,)|f[a-z]+-|D[A-Z_]{2}|X[mX])/;
/** With this many plain words, quotes and dashes are taken to be a sentence's own. */
const SENTENCE = { withQuotes: 5, withDashes: 6, withAnything: 25 };

/** Splits the filters off both ends of a text. */
function withFiltersApart(typed: string, [leading, trailing]: RegExp[]): Reading {
  const whole = typed.trim();
  const before = leading.exec(whole)?.[0] ?? '';
  const rest = whole.slice(before.length);
  const after = trailing.exec(rest.slice(-LONGEST.query))?.[0] ?? '';
  return { readAs: 'text', syntax: `${before} ${after}`.trim(), text: rest.slice(0, rest.length - after.length) };
}

/** Whether one line, which is no log line or frame, still reads better as text. */
function isSentence(line: string, tokens: readonly Token[]): boolean {
  const words = tokens.filter(({ kind, negated, value }) => kind === 'word' && !negated && /\p{L}/u.test(value));
  if (words.length >= SENTENCE.withAnything) return true;
  // This is a phrase that is still being typed, or a query with its operators misspelt.
  if (/^"[^"]*$/.test(line) || words.some(({ value }) => /^(?:NOT|AND)$/.test(value))) return false;
  if (tokens.some(({ kind, negated }) => kind !== 'word' && (negated || !['phrase', 'open', 'close'].includes(kind))))
    return false;
  const dashed = tokens.filter(({ negated }) => negated);
  // Someone who excludes a word puts it last.
  const isWithin = tokens.slice(tokens.indexOf(dashed[0])).some(({ negated }) => !negated);
  if (dashed.length > 0 && isWithin && words.length >= SENTENCE.withDashes) return true;
  const isAllFlags = dashed.length === tokens.length && dashed.some(({ value }) => !/^[a-z]+$/.test(value));
  if (isAllFlags || dashed.some(({ value }) => FLAG.test(value))) return true;
  // A message such as `Unknown option "x"` starts with a capital, and a query seldom does.
  return line.includes('"') && words.length >= (/^\p{Lu}\p{Ll}+ \p{Ll}/u.test(line) ? 2 : SENTENCE.withQuotes);
}

/** Whether a query could also be a short message, such as `unknown command "x"`. Only the code can tell. */
export function mayBeMessage(query: string): boolean {
  const tokens = tokenise(query);
  const words = tokens.filter(({ kind, negated }) => kind === 'word' && !negated);
  const others = tokens.filter(({ kind, negated }) => (kind === 'phrase' ? !negated : kind === 'word' && negated));
  return words.length >= 2 && others.length > 0 && words.length + others.length === tokens.length;
}

function isText(typed: string, { text }: Reading): boolean {
  if (/^\s*type:(?:commit|diff)\b/i.test(typed)) return false;
  const line = text.trim();
  if (/[\r\n]/.test(typed.trim())) return true;
  const tokens = tokenise(typed.slice(0, LONGEST.query));
  if (historyTypeIn(tokens)) return false;
  if (isLogLine(line) || isLogLine(line.replace(/^\S+ +\| /, ''))) return true;
  // A place within a phrase, a regex or a filter is a part of the query.
  const plain = tokens.filter(({ kind }) => kind === 'word').map(({ value }) => value);
  const hasPlace =
    /File ".+", line \d|\bat \S+\(/.test(line.slice(0, LONGEST.query)) ||
    /[:(]\[?\d|line \d|#L\d/.test(plain.join(' '));
  const isQuoted = tokens[0]?.kind === 'phrase' && plain.length === 0;
  if (hasPlace && !isQuoted && !tokens.some((one) => one.kind === 'filter' && one.name === 'like'))
    if (readTraces(cleanRows(line.slice(0, LONGEST.text))).frames.length > 0) return true;
  return isSentence(line, tokens);
}

let last: { typed: string; readAs: ReadAs | undefined; reading: Reading } | undefined;

/**
 * Filters on a row of their own, above or below a text, narrow it. So do those at its very start or end, unless `readAs`
 * asks for text. The last answer is kept, since the page asks about one query for each of its links.
 */
export function readingOf(typed: string, readAs?: ReadAs): Reading {
  if (readAs === 'query') return { readAs, syntax: typed, text: '' };
  if (last?.typed === typed && last.readAs === readAs) return last.reading;
  const asText = withFiltersApart(typed, readAs ? ON_OWN_ROW : AT_EDGE);
  const isQuery = !readAs && !isText(typed, asText);
  last = { typed, readAs, reading: isQuery ? { readAs: 'query', syntax: typed, text: '' } : asText };
  return last.reading;
}

/** Replaces what is read as syntax, and leaves any text as it is. */
export function withSyntax({ readAs, text }: Reading, syntax: string): string {
  return readAs === 'query' ? syntax : `${text.trim()}\n${syntax}`.trim();
}
