/** Finds a frame's line in a file that may be of another version than the trace. */
import { type Definition, isTypeLike } from '../chunking/outline';
import { identifiersIn } from '../keyword/terms';
import { escapeRegex } from '../query/pattern';
import type { TraceFrame } from './frames';

export interface SourceFile {
  rows: readonly string[];
  definitions: readonly Definition[];
}

/** What a file says about one frame. Lines count from 1. */
export interface Clues {
  /** The functions of the frame's name. */
  scopes: Definition[];
  /** The lines that have the frame's code, or else that make its call. */
  lines: number[];
  by: 'code' | 'call' | 'nothing';
  /** Whether the file could be the trace's own version, as far as this frame shows. */
  fits: boolean;
}

export const RAISES =
  /\b(?:throw|raise|panic|assert\w*|unwrap|expect|abort|fail|unreachable|bail|todo|new [\w.]*(?:Error|Exception))\b/;
const CLASS_HEADER = /\b(?:class|enum|object) \w|\bnew \w.*\) ?\{$/;
const NOT_CODE = /^\s*(?:$|\/\/|\/\*|\*[ /]|\*$|#(?: |$))/;
/** These runtimes always print the name that a function has in its source. */
const NAMES_FAITHFULLY: TraceFrame['kind'][] = ['python', 'jvm', 'dotnet', 'go', 'rust', 'ruby', 'php', 'native'];
/** A statement is reported by its first or its last row, so its call can be this many rows away. */
const STATEMENT_ROWS = 6;

const wordPattern = (names: readonly string[]): RegExp =>
  new RegExp(`(?<![\\w$])(?:${names.map((name) => escapeRegex(name.replace(/=$/, ''))).join('|')})(?![\\w$]|[!?]\\()`);

/** .NET names a property's accessors `get_Name` and `set_Name`. */
const spellings = (name: string): string[] => [...new Set([name, name.replace(/^[gs]et_(?=[A-Z])/, '')])];

/** The outline lacks a method that the parser gave up on, as it does where `#if` splits a statement. */
function methodsByIndent(name: string, rows: readonly string[]): Definition[] {
  const header = new RegExp(
    `^\\s*(?:public|private|protected|internal|static) [^=;(]* ${escapeRegex(name)}(?:<[^(]*)?\\(`,
  );
  return rows.flatMap((row, at): Definition | [] => {
    const end = header.test(row) ? rows.indexOf(`${row.slice(0, row.search(/\S/))}}`, at) : -1;
    return end < 0 ? [] : { name, kind: 'method', line: at + 1, startLine: at + 1, endLine: end + 1 };
  });
}

export function scopesOf(
  { name, kind, qualifiers, parameters }: TraceFrame,
  { definitions, rows }: SourceFile,
): Definition[] {
  const named = definitions.filter((one) => name !== undefined && spellings(name).includes(one.name));
  if (name && named.length === 0 && (kind === 'dotnet' || kind === 'jvm')) named.push(...methodsByIndent(name, rows));
  const narrowings: ((one: Definition) => boolean)[] = [
    (one) => !isTypeLike(one),
    ({ container }) => container !== undefined && container === qualifiers.at(-1),
    // .NET gives the parameters' names, which tell overloads apart.
    ({ line }) => {
      const names = (list: string): string => (list.match(/\w+(?= *(?:=[^,]*)?(?:,|$))/g) ?? []).join();
      const own = /\(([^()]*)\)/.exec(rows.slice(line - 1, line + STATEMENT_ROWS).join(' '))?.[1] ?? '';
      const withoutGenerics = (list: string): string => list.replace(/<[^<>]*>/g, '').trim();
      return parameters !== undefined && names(withoutGenerics(own)) === names(withoutGenerics(parameters));
    },
  ];
  return narrowings.reduce((left, test) => (left.some(test) ? left.filter(test) : left), named);
}

/** JavaScript and Rust point at the first character of a token. */
export function fitsColumn({ column, kind }: TraceFrame, row: string): boolean {
  if (NOT_CODE.test(row)) return false;
  if (!column || (kind !== 'js' && kind !== 'rust')) return true;
  const [before = ' ', at = ' '] = [row[column - 2], row[column - 1]];
  return /\S/.test(at) && !(/\w/.test(before) && /\w/.test(at));
}

function callLines(frame: TraceFrame, rows: readonly string[], within: readonly number[]): number[] {
  const { callees, column, kind } = frame;
  if (callees?.length === 0) return [];
  const pattern = callees ? wordPattern(callees.flatMap(spellings)) : RAISES;
  const lines = within.filter((line) => !NOT_CODE.test(rows[line - 1]) && pattern.test(rows[line - 1]));
  if (callees && kind !== 'js' && kind !== 'ruby') {
    const call = new RegExp(`${pattern.source}\\s*[(<]`);
    const calls = lines.filter((line) => call.test(rows[line - 1]));
    return calls.length > 0 ? calls : lines;
  }
  if (kind !== 'js' || !column) return lines;
  const atColumn = lines.filter(
    (line) =>
      pattern.exec(rows[line - 1].slice(column - 1).replace(/^new (?=[\w.]+\()/, callees ? '' : '$&'))?.index === 0,
  );
  return atColumn.length > 0 ? atColumn : lines;
}

/** Whether the rows from one line to another can be one statement. */
function isOneStatement(rows: readonly string[], a: number, b: number): boolean {
  const [first, last] = [Math.min(a, b), Math.max(a, b)];
  if (last - first > STATEMENT_ROWS) return false;
  return rows
    .slice(first - 1, last - 1)
    .every((row, i) => /[(,=+&|?:.[]$/.test(row.trimEnd()) || /^\s*[.?:)&|+]/.test(rows[first + i]));
}

/** Comments at the end of a line come and go. */
export const isSameCode = (row: string, code: string): boolean =>
  row.includes(code.slice(0, 3)) && row.trim().replace(/ +(?:#|\/\/) .*/, '') === code.replace(/ +(?:#|\/\/) .*/, '');

const hasCodeOf = ({ source = '', excerpt }: TraceFrame, row: string): boolean =>
  excerpt ? row.includes(excerpt) : isSameCode(row, source);

export function cluesFor(frame: TraceFrame, file: SourceFile): Clues {
  const { rows } = file;
  const { line, source, kind, name } = frame;
  const scopes = scopesOf(frame, file);
  const isInScope = (at: number): boolean => scopes.some(({ startLine, endLine }) => startLine <= at && at <= endLine);
  const everywhere = rows.map((_, row) => row + 1);
  if (source || frame.excerpt) {
    const all = everywhere.filter((at) => hasCodeOf(frame, rows[at - 1]));
    const lines = all.some(isInScope) && !(line && all.includes(line)) ? all.filter(isInScope) : all;
    if (lines.length > 0) return { scopes, lines, by: 'code', fits: lines.includes(line ?? 0) };
  }
  const isHeader = (at: number): boolean => scopes.some((scope) => scope.line === at && scope.endLine > at);
  const within = scopes.length > 0 ? everywhere.filter((at) => isInScope(at) && !isHeader(at)) : everywhere;
  const isGuess = kind === 'location' || (scopes.length === 0 && !frame.callees);
  const lines = isGuess ? [] : callLines(frame, rows, within);
  // The JVM's bridge to a generic method has the line of its class.
  const classLines = frame.mayBeBridge ? everywhere.filter((at) => CLASS_HEADER.test(rows[at - 1])) : [];
  if (line && classLines.includes(line)) return { scopes, lines: classLines, by: 'call', fits: true };
  const by = lines.length > 0 ? 'call' : 'nothing';
  if (line === undefined) return { scopes, lines, by, fits: true };
  const isGone = name !== undefined && NAMES_FAITHFULLY.includes(kind) && !isNamedIn(name, file);
  // V8 names a function after the property that it was called through, so only a name in the outline is held to.
  const isOutside = scopes.length > 0 && !isInScope(line) && !(kind === 'js' && lines.includes(line));
  const isThere = line <= rows.length && (kind === 'location' || fitsColumn(frame, rows[line - 1]));
  const callsElsewhere =
    frame.callees &&
    scopes.length > 0 &&
    lines.length > 0 &&
    !lines.some((at) => isThere && isOneStatement(rows, at, line));
  return { scopes, lines, by, fits: isThere && !source && !isGone && !isOutside && !callsElsewhere };
}

export const isNamedIn = (name: string, { rows }: Pick<SourceFile, 'rows'>): boolean => {
  const pattern = wordPattern(spellings(name));
  return rows.some((row) => pattern.test(row));
};

/** The lines in a frame's function that it could be on, when nothing in the trace points to one. */
export function plausibleLines(frame: TraceFrame, { rows }: SourceFile, scopes: readonly Definition[]): number[] {
  const ranges = scopes.length > 0 ? scopes : [{ line: 0, endLine: rows.length }];
  return ranges.flatMap(({ line, endLine }) =>
    rows.slice(line, endLine).flatMap((row, i) => (/\w/.test(row) && fitsColumn(frame, row) ? line + i + 1 : [])),
  );
}

/** How well a frame fits its own line in some version of its file, judged by the text alone. */
export function evidenceAt(frame: TraceFrame, rows: readonly string[]): number {
  const { line = 0, source, name, kind } = frame;
  const row = rows[line - 1];
  if (row === undefined) return Number.NEGATIVE_INFINITY;
  if (source || frame.excerpt) return hasCodeOf(frame, row) ? 4 : Number.NEGATIVE_INFINITY;
  if (kind !== 'location' && !fitsColumn(frame, row)) return Number.NEGATIVE_INFINITY;
  const isAtColumn = kind === 'js' && /^(?:new |[\w$]+\s*\()/.test(row.slice((frame.column ?? 1) - 1));
  // The rows that enclose a line are those above it with ever less indentation.
  const enclosing = [row];
  for (let [above, indent] = [line - 2, row.search(/\S/)]; above >= 0 && indent > 0; above--) {
    const own = rows[above].search(/\S/);
    if (own < 0 || own >= indent || NOT_CODE.test(rows[above]) || /^\s*(?:[){]|#|\w+:$)/.test(rows[above])) continue;
    enclosing.push(rows[above]);
    indent = own;
  }
  const isInFunction = name !== undefined && isNamedIn(name, { rows: enclosing });
  const mayCall = frame.callees !== undefined && /\w\(/.test(row);
  const isBridge = frame.mayBeBridge && CLASS_HEADER.test(row);
  return (
    2 * (isBridge ? 1 : callLines(frame, rows, [line]).length) +
    Number(isAtColumn) +
    Number(isInFunction) +
    Number(mayCall) / 2
  );
}

/** The line that shares most of its identifiers with some code. Of equals, the first is chosen. */
export function mostAlike(code: string, lines: readonly number[], { rows }: SourceFile): number | undefined {
  const wanted = new Set(identifiersIn(code));
  const likeness = (line: number): number => {
    const own = new Set(identifiersIn(rows[line - 1] ?? ''));
    return [...own].filter((word) => wanted.has(word)).length / (own.size + wanted.size);
  };
  const scores = lines.map(likeness);
  const best = scores.reduce((a, b) => Math.max(a, b), 0);
  return best > 0 ? lines[scores.indexOf(best)] : undefined;
}
