/** Phrases and regexes, matched line by line as `git grep` does. */

export interface Pattern {
  source: string;
  flags: string;
  /** A phrase takes time in proportion to the text; only a regex can run away. */
  isLiteral: boolean;
  /** As it was typed, for a phrase. */
  phrase?: string;
}

/** For each matching line: its number, where it starts, and where its first match starts. */
export type LineMatches = number[];
export const MATCH_FIELDS = 3;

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

function escapeRegex(text: string): string {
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

/** Throws a SyntaxError for an invalid one. */
export function regexPattern(typed: string, matchCase: boolean): Pattern {
  const source = inEitherForm(typed)
    .replace(/\[:(\w+):\]/g, (whole, name) => (Object.hasOwn(POSIX_CLASSES, name) ? POSIX_CLASSES[name] : whole))
    .replace(/\\./gs, (escaped) => (/^\\[ "'#%&,:;=@_`~]/.test(escaped) ? escaped[1] : escaped));
  const flags = matchCase ? 's' : 'is';
  try {
    return { source, flags: new RegExp(source, `${flags}u`).flags, isLiteral: false };
  } catch {
    // Unicode mode refuses habits that grep allows, such as a bare `{`.
    return { source, flags: new RegExp(source, flags).flags, isLiteral: false };
  }
}

/** By text, then by pattern. */
export function matchLines(texts: readonly string[], patterns: readonly Pattern[]): LineMatches[][] {
  const regexes = patterns.map(({ source, flags }) => new RegExp(source, flags));
  return texts.map((text) =>
    regexes.map((regex, i) => {
      const found: LineMatches = [];
      if (patterns[i].isLiteral && !regex.test(text)) return found;
      for (let start = 0, line = 1; start < text.length; line++) {
        const lineBreak = text.indexOf('\n', start);
        const end = lineBreak < 0 ? text.length : lineBreak;
        const column = text.slice(start, end).search(regex);
        if (column >= 0) found.push(line, start, start + column);
        start = end + 1;
      }
      return found;
    }),
  );
}
