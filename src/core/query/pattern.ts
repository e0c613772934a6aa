/** Phrases and regexes as people type them, in JavaScript's syntax. */

export interface Pattern {
  source: string;
  flags: string;
  isLiteral: boolean;
  /** A regex that is matched against whole files, and not line by line. */
  isMultiline?: true;
  /** As it was typed, for a phrase. */
  phrase?: string;
}

const POSIX_CLASSES: Record<string, string> = {
  alpha: 'a-zA-Z',
  digit: '0-9',
  alnum: 'a-zA-Z0-9',
  upper: 'A-Z',
  lower: 'a-z',
  xdigit: '0-9a-fA-F',
  space: '\\s',
  blank: ' \\t',
  punct: '!-\\/:-@\\[-`\\{-~',
};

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

/** grep's edges of a word. Beside punctuation, as in `\<\/a` and `=\>`, they can only be escaped brackets. */
function withWordEdges(source: string): string {
  return source.replace(/\\.|\[(?:\\.|[^\]\\])*\]/gs, (piece, at: number) => {
    const startsWord = piece === '\\<' && /^([\w[(.]|\\[wdp])/.test(source.slice(at + 2));
    const endsWord = piece === '\\>' && /(?<!\\(?=[^wd]))[\w\])}.*+?]$/.test(source.slice(0, at));
    return startsWord || endsWord ? '\\b' : piece;
  });
}

/** It has a line break outside a negated class, or the usual way to write "anything at all". */
function reachesAcrossLines(source: string): boolean {
  return (source.match(/\\.|\[(?:\\.|[^\]\\])*\]/gs) ?? []).some((piece) =>
    /^\\n$|^\[(?!\^)(\\.|[^\\])*?\\n|^\[(\\s\\S|\\S\\s|\\w\\W|\\d\\D|\^)\]$/.test(piece),
  );
}

/** Throws a SyntaxError for an invalid one. */
export function regexPattern(typed: string, typedFlags: string, matchCase: boolean): Pattern {
  const [prefix, on = '', off = ''] = /^\(\?([ims]*)(?:-([ims]+))?\)/.exec(typed) ?? [''];
  const source = withWordEdges(
    inEitherForm(typed.slice(prefix.length)).replace(/\[:(\w+):\]/g, (whole, name) =>
      Object.hasOwn(POSIX_CLASSES, name) ? POSIX_CLASSES[name] : whole,
    ),
  ).replace(/\\./gs, (escaped) => (/^\\[ "'#%&,:;=@_`~]/.test(escaped) ? escaped[1] : escaped));
  const has = (flag: string): boolean => (typedFlags + on).includes(flag);
  const isMultiline = has('s') || reachesAcrossLines(source);
  const ignoresCase = has('i') || !(matchCase || off.includes('i'));
  // Within one line, a dot stands for a lone carriage return too.
  const flags = (ignoresCase ? 'i' : '') + (isMultiline ? (has('s') ? 'ms' : 'm') : 's');
  const compiled = (all: string): Pattern => ({
    source,
    flags: new RegExp(source, all).flags,
    isLiteral: false,
    ...(isMultiline && { isMultiline }),
  });
  try {
    return compiled(`${flags}u`);
  } catch {
    // Unicode mode refuses habits that grep allows, such as a bare `{`.
    return compiled(flags);
  }
}
