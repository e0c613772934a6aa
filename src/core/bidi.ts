/**
 * Finds what in a user's text would change the order in which a page shows it: control characters, which are spelled
 * out as the command does, and right-to-left writing, which is isolated so that it moves nothing beside it.
 */
import { CONTROL_CHARACTER, escapeSequence } from './wording';

/** The blocks of the right-to-left scripts, such as Hebrew and Arabic. */
const LETTER = String.raw`\u0590-\u061b\u061d-\u08ff\ufb1d-\ufdff\ufe70-\ufefc\u{10800}-\u{10fff}\u{1e800}-\u{1efff}`;
/** These invisible marks are normal in right-to-left text. Elsewhere they only reorder numbers and punctuation. */
const MARK = String.raw`\u200f\u061c`;
/** These may occur inside a run. Slashes, brackets and operators end it, so paths and code keep their order. */
const IN_SENTENCE = String.raw`${LETTER}${MARK}\p{M}\u200c-\u200e \u00a0\d,.:!?«»“”–—\-`;
/** Hebrew also writes quotation marks inside words. */
const RUN = String.raw`[${MARK}]?[${LETTER}](?:[${IN_SENTENCE}]|(?<=[${LETTER}])['"](?=[${LETTER}])|\([${LETTER}][${IN_SENTENCE}]*\))*(?<=[${LETTER}\)])[${MARK}]?`;
/** A closing number or full stop belongs to a run only if nothing else is on its line. */
const WHOLE_LINE = String.raw`^${RUN}(?: \d+(?:\.\d+)*)?[.!?]?$`;

/** The first group matches a right-to-left run. Any other match is one control character. */
export const SPECIAL_TEXT = new RegExp(
  String.raw`(${WHOLE_LINE}|${RUN})|[${MARK}]|(?![\n\r])${CONTROL_CHARACTER}`,
  'gmu',
);

export interface TextPart {
  kind: 'ordinary' | 'right-to-left' | 'control';
  text: string;
  start: number;
}

const NOT_PLAIN_ASCII = /[^\t\n\r -~]/;

/** The parts of a text, in order. Undefined if all of it is ordinary, as nearly every text is. */
export function specialParts(text: string): TextPart[] | undefined {
  if (!NOT_PLAIN_ASCII.test(text)) return undefined;
  const parts: TextPart[] = [];
  let start = 0;
  for (const { 0: found, 1: run, index } of text.matchAll(SPECIAL_TEXT)) {
    if (index > start) parts.push({ kind: 'ordinary', text: text.slice(start, index), start });
    parts.push({ kind: run ? 'right-to-left' : 'control', text: found, start: index });
    start = index + found.length;
  }
  if (parts.length === 0) return undefined;
  return start < text.length ? [...parts, { kind: 'ordinary', text: text.slice(start), start }] : parts;
}

/** This is for places without markup, such as tooltips. A left-to-right mark isolates each run from what follows. */
export function displayText(text: string): string {
  return text.replace(SPECIAL_TEXT, (found, run) => (run ? `${run}\u200e` : escapeSequence(found)));
}
