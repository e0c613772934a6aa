/** Phrases and regexes as people type them, in JavaScript's syntax. */
import { asJavaScript, ESCAPE_OR_CLASS } from './dialects';

export interface Pattern {
  source: string;
  flags: string;
  isLiteral: boolean;
  /** A regex that is matched against whole files, and not line by line. */
  isMultiline?: true;
  /** A regex that is matched against the text with the carriage returns of its line ends. */
  seeksCr?: true;
  /** As it was typed, for a phrase. */
  phrase?: string;
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** An accented letter is stored as one character or as several, and both must be found. Classes and escapes stay as they are. */
function inEitherForm(source: string): string {
  return source.normalize('NFC').replace(/\\.|\[(?:\\.|[^\]\\])*\]|(\P{ASCII})/gsu, (whole, letter?: string) => {
    const decomposed = letter?.normalize('NFD');
    return decomposed === letter ? whole : `(?:${letter}|${decomposed})`;
  });
}

export function phrasePattern(phrase: string, matchCase: boolean): Pattern {
  return { source: inEitherForm(escapeRegex(phrase)), flags: matchCase ? 'u' : 'iu', isLiteral: true, phrase };
}

/** It has a line break outside a negated class, or the usual way to write "anything at all". */
function reachesAcrossLines(source: string): boolean {
  const pieces = source.replace(/\\x0a/gi, '\\n').match(ESCAPE_OR_CLASS) ?? [];
  return pieces.some((piece) => /^\\n$|^\[(?!\^)(\\.|[^\\])*?\\n|^\[(\\s\\S|\\S\\s|\\w\\W|\\d\\D|\^)\]$/.test(piece));
}

/** Throws a SyntaxError for an invalid one. */
export function regexPattern(typed: string, typedFlags: string, matchCase: boolean): Pattern {
  const [prefix, on = '', off = ''] = /^\(\?([ims]*)(?:-([ims]+))?\)/.exec(typed) ?? [''];
  const body = inEitherForm(typed.slice(prefix.length));
  const has = (flag: string): boolean => (typedFlags + on).includes(flag);
  const isMultiline = has('s') || reachesAcrossLines(body);
  const seeksCr = seeksCarriageReturn(body);
  const ignoresCase = has('i') || !(matchCase || off.includes('i'));
  // Within one line, a dot stands for a lone carriage return too.
  const shared = (ignoresCase ? 'i' : '') + (isMultiline ? (has('s') ? 'ms' : 'm') : 's');
  const compiled = (unicode: boolean): Pattern => {
    const source = asJavaScript(body, unicode);
    const { flags } = new RegExp(source, unicode ? `${shared}u` : shared);
    return { source, flags, isLiteral: false, ...(isMultiline && { isMultiline }), ...(seeksCr && { seeksCr }) };
  };
  try {
    return compiled(true);
  } catch {
    // Unicode mode refuses habits that grep allows, such as a bare `{`.
    return compiled(false);
  }
}

/** Not in a class with other members, nor as the optional half of `\r?\n`: such patterns suit either kind of line end. */
function seeksCarriageReturn(source: string): boolean {
  const spelt = source.replace(/\\\\|\\(x0d|x\{0*d\}|u000d)/gi, (whole, code?: string) => (code ? '\\r' : whole));
  return [...spelt.matchAll(ESCAPE_OR_CLASS)].some(
    ({ 0: piece, index }) => ['\\r', '[\\r]'].includes(piece) && !/[?*]/.test(spelt.charAt(index + piece.length)),
  );
}
