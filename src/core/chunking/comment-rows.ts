import type { Language } from '../languages';

const SLASHES = /^\s*(\/\/|\/\*|\*(\s|\/|$))/;
const HASH = /^\s*#/;
const COMMENT_PATTERNS: Partial<Record<Language, RegExp>> = {
  python: HASH,
  ruby: HASH,
  bash: HASH,
  elixir: HASH,
  perl: HASH,
  r: HASH,
  lua: /^\s*--/,
  haskell: /^\s*--/,
  sql: /^\s*--/,
};
const TRIPLE_QUOTES = /"""|'''/g;

/** Marks the rows that are only a comment or docstring. It uses regexes, since an excerpt can start anywhere. */
export function commentRows(rows: readonly string[], language: Language): boolean[] {
  const mark = COMMENT_PATTERNS[language] ?? SLASHES;
  if (language !== 'python' && language !== 'elixir') return rows.map((row) => mark.test(row));
  const quotes = rows.map((row) => row.match(TRIPLE_QUOTES)?.length ?? 0);
  // If the first triple quote ends its row and follows no `def …:` line, it closes a string that began above.
  const first = quotes.indexOf(1);
  let isInside = first > 0 && /^[^=(@]*("""|''')\s*$/.test(rows[first]) && !/:\s*(#.*)?$/.test(rows[first - 1]);
  return rows.map((row, i) => {
    const wasInside = isInside;
    if (quotes[i] % 2 === 1) isInside = !isInside;
    return wasInside || mark.test(row) || (quotes[i] > 0 && /^\s*(@\w*doc\s+|[rR])?("""|''')/.test(row));
  });
}
