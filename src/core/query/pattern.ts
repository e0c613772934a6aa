/** Compiles phrases and regexes, as people type them, to JavaScript's syntax. */
import { asJavaScript, ESCAPE_OR_CLASS } from './dialects';

export interface Pattern {
  source: string;
  flags: string;
  isLiteral: boolean;
  /** A regex that is matched against whole files, and not line by line. */
  isMultiline?: true;
  /** The regex needs carriage returns, so they are restored to the text before matching. */
  seeksCr?: true;
  /** For a phrase, this is the text as it was typed. */
  phrase?: string;
}

export function escapeRegex(text: string): string {
  return text.replace(/[\\^$.*+?()[\]{}|/]/g, '\\$&');
}

/** Makes accented letters match both their NFC and NFD forms. Classes and escapes are left unchanged. */
function inBothNormalForms(source: string): string {
  return source.normalize('NFC').replace(/\\.|\[(?:\\.|[^\]\\])*\]|(\P{ASCII})/gsu, (whole, letter?: string) => {
    const decomposed = letter?.normalize('NFD');
    return decomposed === letter ? whole : `(?:${letter}|${decomposed})`;
  });
}

export function phrasePattern(phrase: string, matchCase: boolean): Pattern {
  return { source: inBothNormalForms(escapeRegex(phrase)), flags: matchCase ? 'u' : 'iu', isLiteral: true, phrase };
}

/** Tests for a `\n` outside a negated class, or for an "any character" class such as `[\s\S]`. */
function reachesAcrossLines(source: string): boolean {
  const pieces = source.replace(/\\x0a/gi, '\\n').match(ESCAPE_OR_CLASS) ?? [];
  return pieces.some((piece) => /^\\n$|^\[(?!\^)(\\.|[^\\])*?\\n|^\[(\\s\\S|\\S\\s|\\w\\W|\\d\\D|\^)\]$/.test(piece));
}

/** Throws a SyntaxError for an invalid one. */
export function regexPattern(typed: string, typedFlags: string, matchCase: boolean): Pattern {
  const [prefix, on = '', off = ''] = /^\(\?([ims]*)(?:-([ims]+))?\)/.exec(typed) ?? [''];
  const body = inBothNormalForms(typed.slice(prefix.length));
  const has = (flag: string): boolean => (typedFlags + on).includes(flag);
  const isMultiline = has('s') || reachesAcrossLines(body);
  const seeksCr = seeksCarriageReturn(body);
  const ignoresCase = has('i') || !(matchCase || off.includes('i'));
  // A single-line regex gets the flag `s`, so that a dot also matches a lone carriage return.
  const shared = (ignoresCase ? 'i' : '') + (isMultiline ? (has('s') ? 'ms' : 'm') : 's');
  const compiled = (unicode: boolean): Pattern => {
    const source = asJavaScript(body, unicode);
    const { flags } = new RegExp(source, unicode ? `${shared}u` : shared);
    return { source, flags, isLiteral: false, ...(isMultiline && { isMultiline }), ...(seeksCr && { seeksCr }) };
  };
  try {
    return compiled(true);
  } catch {
    // Unicode mode rejects syntax that grep allows, such as a bare `{`.
    return compiled(false);
  }
}

/** Tests for a required `\r`. One that is optional (`\r?\n`) or in a larger class suits either line ending. */
function seeksCarriageReturn(source: string): boolean {
  const spelt = source.replace(/\\\\|\\(x0d|x\{0*d\}|u000d|cM|015)/gi, (whole, code?: string) =>
    code ? '\\r' : whole,
  );
  return [...spelt.matchAll(ESCAPE_OR_CLASS)].some(
    ({ 0: piece, index }) => ['\\r', '[\\r]'].includes(piece) && !/[?*]/.test(spelt.charAt(index + piece.length)),
  );
}
