/** Cuts a query into its pieces. Any text is a query: what is not valid syntax is a word. */

const FILTERS = ['repo', 'rev', 'path', 'lang', 'ext', 'symbol', 'is', 'case', 'like', 'changed'] as const;
/** Code is full of `type:string` and `before:absolute`, so these are filters only with `type:commit` or `type:diff`. */
const HISTORY_FILTERS = ['type', 'author', 'after', 'before'] as const;
export type FilterName = (typeof FILTERS)[number] | (typeof HISTORY_FILTERS)[number];

type Names = ReadonlyMap<string, FilterName>;

const CODE_NAMES: Names = new Map<string, FilterName>([
  ...FILTERS.map((name) => [name, name] as const),
  ['file', 'path'],
  ['language', 'lang'],
  ['sym', 'symbol'],
]);
const ALL_NAMES: Names = new Map([...CODE_NAMES, ...HISTORY_FILTERS.map((name) => [name, name] as const)]);

export const isHistoryFilter = (name: string): boolean => ALL_NAMES.has(name) && !CODE_NAMES.has(name);

export function historyTypeIn(tokens: readonly Token[]): 'commit' | 'diff' | undefined {
  const types = tokens.map(
    (token) => token.kind === 'filter' && token.name === 'type' && !token.negated && token.value.toLowerCase(),
  );
  return types.findLast((type) => type === 'commit' || type === 'diff');
}

interface Extent {
  start: number;
  end: number;
  negated: boolean;
}

export type Token = Extent &
  (
    | { kind: 'word'; value: string; mistake?: string }
    | { kind: 'phrase' | 'or' | 'and' | 'not' | 'open' | 'close'; value: string }
    | { kind: 'regex'; value: string; flags: string }
    | { kind: 'filter'; name: FilterName; value: string }
  );

const QUOTED = String.raw`"((?:\\.|[^"\\])*)"`;
const SLASHED = String.raw`/((?:\\.|\[(?:\[:\w+:\]|\\.|[^\]\\])*\]|[^/\\])+)/([gimsuxy]{0,4})`;
const ENDS = String.raw`(?=\)*(?:\s|$))`;
const CONDITION = new RegExp(String.raw`(-?)(?:${QUOTED}|${SLASHED}${ENDS}|([a-z]+):(?!:)(?:${QUOTED}|(\S*)))`, 'iy');
const OPENINGS = /(?:-?\()*/y;
const UNSPACED = /\S*/y;
/** These characters are rare in paths, so they tell a regex from a path that starts with a slash. */
const REGEX_SYNTAX = /[\\^$*+?|[({]/;

const unescaped = (quoted: string): string => quoted.replace(/\\(["\\])/g, '$1');
const isCondition = ({ kind }: Token): boolean => kind === 'phrase' || kind === 'regex' || kind === 'filter';

function matchAt(pattern: RegExp, query: string, at: number): RegExpExecArray | null {
  pattern.lastIndex = at;
  return pattern.exec(query);
}

/** Code is full of brackets, so `(` groups only if a condition follows it, or it is closed and the query has one. */
export function tokenise(query: string): Token[] {
  const names = /type:/i.test(query) && historyTypeIn(scan(query, ALL_NAMES, () => true)) ? ALL_NAMES : CODE_NAMES;
  const tentative = scan(query, names, () => true);
  const hasConditions = tentative.some((token) => isCondition(token) || token.negated);
  const [grouping, open]: [Set<number>, number[]] = [new Set(), []];
  tentative.forEach(({ kind, start }, i) => {
    if (kind === 'close' && hasConditions) grouping.add(open.pop() as number);
    if (kind !== 'open') return;
    open.push(start);
    const first = tentative.slice(i).find((token) => token.kind !== 'open');
    if (first && isCondition(first)) grouping.add(start);
  });
  return withOperators(scan(query, names, (at) => grouping.has(at)));
}

function scan(query: string, names: Names, mayGroup: (at: number) => boolean): Token[] {
  const tokens: Token[] = [];
  let depth = 0;
  for (let at = 0; at < query.length; ) {
    if (/\s/.test(query[at])) {
      at++;
      continue;
    }
    const token =
      bracketAt(query, names, at, depth, mayGroup) ?? conditionAt(query, names, at, depth) ?? wordAt(query, at, depth);
    depth += Number(token.kind === 'open') - Number(token.kind === 'close');
    tokens.push(token);
    at = token.end;
  }
  return tokens;
}

function bracketAt(
  query: string,
  names: Names,
  start: number,
  depth: number,
  mayGroup: (at: number) => boolean,
): Token | undefined {
  if (query[start] === ')' && depth > 0) return { kind: 'close', value: ')', start, end: start + 1, negated: false };
  const openings = matchAt(OPENINGS, query, start)?.[0];
  if (!openings || !mayGroup(start)) return undefined;
  // A word such as `(auth)/page` keeps the brackets that it closes itself.
  if (
    !conditionAt(query, names, start + openings.length, 0) &&
    balanceOf(matchAt(UNSPACED, query, start)?.[0] ?? '') <= 0
  )
    return undefined;
  const negated = query[start] === '-';
  return { kind: 'open', value: '(', start, end: start + 1 + Number(negated), negated };
}

function balanceOf(text: string): number {
  return text.split('(').length - text.split(')').length;
}

/** Strips the trailing brackets that close open groups. */
function unbracketed(text: string, depth: number): string {
  const closings = Math.min(depth, -balanceOf(text), text.length - text.search(/\)*$/));
  return closings > 0 ? text.slice(0, -closings) : text;
}

function conditionAt(query: string, names: Names, start: number, depth: number): Token | undefined {
  const match = matchAt(CONDITION, query, start);
  if (!match) return undefined;
  const [text, minus, phrase, regex, flags, key, quotedValue, bareValue] = match;
  const extent = { start, end: start + text.length, negated: minus === '-' };
  if (phrase !== undefined) return { ...extent, kind: 'phrase', value: unescaped(phrase) };
  if (regex !== undefined) {
    // `/src/ui` and `/assets/img` are paths.
    const isRegex = /^(.?|gi|ig|gm|gim|im|mi|is|si|ms|iu)$/.test(flags) || REGEX_SYNTAX.test(regex);
    return isRegex ? { ...extent, kind: 'regex', value: regex, flags: flags.toLowerCase() } : undefined;
  }
  const name = names.get(key.toLowerCase());
  if (!name) return undefined;
  if (quotedValue !== undefined) return { ...extent, kind: 'filter', name, value: unescaped(quotedValue) };
  const value = unbracketed(bareValue, depth);
  return { ...extent, end: extent.end - (bareValue.length - value.length), kind: 'filter', name, value };
}

function wordAt(query: string, start: number, depth: number): Token {
  const text = unbracketed(matchAt(UNSPACED, query, start)?.[0] ?? '', depth);
  const negated = /^-[\p{L}_]/u.test(text);
  const value = negated ? text.slice(1) : text;
  const extent = { start, end: start + text.length, negated };
  return text === 'OR'
    ? { ...extent, kind: 'or', value }
    : { ...extent, kind: 'word', value, mistake: mistakeIn(value) };
}

function mistakeIn(word: string): string | undefined {
  const key = /^(\w+):[^\s:]/.exec(word)?.[1];
  if (key && isHistoryFilter(key))
    return `${word} was searched as text. To search commits, write type:commit or type:diff.`;
  if (key) return `“${key}:” is not a filter, so ${word} was searched as text.`;
  if (/^-?"/.test(word)) return 'A quote is not closed, so its words were searched as text.';
  if (!/^-?\/[^/*]/.test(word) || !/[\\^$*+|]/.test(word)) return undefined;
  return `${word} was searched as text. A regex ends with a slash, and has \\/ for a slash within it.`;
}

/** `NOT` and `AND` are operators only beside a condition or a group, so `NOT NULL` stays two words. */
function withOperators(tokens: Token[]): Token[] {
  const isOperand = (token: Token | undefined, bracket: 'open' | 'close'): boolean =>
    token !== undefined && (isCondition(token) || token.kind === bracket);
  for (let i = tokens.length - 1; i >= 0; i--) {
    const token = tokens[i];
    if (token.kind !== 'word' || token.negated) continue;
    const { value } = token;
    const [follows, leads] = [
      isOperand(tokens[i - 1], 'close'),
      isOperand(tokens[i + 1], 'open') || tokens[i + 1]?.kind === 'not',
    ];
    if (value === 'NOT' && leads) tokens[i] = { ...token, kind: 'not' };
    else if (value === 'AND' && (leads || follows)) tokens[i] = { ...token, kind: 'and' };
    else if (value === 'NOT' && follows && tokens[i + 1])
      token.mistake = `NOT was searched as a word. To drop files with the next word, write -${tokens[i + 1].value}.`;
    else if (value === 'or' && follows && leads)
      token.mistake = '“or” was searched as a word. For either side, write OR.';
    else if (/^\)+$/.test(value) && follows && tokens[i - 1].end === token.start)
      tokens[i] = { ...token, value: '', mistake: 'A bracket that closes nothing was left out.' };
  }
  return tokens;
}

/** Quotes the text so that it parses back as the same phrase. */
export const phraseText = (text: string): string => `"${text.replace(/["\\]/g, '\\$&')}"`;

/** Writes a filter, quoting the value if it would not otherwise parse back unchanged. */
export function filterText(name: FilterName, value: string): string {
  return `${name}:${/^:|[\s"()]/.test(value) ? phraseText(value) : value}`;
}
