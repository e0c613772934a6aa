/** Cuts a query into its pieces. Any text is a query: what is not valid syntax is a word. */

const FILTERS = ['repo', 'rev', 'path', 'lang', 'ext', 'symbol', 'is', 'case', 'like'] as const;
export type FilterName = (typeof FILTERS)[number];

const ALIASES = new Map<string, FilterName>([
  ...FILTERS.map((name) => [name, name] as const),
  ['file', 'path'],
  ['language', 'lang'],
  ['sym', 'symbol'],
]);

interface Placed {
  start: number;
  end: number;
  negated: boolean;
}

export type Token = Placed &
  (
    | { kind: 'word'; value: string; mistake?: string }
    | { kind: 'phrase' | 'regex' | 'or'; value: string }
    | { kind: 'filter'; name: FilterName; value: string }
  );

const QUOTED = String.raw`"((?:\\.|[^"\\])*)"`;
const SLASHED = String.raw`/((?:\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]|[^/\\])+)/`;
const ENDS = String.raw`(?=\)*(?:\s|$))`;
const PIECE = new RegExp(
  String.raw`\(*(-?)(?:${QUOTED}|${SLASHED}${ENDS}|([a-z]+):(?!:)(?:${QUOTED}|(\S*)))|\S+`,
  'giy',
);

const unescaped = (quoted: string): string => quoted.replace(/\\(["\\])/g, '$1');

export function tokenise(query: string): Token[] {
  const tokens: Token[] = [];
  let openBrackets = 0;
  for (let at = 0; at < query.length; ) {
    PIECE.lastIndex = at;
    const match = PIECE.exec(query);
    // Brackets around filters are allowed, as people write them, and group nothing.
    if (!match || (openBrackets > 0 && query[at] === ')' && openBrackets--)) {
      at++;
      continue;
    }
    const [text, minus, phrase, regex, key, quotedValue, bareValue] = match;
    const place = { start: at, end: at + text.length, negated: minus === '-' };
    const name = ALIASES.get(key?.toLowerCase());
    at = place.end;
    if (phrase === undefined && regex === undefined && !name) {
      tokens.push(text === 'OR' ? { ...place, kind: 'or', value: text } : wordToken(text, place));
      continue;
    }
    openBrackets += text.search(/[^(]/);
    if (name) {
      const value =
        quotedValue === undefined
          ? openBrackets > 0
            ? bareValue.replace(/\)+$/, '')
            : bareValue
          : unescaped(quotedValue);
      openBrackets -= Math.min(openBrackets, (bareValue ?? value).length - value.length);
      tokens.push({ ...place, kind: 'filter', name, value });
    } else
      tokens.push(
        phrase === undefined
          ? { ...place, kind: 'regex', value: regex }
          : { ...place, kind: 'phrase', value: unescaped(phrase) },
      );
  }
  return tokens;
}

function wordToken(text: string, place: Placed): Token {
  const negated = /^-[\p{L}_]/u.test(text);
  const value = negated ? text.slice(1) : text;
  const key = /^(\w+):\S/.exec(value)?.[1];
  const unclosed = /^-?"/.test(text) ? 'A quote is not closed, so its words were searched as text.' : undefined;
  const mistake = key ? `“${key}:” is not a filter, so ${value} was searched as text.` : unclosed;
  return { ...place, negated, kind: 'word', value, mistake };
}

/** How to write a filter so that it reads back as this value. */
export function filterText(name: FilterName, value: string): string {
  return `${name}:${/^:|[\s"()]/.test(value) ? `"${value.replace(/["\\]/g, '\\$&')}"` : value}`;
}
