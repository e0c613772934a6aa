const MOST_ROWS = 14;
const LONGEST_ROW = 200;
const STRINGS = /"[^"]*"|'[^']*'/g;
/** Matches a row that opens the body, or a callback argument as in `test('x', () => {`. */
const OPENS_BODY = /(\)|=>|\bdo)[^()]*\{\s*$|\bdo(\s*\|.*\|)?\s*$/;

/** Takes rows from a definition's first until its parameter list closes. Returns undefined if `rows` end first. */
export function signatureIn(rows: readonly string[]): string | undefined {
  let depth = 0;
  for (const [i, row] of rows.entries()) {
    const code = row.replace(STRINGS, '');
    depth += code.split('(').length - code.split(')').length;
    if (depth <= 0 || OPENS_BODY.test(code.slice(-LONGEST_ROW)) || i + 1 === MOST_ROWS)
      return rows
        .slice(0, i + 1)
        .map((own) => own.slice(0, LONGEST_ROW))
        .join('\n');
  }
  return undefined;
}

/** Returns the signature on one line, without comments or the start of the body. */
export function plainSignature(rows: readonly string[], { line, endLine }: { line: number; endLine: number }): string {
  const own = rows
    .slice(line - 1, Math.min(endLine, line - 1 + 4 * MOST_ROWS))
    .map((row) => row.replace(/\s(#|\/\/)\s.*/, ''));
  const text = own.join('\n');
  let depth = 0;
  for (const { 0: mark, index } of text.matchAll(
    /"[^"\n]*"|'[^'\n]*'|[()[\]{;\n]|=>|:(?= *(?:return|pass|raise)\b)/g,
  )) {
    if (mark === '(' || mark === '[') depth++;
    else if (mark === ')' || mark === ']') depth--;
    else if (depth <= 0 && !/^["']/.test(mark)) return onOneLine(text.slice(0, index));
  }
  return onOneLine(text);
}

const onOneLine = (text: string): string =>
  text
    .replace(/(?<=\()\s+|,?\s+(?=\))/g, '')
    .replace(/\s+/g, ' ')
    .trim();
