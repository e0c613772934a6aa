/** Undoes what terminals and loggers do to a text: colours, and the escapes of JSON and syslog. */

/** A colour code, also as JSON, shells and syslog spell its escape character. */
const COLOUR = /(?:\p{Cc}|\u241b|\\u001[bB]|\\x1[bB]|\\e|\\033|#033)\[[\d;?]{0,40}[A-Za-z]/gu;
const STRUCTURED = /"\s?:\s?"|\b(?:msg|message|error|err)="|^\s*".*\\n/;
const STRING = /"((?:[^"\\]|\\.?)*)(?:"|$)/g;
const ESCAPED_TRACE = /\\n(?:\\t|\s\s|\s?at |#\d)/;
/** Docker Compose names the service on each row, and Valgrind the process. */
const PROCESS_PREFIX = /^(?:[a-z][\w.]{0,60}[-_][\w.-]{0,60}\d +\|(?: |$)|==\d+==)/;
const ESCAPES: Record<string, string> = { n: '\n', t: '\t', r: '' };

const unescaped = (text: string): string =>
  text.replace(/\\(?:u([\da-f]{4})|(.))/gi, (_, code?: string, letter = '') =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : (ESCAPES[letter] ?? letter),
  );

/** Each string of a structured log goes on its own lines. Containers' logs hold JSON within JSON, hence `depth`. */
function unpacked(row: string, depth: number): string[] {
  const text = STRUCTURED.test(row)
    ? row.replace(STRING, (_, inner: string) => `\n${unescaped(inner)}\n`)
    : ESCAPED_TRACE.test(row)
      ? unescaped(row)
      : row;
  if (text === row) return [row];
  const rows = text.split('\n').filter((one) => !/^[\s{}[\],:]*$/.test(one));
  return depth > 1 ? rows.flatMap((one) => unpacked(one, depth - 1)) : rows;
}

export function cleanRows(text: string): string[] {
  return text
    .replace(COLOUR, '')
    .replace(/#01([12])(?!\d)/g, (_, digit) => (digit === '1' ? '\t' : '\n'))
    .replace(/[\u00a0\ufeff]/g, ' ')
    .split(/\r\n?|\n/)
    .flatMap((row) => unpacked(row.replace(PROCESS_PREFIX, ''), 2))
    .map((row) => row.trimEnd());
}
