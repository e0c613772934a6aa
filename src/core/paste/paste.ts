/** Takes a pasted text apart: its frames, the rows that may be messages, and the fields of a report. */
import { groupBy } from '../collections';
import { identifiersIn } from '../keyword/terms';
import { cleanRows } from './clean';
import { readTraces, type TraceFrame } from './frames';
import { isException, isLogLine, withoutLogPrefix } from './log-lines';

const MOST_MESSAGES = { report: 3, log: 12 };
const LONGEST_TITLE = 300;
/** A single row with more words is a report whose line breaks were lost. */
const WORDS_IN_A_ROW = 40;
const NAMES_A_PROBLEM = /(?:error|exception|fatal|panic|warning)\w*(?:\[\w+\])?:|\b(?:ERROR|FATAL|CRITICAL|SEVERE)\b/i;
const BOILERPLATE = /most recent call|^stack (?:back)?trace|^goroutine \d|^thread '.*panicked at \S+$|^note: run with/i;
/** A tool's output starts with a place, a rule, a prompt or a row of progress. */
const TOOL_OUTPUT = /^\s*(?:\S+[:(]\d|[=_*-]{3}|[$>] |#\d|Program received)|\[ *\d+%\]$/;
const FENCE = /^\s*(?:```|~~~)/;
const CODE_ROW = /^(?: {4}|\t|>>> |\.\.\. |In \[\d+\]|\$ )/;

export interface Paste {
  /** Innermost first. */
  frames: TraceFrame[];
  /** The rows whose source is looked for, the most telling first. */
  messages: string[];
  /** It starts with someone's own words, and not with a program's output. */
  isReport: boolean;
  /** A report's first row, or else the first message. It is all that a text of one row has. */
  title: string;
  prose: string;
  code: string;
}

const hasWords = (row: string): boolean => /\p{L}{2}.*[\s:].*\p{L}{2}|\P{ASCII}{4}/u.test(row.slice(0, LONGEST_TITLE));

/** Issue templates keep their instructions in comments. */
function withoutComments(text: string): string {
  const [first, ...rest] = text.split('<!--');
  return first + rest.map((piece) => (piece.includes('-->') ? piece.slice(piece.indexOf('-->') + 3) : piece)).join('');
}

export function readPaste(text: string): Paste {
  const all = cleanRows(withoutComments(text)).filter((row) => row.trim());
  const { frames, otherRows } = readTraces(all);
  const rows = otherRows.filter((row) => !BOILERPLATE.test(row.trim()));
  const worded = rows.filter((row) => hasWords(row) && !FENCE.test(row));
  const isReport =
    rows.length > 1 &&
    rows[0] === all[0] &&
    hasWords(rows[0]) &&
    !/^\s*==\d/.test(text) &&
    !isLogLine(text) &&
    !isLogLine(rows[0]) &&
    !TOOL_OUTPUT.test(rows[0]);
  const problems = [...worded.filter(isException), ...worded.filter((row) => NAMES_A_PROBLEM.test(row))];
  // A log repeats itself with other numbers.
  const candidates = isReport ? [rows[0], ...problems] : [...problems, ...worded];
  const messages = [...groupBy(candidates, (row) => row.replace(/\d+/g, '')).values()].map(([first]) => first);
  const head = (isReport ? rows[0] : (messages[0] ?? rows[0])) ?? '';
  const plain = withoutLogPrefix(head);
  const isLong = identifiersIn(plain).length > WORDS_IN_A_ROW;
  const title = isLong ? plain.slice(0, LONGEST_TITLE).replace(/(?<=\w{2}[.?!]) .*/, '') : plain;
  const [prose, code] = [isLong ? [plain] : [], [] as string[]];
  let isFenced = false;
  for (const row of rows)
    if (FENCE.test(row)) isFenced = !isFenced;
    else if (row !== head) (isFenced || CODE_ROW.test(row) ? code : prose).push(withoutLogPrefix(row));
  return {
    frames,
    messages: messages.slice(0, MOST_MESSAGES[isReport ? 'report' : 'log']),
    isReport,
    title,
    prose: prose.join('\n'),
    code: [...code, ...frames.flatMap(({ source }) => source ?? [])].join('\n'),
  };
}
