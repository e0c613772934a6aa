/** Makes log lines from the messages in a file. It reads the syntax tree, and shares no code with the search. */
import { Language, Parser } from 'web-tree-sitter';
import { startTreeSitter } from '../../../src/adapters/syntax/grammar-parser';
import { assets } from '../../support/engine';

const REPORTS =
  /(?:Error|Exception|Exception\.Create|Errorf|Warning|[eE]rrors\.New|\b(?:panic|bail|anyhow|warn|warning|error|fatal|raise|expect|e?println|err_message)!?|\.(?:Printf|Fatalf|debug|info))$/;
const CALL = /^(?:call|call_expression|new_expression|object_creation_expression|method_invocation|macro_invocation)$/;
const STRING =
  /^(?:string|template_string|(?:interpreted_|raw_|verbatim_)?string_literal|interpolated_string_expression)$/;
const HOLE = /^(?:template_substitution|interpolation)$/;
const VALUES = [
  '42',
  'checkout/summary',
  'N/A',
  'user_id',
  '/srv/app/data.json',
  '0x7f3a',
  'application/json',
  'OrderLine',
  '3.14',
  'null',
];
const PREFIXES = [
  (message) => message,
  (message) => `Error: ${message}`,
  (message) => `2026-03-14 09:26:53,589 ERROR [worker-3] app.requests: ${message}`,
  (message) => `2026/03/14 09:26:53 ${message}`,
  (message) => `Mar 14 09:26:53 web-2 shop[4127]: ${message}`,
  (message) => JSON.stringify({ level: 'error', time: '2026-03-14T09:26:53Z', msg: message, request_id: 'a81f' }),
  (message) => `time=2026-03-14T09:26:53Z level=error msg=${JSON.stringify(message)} attempt=2`,
  (message) => `\x1b[31m[ERROR]\x1b[0m ${message}`,
];

const bytesOf = async (name) => new Uint8Array(await (await assets.load(name)).arrayBuffer());
await startTreeSitter(assets.load);
const parsers = new Map();

/** A NUL stands for a value. Undefined for an expression that is no string. */
function render(node, source) {
  if (STRING.test(node.type)) {
    let [text, at] = ['', node.startIndex];
    for (const hole of node.namedChildren.filter(({ type }) => HOLE.test(type)))
      [text, at] = [`${text + source.slice(at, hole.startIndex)}\0`, hole.endIndex];
    return (text + source.slice(at, node.endIndex))
      .replace(/^[a-zA-Z$@]*#*("""|'''|["'`])([\s\S]*)\1#*$/, '$2')
      .replace(/\\\n\s*/g, '')
      .replace(/\\(.)/g, (_, letter) => ({ n: '\n', t: ' ', r: '' })[letter] ?? letter);
  }
  const [first, second] = node.namedChildren;
  const operator = node.childForFieldName('operator')?.text;
  if (/^(?:concatenated|chained)_string$/.test(node.type) || operator === '+') {
    const pieces = node.namedChildren.filter(({ type }) => type !== 'comment').map((one) => render(one, source));
    return pieces.some(Boolean) ? pieces.map((piece) => piece ?? '\0').join('') : undefined;
  }
  if (/^(?:argument|parenthesized_expression)$/.test(node.type) || operator === '%') return render(first, source);
  // `"…".format(…)`, `"…".FormatWith(…)` or `fmt.Sprintf("…", …)`.
  if (!/call|invocation/.test(node.type) || !/format\w*!?$|Sprintf$/i.test(first.text)) return undefined;
  const receiver = first.namedChildren[0];
  const argument = (node.childForFieldName('arguments') ?? second)?.namedChildren[0];
  return (receiver && render(receiver, source)) ?? (argument && render(argument, source));
}

/** Gives each message of at least three words, with its placeholders as NULs, and the lines of its call. */
export async function messagesIn(language, source) {
  if (!parsers.has(language))
    parsers.set(language, new Parser().setLanguage(await Language.load(await bytesOf(`grammar/${language}.wasm`))));
  const tree = parsers.get(language).parse(source);
  const found = [];
  for (const stack = [tree.rootNode]; stack.length > 0; ) {
    const node = stack.pop();
    stack.push(...node.namedChildren);
    const list =
      CALL.test(node.type) &&
      (node.childForFieldName('arguments') ?? node.namedChildren.find(({ type }) => type === 'token_tree'));
    if (!list || !REPORTS.test(source.slice(node.startIndex, list.startIndex).trim())) continue;
    const template = list.namedChildren
      .map((argument) => render(argument, source))
      .find(Boolean)
      ?.replace(/%(?:\(\w+\))?[-+#\d.]*[sdrvqwxfTc]|(?<!\{)\{[\w:?!#.]*\}/g, '\0')
      .replace(/\{\{|\}\}|%%/g, (doubled) => doubled[0])
      .replace(/\0+/g, '\0')
      .trim()
      .split('\n')[0];
    if ((template?.match(/[a-z]{2,}/gi)?.length ?? 0) >= 3)
      found.push({ template, startLine: node.startPosition.row + 1, endLine: node.endPosition.row + 1 });
  }
  tree.delete();
  return found;
}

/** The nth line has the nth prefix, and values from a fixed list. */
export function logLine(template, n) {
  let values = n;
  return PREFIXES[n % PREFIXES.length](template.replaceAll('\0', () => VALUES[(values += 3) % VALUES.length]));
}
