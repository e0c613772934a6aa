/** Translates the regex syntax of grep and ripgrep into JavaScript's. */

/** Matches an escape or a class. As in POSIX, a leading `]` is a member, unless nothing else would close the class. */
export const ESCAPE_OR_CLASS = /\\[pPx]\{\w+\}|\\.|\[\^?(?:\](?=[^[\]\\]*\]))?(?:\[:\w+:\]|\\.|[^\]\\])*\]/gs;

/** This range matches non-ASCII characters both with and without the flag `u`. */
const NOT_ASCII = String.raw`\xa1-\udbff\udfff\udc00-\uffff`;
const POSIX_CLASSES = new Map(
  Object.entries({
    alpha: 'a-zA-Z',
    digit: '0-9',
    alnum: 'a-zA-Z0-9',
    upper: 'A-Z',
    lower: 'a-z',
    xdigit: '0-9a-fA-F',
    word: '\\w',
    space: '\\s',
    blank: ' \\t',
    punct: '!-\\/:-@\\[-`\\{-~',
    ascii: '\\x00-\\x7f',
    cntrl: '\\x00-\\x1f\\x7f',
    graph: `!-~${NOT_ASCII}`,
    print: ` -~\\xa0${NOT_ASCII}`,
  }),
);
const ESCAPES = new Map(Object.entries({ '\\A': '^', '\\z': '$', '\\Z': '$', '\\h': '[ \\t]' }));
export const LETTER = String.raw`[\p{L}\p{N}\p{M}_]`;

/** Without `unicode`, word boundaries are ASCII-only. Throws a SyntaxError for syntax that it cannot translate. */
export function asJavaScript(typed: string, unicode: boolean): string {
  const source = typed.replace(ESCAPE_OR_CLASS, (piece, at: number) => {
    if (piece.startsWith('[')) return classOf(piece);
    const edge = edgeOf(piece, typed.slice(0, at), typed.slice(at + piece.length));
    if (edge) return !unicode ? '\\b' : edge === 'start' ? `(?<!${LETTER})` : `(?!${LETTER})`;
    return ESCAPES.get(piece) ?? escapeOf(piece);
  });
  // Without the flag `u`, JavaScript would take these for plain letters.
  const unknown = unicode
    ? undefined
    : source.match(/\\u\{|\\./gs)?.find((one) => /^\\(u\{|[^\W\dbcdfknrstuvwxBDSW])/.test(one));
  if (unknown)
    throw new SyntaxError(`${unknown} is an unknown escape, or the regex has a bracket that needs a backslash`);
  return source;
}

/** `\<` and `\>` are grep's word boundaries, but beside punctuation (`\<\/a`, `=\>`) they are escaped brackets. */
function edgeOf(piece: string, before: string, after: string): 'start' | 'end' | undefined {
  if (piece === '\\<') return /^([\p{L}\p{N}_[(.]|\\[wdp])/u.test(after) ? 'start' : undefined;
  if (piece === '\\>') return /(?<!\\(?=[^wd]))[\p{L}\p{N}_\])}.*+?]$/u.test(before) ? 'end' : undefined;
  if (piece !== '\\b') return undefined;
  // JavaScript's `\b` finds no word boundary beside a non-ASCII letter.
  if (/^(\(\?:|\[)?(?!\w)\p{L}/u.test(after)) return 'start';
  return /(?!\w)[\p{L}\p{M}](\)|\][*+]?)?$/u.test(before) ? 'end' : undefined;
}

function classOf(typed: string): string {
  return typed
    .replace(/^(\[\^?)\](?=.)/s, '$1\\]')
    .replace(/\[:(\w+):\]|\\[pPx]\{\w+\}|\\./gs, (piece, name?: string) => {
      const members = name ? POSIX_CLASSES.get(name) : escapeOf(piece);
      if (members === undefined) throw new SyntaxError(`${piece} is not a known character class`);
      return members;
    });
}

function escapeOf(typed: string): string {
  if (typed.startsWith('\\x{')) return `\\u${typed.slice(2)}`;
  if (/^\\[ "'#%&,:;=@_`~]/.test(typed)) return typed[1];
  if (!/^\\[pP]\{/.test(typed)) return typed;
  try {
    return new RegExp(typed, 'u').source;
  } catch {
    return typed.replace('{', '{Script=');
  }
}
