/** Finds the names that a Rust macro call defines, where that is evident without expanding the macro. */
import type { DefinitionKind } from '../../../core/chunking/outline';
import { type Found, field, isLocal, type Rule } from './rule';

const ITEMS = new Map<string | undefined, DefinitionKind>([
  ['struct', 'type'],
  ['enum', 'type'],
  ['trait', 'type'],
  ['type', 'type'],
  ['fn', 'function'],
  ['const', 'constant'],
  ['static', 'constant'],
]);
const LONGEST_MACRO = 20_000;

/** Infers what a macro in this file defines from its first `ident` parameter: `fn $name` means a function. */
function kindMadeBy(macro: string, text: string): DefinitionKind | undefined {
  const start = text.indexOf(`macro_rules! ${macro} `);
  const [rules] = start < 0 ? [''] : text.slice(start, start + LONGEST_MACRO).split('\n}', 1);
  const name = /\$(\w+):\s*ident/.exec(rules)?.[1];
  return name
    ? ITEMS.get(new RegExp(`\\b(${[...ITEMS.keys()].join('|')})\\s+\\$${name}\\b`).exec(rules)?.[1])
    : undefined;
}

/** Handles `define_id!(pub struct UserId)` and `getter!(width)`. Inside a function, such tokens are generated code. */
export const rustMacroItems: Rule = (node, enclosing, text) => {
  if (isLocal(enclosing)) return undefined;
  const tokens = node.lastNamedChild?.children ?? [];
  const written = tokens.flatMap((name, i): Found[] => {
    const kind = name.type === 'identifier' && tokens[i - 2]?.type !== "'" && ITEMS.get(tokens[i - 1]?.type);
    return kind ? [{ kind, name }] : [];
  });
  const made = written.length === 0 && kindMadeBy(field(node, 'macro')?.text ?? '', text);
  return made ? { kind: made, name: tokens.find(({ type }) => type === 'identifier') ?? null } : written;
};
