/** Finds the strings in a file from which a message could have been made. */
import { LANGUAGES, type Language } from '../languages';

/** One row of a message as the code spells it. */
export interface Template {
  /** The fixed texts, with a value between each two. An empty one at either end means that a value stands there. */
  parts: string[];
  /** The offsets of its strings in the file. */
  start: number;
  end: number;
}

interface Literal {
  start: number;
  end: number;
  content: string;
}

const VALUE = '\0';
const LONGEST_GAP = 160;
const SHORTEST_TEXT = /\p{L}{2}/u;

/** An interpolated expression may hold quotes of its own. */
const INTERPOLATION = String.raw`[$#]\{(?:[^{}\n]|\{[^{}\n]{0,80}\}){1,200}\}`;
const quoted = (quote: string, { spansRows = false, inner = INTERPOLATION } = {}): string =>
  String.raw`${quote}(?:${inner}|\\[^]|[^${quote}\\${spansRows ? '' : '\\n'}]){0,4000}${quote}`;
const [SLASHES, HASH, DASHES] = [String.raw`//.*|/\*[^]*?(?:\*/|$)`, String.raw`(?<![$\w])#.*`, '--.*'];
const TRIPLE = `"""[^]*?(?:"""|$)`;
const CHARACTER = String.raw`'(?:\\.[^'\n]{0,8}|[^'\\\n])'`;
const REGEX = String.raw`(?<=[=(,:!&|?~] ?)/(?![*/ ])(?:\\.|[^/\\\n]){1,200}/`;

/** `skipped` matches what may hold a quote without being a string. */
const lexer = (skipped: string[], strings: string[]): RegExp =>
  new RegExp(`${skipped.join('|')}|(${strings.join('|')})`, 'g');

const C_LIKE = lexer([SLASHES, CHARACTER], [TRIPLE, quoted('"')]);
const JAVASCRIPT = lexer([SLASHES, REGEX], [quoted('"'), quoted("'"), quoted('`', { spansRows: true })]);
const SCRIPT = lexer([HASH, REGEX], [TRIPLE, quoted('"', { spansRows: true }), quoted("'")]);
const LEXERS: Partial<Record<Language, RegExp>> = {
  ...Object.fromEntries(
    ['javascript', 'typescript', 'tsx', 'vue', 'svelte', 'astro', 'dart', 'groovy'].map((name) => [name, JAVASCRIPT]),
  ),
  ...Object.fromEntries(['ruby', 'bash', 'perl', 'elixir', 'r', 'julia', 'powershell'].map((name) => [name, SCRIPT])),
  python: lexer([HASH], [TRIPLE, `'''[^]*?(?:'''|$)`, quoted('"'), quoted("'")]),
  go: lexer([SLASHES, CHARACTER], [quoted('"'), '`[^`]*`']),
  rust: lexer(
    [SLASHES, CHARACTER],
    ['(?<=r#)"[^]*?(?:"(?=#)|$)', '(?<=\\br)"[^"]*"', quoted('"', { spansRows: true })],
  ),
  csharp: lexer(
    [SLASHES, CHARACTER],
    [
      TRIPLE,
      '(?<=@\\$?)"(?:[^"]|"")*"',
      `(?<=\\$)${quoted('"', { inner: String.raw`\{[^{}\n]{1,200}\}` })}`,
      quoted('"'),
    ],
  ),
  php: lexer([SLASHES, '#(?!\\[).*'], [quoted('"', { spansRows: true }), quoted("'", { spansRows: true })]),
  lua: lexer([DASHES], [quoted('"'), quoted("'")]),
  sql: lexer([DASHES], [quoted("'")]),
  haskell: lexer([DASHES, CHARACTER], [quoted('"')]),
};

/** The placeholders of printf, of format strings with braces, and of interpolation. */
const PLACEHOLDER = new RegExp(
  [
    String.raw`%(?:\(\w+\)|\d+\$|\[\d+\])?[-+#0']*[\d*]*(?:\.[\d*]+)?(?:hh?|ll?|[zjtL](?=[diuxf]))?[a-zA-Z@]`,
    String.raw`%<\w+>\w?|%\w+%|%\d`,
    String.raw`\$\{(?:[^{}]|\{[^{}]{0,200}\}){1,300}\}|[#%]?\{(?:[^{}\n]|\{[^{}\n]{0,80}\}){0,200}\}`,
    String.raw`\\\((?:[^()\n]|\([^()\n]{0,80}\)){1,200}\)`,
    String.raw`\$[a-zA-Z_]\w*(?:->\w+|\[[^\]\n]{1,40}\])?|\$\d`,
  ].join('|'),
);
const ESCAPE = String.raw`\\\n\s*|\\u\{?[\da-fA-F]{4}\}?|\\x[\da-fA-F]{2}|\\[^(]|%%|%n|\{\{(?![\w. ]+\}\})|&\w{2,4};`;
const PIECE = new RegExp(`(${ESCAPE})|${PLACEHOLDER.source}|(\\}\\})`, 'g');
const SPELT: Record<string, string> = {
  '\\n': '\n',
  '%n': '\n',
  '\\r': '',
  '\\t': ' ',
  '&quot;': '"',
  '&apos;': "'",
  '&lt;': '<',
  '&gt;': '>',
  '&amp;': '&',
};

function decoded(content: string): string {
  return content.replace(PIECE, (piece, escaped?: string, brace?: string) => {
    if (!escaped) return brace ? '}' : VALUE;
    if (piece.startsWith('\\\n')) return '';
    const code = /^\\[ux]\{?(\w+)/.exec(piece)?.[1];
    return code ? String.fromCharCode(Number.parseInt(code, 16)) : (SPELT[piece] ?? piece.slice(-1));
  });
}

function literalsOfCode(text: string, language: Language): Literal[] {
  const literals: Literal[] = [];
  for (const { 1: literal, index: start } of text.matchAll(LEXERS[language] ?? C_LIKE)) {
    if (!literal) continue;
    const quote = /^("""|''')/.test(literal) ? 3 : 1;
    const isDocstring =
      quote === 3 && /(?:^|:(?: *#.*)?\s*\n|@\w*doc) *[rRuU]?$/.test(text.slice(Math.max(0, start - 80), start));
    if (!isDocstring) literals.push({ start, end: start + literal.length, content: literal.slice(quote, -quote) });
  }
  return literals;
}

/** The text of an XML element, a quoted string, or all that follows a key. Java's properties double their apostrophes. */
const RESOURCE =
  /(?<=>)[^<>\n]{1,2000}(?=<\/)|"(?:\\.|[^"\\\n]){1,2000}"(?=[ ,;)\]}]{0,9}$)|(?=[^\s"])(?<=^[ \t]{0,40}[\w.-]{1,200} ?[:=] {0,9}).+/gm;

function literalsOfData(text: string): Literal[] {
  return Array.from(text.matchAll(RESOURCE), ({ 0: value, index: start }) => ({
    start,
    end: start + value.length,
    content: value.replace(/^(["'])(.*)\1$/, '$2').replaceAll("''", "'"),
  }));
}

const OPERATOR = String.raw`(?:\+|\.\.?|<<|<>|\+\+)`;
const PREFIX = '(?:[rRfFbuL$@]{1,2})?';
const ADJACENT = new RegExp(String.raw`^[\s\\]*${OPERATOR}?[\s\\]*${PREFIX}$`);
const VALUE_BETWEEN = new RegExp(String.raw`^\s*(?:${OPERATOR}[^;]*${OPERATOR}|[A-Z][A-Za-z\d_]+)\s*${PREFIX}$`);
const VALUE_AFTER = /^\s*(?:\+|\.\.|\. |\.\$|<<|<>)/;
const VALUE_BEFORE = new RegExp(String.raw`(?:\+|\.|<<|<>)\s*${PREFIX}$`);

const depthChange = (code: string): number => code.split(/[([{]/).length - code.split(/[)\]}]/).length;

/** Finds the literal that continues the one at `from`. Those within brackets in between belong to a value. */
function continuation(
  text: string,
  literals: readonly Literal[],
  from: number,
): { at: number; joint: string } | undefined {
  let [gap, depth] = ['', 0];
  for (let at = from + 1; at < literals.length && literals[at].start - literals[from].end <= LONGEST_GAP; at++) {
    const code = text.slice(literals[at - 1].end, literals[at].start);
    [gap, depth] = [gap + code, depth + depthChange(code)];
    if (depth > 0) continue;
    // Two strings with a blank row between them are separate statements.
    if (depth < 0 || /\n\s*\n/.test(gap)) return undefined;
    return ADJACENT.test(gap) ? { at, joint: '' } : VALUE_BETWEEN.test(gap) ? { at, joint: VALUE } : undefined;
  }
  return undefined;
}

export function templatesIn(text: string, language: Language): Template[] {
  const isCode = LANGUAGES[language].kind === 'code';
  const literals = isCode ? literalsOfCode(text, language) : literalsOfData(text);
  const templates: Template[] = [];
  const joined = new Set<number>();
  for (const [first, { start, content }] of literals.entries()) {
    if (joined.has(first)) continue;
    let [last, whole] = [first, decoded(content)];
    for (let next = isCode && continuation(text, literals, last); next; next = continuation(text, literals, last)) {
      whole += next.joint + decoded(literals[next.at].content);
      joined.add(next.at);
      last = next.at;
    }
    if (!SHORTEST_TEXT.test(whole)) continue;
    const { end } = literals[last];
    if (isCode && VALUE_BEFORE.test(text.slice(Math.max(0, start - 40), start))) whole = VALUE + whole;
    // A string that ends in a space or a colon is followed by a value, if only as a further argument.
    if (/[ :=]$/.test(whole) || (isCode && VALUE_AFTER.test(text.slice(end, end + 40)))) whole += VALUE;
    for (const row of whole.split('\n'))
      if (SHORTEST_TEXT.test(row)) templates.push({ parts: row.replace(/\s+/g, ' ').trim().split(VALUE), start, end });
  }
  return templates;
}
