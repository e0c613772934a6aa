/** Reads the code in Rust's macros, which the grammar gives only as tokens. */
import { type Expression, NOTHING, UNKNOWN } from '../../../../core/graph/scopes';
import { string } from '../expressions';
import type { SyntaxNode } from '../tree';
import { libraryType, type Rule, ref, type Walk } from '../walk';

/** These macros quote their arguments, so the names in them may not refer to this scope. */
const QUOTING = /^(quote|quote_spanned|parse_quote|parse_quote_spanned|stringify)$/;

/** Resolves the keywords that can start a path: `Self`, `self`, `super` and `crate`. */
export const pathStart: Rule = (node, walk) => {
  const { self, modules = [] } = walk.context;
  const moduleAt = (depth: number): Expression =>
    depth > 0 ? ref(modules[depth - 1]) : walk.module(depth === 0 ? 'self' : 'super');
  if (node.type === 'crate' || node.text === '$crate') return walk.module('crate');
  if (node.type === 'super') return moduleAt(modules.length - 1);
  const isPath = node.source.startsWith('::', node.end) || !self;
  if (node.type === 'self') return isPath ? moduleAt(modules.length) : self;
  return node.text === 'Self' ? (self ?? UNKNOWN) : undefined;
};

/** `"{LIMIT}"` uses `LIMIT`. */
function readFormat(node: SyntaxNode, walk: Walk): void {
  string('str')(node, walk);
  for (const { 1: name, index } of node.text.matchAll(/(?<!\{)\{([a-z_]\w*)[:}]/gi))
    walk.use(node.part(node.start + index + 1, name.length));
}

/** Reads a token tree and returns its first expression. `struct` is set if the tree is a struct literal's body. */
export function readTokens(tree: SyntaxNode, outer: Walk, struct?: Expression): Expression {
  const walk = outer.enter();
  const { children: tokens, source } = tree;
  const starts: Expression[] = [];
  let current: Expression = UNKNOWN;
  let isInParameters = false;
  tokens.forEach((token, i) => {
    const gap = source.slice(tokens[i - 1]?.end ?? tree.start + 1, token.start).trim();
    const after = source.slice(token.end, tokens[i + 1]?.start ?? tree.end).trim();
    const isMember = /(::|(?<!\.)\.)$/.test(gap);
    if (!isMember && (gap !== '' || i === 0) && gap !== '!') starts.push(UNKNOWN);
    if (/(^|[^|])\|$/.test(gap) && (i === 0 || /[,=(]|move/.test(gap))) isInParameters = true;
    else if (gap.includes('|')) isInParameters = false;

    if (token.type.startsWith('token_')) {
      const bracket = gap === '' && i > 0 ? source[token.start] : '';
      const first = readTokens(token.markRead(), walk, bracket === '{' ? current : undefined);
      if (bracket === '(' && current.op === 'use') Object.assign(current, { kind: 'call', args: [] });
      if (bracket === '(') current = { op: 'call', of: current, args: [first] };
      else if (bracket !== '{') current = bracket === '[' ? { op: 'element', of: current } : UNKNOWN;
    } else if (token.type.endsWith('string_literal')) {
      readFormat(token.markRead(), walk);
      current = libraryType('str');
    } else if (token.type !== 'identifier') {
      const isPosition = isMember && token.type === 'integer_literal';
      current = isPosition
        ? { op: 'nth', of: current, n: Number(token.text) }
        : (pathStart(token.markRead(), walk) ?? UNKNOWN);
    } else if (isMember) {
      const of: Expression = /^\??\.await\??\.$|^\?\.$/.test(gap)
        ? { op: gap.includes('?') ? 'element' : 'awaited', of: current }
        : current;
      current = walk.use(
        token,
        /[^:]::$/.test(gap) || i === 0 ? UNKNOWN : of,
        after.startsWith('!') ? { kind: 'call' } : undefined,
      );
    } else if (
      walk.isDefinition(token) ||
      (/^[a-z_]/.test(token.text) && (isInParameters || /\b(let|for|fn)$|'$/.test(gap)))
    ) {
      const type = /^:\s*&?$/.test(after)
        ? tokens.slice(i + 1, i + 3).find(({ type }) => type === 'identifier')
        : undefined;
      const value = type && /^\p{Lu}/u.test(type.text) ? walk.unlistedUse(type.text, type.start) : UNKNOWN;
      if (!walk.isDefinition(token)) walk.declare(token, { value });
      current = UNKNOWN;
    } else if (struct && /^:(?!:)/.test(after)) {
      current = walk.use(token, struct, { isKey: true });
    } else {
      const kind = /^!(?!=)/.test(after) ? 'call' : 'use';
      current = pathStart(token.markRead(), walk) ?? walk.use(token, undefined, { kind });
      // An unknown lower-case name may be a variable that the macro declares.
      if (after.startsWith('.') && /^[a-z_]/.test(token.text) && !walk.lookUp(token.text)) current = UNKNOWN;
    }
    starts[Math.max(0, starts.length - 1)] = current;
  });
  walk.skip(tree);
  return starts[0] ?? NOTHING;
}

export const macroCall: Rule = (node, walk) => {
  const macro = walk.value(node.one('macro'));
  if (macro.op === 'use') Object.assign(macro, { kind: 'call' });
  const name = macro.op === 'use' ? macro.name : '';
  const tokens = node.children[node.children.length - 1];
  for (const token of tokens.children) {
    const kind = walk.reading.definitions.get(token.start)?.kind;
    if (kind) walk.declare(token, { role: kind === 'type' ? 'type' : kind === 'constant' ? 'value' : 'function' });
  }
  // Outside a function, a macro can give its arguments any meaning, so their uses are only guesses.
  const first = readTokens(tokens, QUOTING.test(name) || !walk.context.results ? walk.with({ isGuess: true }) : walk);
  if (name === 'vec') return libraryType('Array', first);
  if (/^(panic|todo|unreachable|unimplemented)$/.test(name)) return NOTHING;
  return name === 'format' ? libraryType('String') : name === 'ready' ? { op: 'element', of: first } : UNKNOWN;
};

export const macroDefinition: Rule = (node, walk) => {
  walk.declare(node.one('name') ?? node, { role: 'function' });
  for (const body of node.all('.macro_rule/right')) readTokens(body, walk.with({ isGuess: true }));
  return walk.skip(node);
};
