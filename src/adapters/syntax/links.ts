/** Finds a file's references and imports. Calls and types come from the tree; other uses from the text between strings and comments. */

import type { Node } from 'web-tree-sitter';
import { Lines } from '../../core/chunking/lines';
import type { Definition, Outline } from '../../core/chunking/outline';
import { groupBy } from '../../core/collections';
import { type Import, type Links, packReferences, qualifierBefore, type Reference } from '../../core/graph/links';
import type { Grammar } from './grammars';
import { declaredNames, IMPORT_READERS, importByCall } from './imports';
import type { TypedNode } from './outline';

const words = (text: string): string[] => text.trim().split(/\s+/);

/** The fields that can hold what is called. Without one, it is the first child. */
const CALLEE_FIELDS = ['function', 'constructor', 'method', 'macro', 'name', 'type'];
const CALLS = new Set(
  words(`
  call_expression new_expression call macro_invocation method_invocation object_creation_expression invocation_expression
  function_call_expression member_call_expression nullsafe_member_call_expression scoped_call_expression`),
);
const HERITAGE = new Set(
  words(`
  class_heritage extends_type_clause superclass super_interfaces extends_interfaces base_class_clause base_list extends_clause
  base_clause class_interface_clause delegation_specifier inheritance_specifier`),
);
/** Where the supertypes are a field of the definition. */
const HERITAGE_FIELDS: Partial<Record<Grammar, [node: string, field: string]>> = {
  python: ['class_definition', 'superclasses'],
  rust: ['impl_item', 'trait'],
};
/** Where a string can hold code, only its plain parts are listed. */
const NOT_CODE = new Set(
  words(`
  string_fragment string_content regex_pattern regex jsx_text interpreted_string_literal raw_string_literal string_literal_content
  verbatim_string_literal line_str_text multi_line_str_text heredoc_content nowdoc_string multiline_string_fragment system_lib_string
  package_declaration package_header package_clause`),
);
const NAME = /[\p{L}_$][\p{L}\p{N}_$]*/gu;
const NAME_AT_END = /([\p{L}_$][\p{L}\p{N}_$]*[?!]?)(?:(?:::)?<.*>|\[.*\])?$/u;
const IMPORTING_CALLS = new Set(['require', 'require_relative', 'import']);

export function linkNodeTypes(grammar: Grammar): string[] {
  if (!IMPORT_READERS[grammar] && grammar !== 'ruby') return [];
  const own = [
    ...Object.keys(IMPORT_READERS[grammar] ?? {}),
    ...(HERITAGE_FIELDS[grammar]?.slice(0, 1) ?? []),
    ...(grammar === 'scala' ? ['string'] : []),
  ];
  return [...CALLS, ...HERITAGE, ...NOT_CODE, 'type_identifier', ...own];
}

export function findLinks(
  grammar: Grammar,
  root: Node,
  nodes: readonly TypedNode[],
  text: string,
  { definitions, comments }: Pick<Outline, 'definitions' | 'comments'>,
): Links {
  const imports: Import[] = [];
  const masked = new Uint8Array(text.length).fill(1).fill(0, root.startIndex, root.endIndex);
  const found = new Map<number, Pick<Reference, 'name' | 'kind'>>();
  const note = (start: number, name: string, kind: Reference['kind']): unknown =>
    found.has(start) || found.set(start, { name, kind });
  const [ownerType, supertypesField] = HERITAGE_FIELDS[grammar] ?? [];

  for (const { start, end } of comments) masked.fill(1, start, end);
  for (const { node, type } of nodes) {
    const { startIndex } = node;
    const readImport = IMPORT_READERS[grammar]?.[type];
    if (CALLS.has(type)) {
      const callee = calleeOf(node);
      const from = Math.max(callee?.startIndex ?? 0, (callee?.endIndex ?? 0) - 120);
      const match = callee && NAME_AT_END.exec(text.slice(from, callee.endIndex));
      if (!match) continue;
      const [start, name] = [from + match.index, match[1]];
      const imported =
        IMPORTING_CALLS.has(name) &&
        importByCall(
          grammar,
          name,
          text.slice(Math.max(0, start - 300), start),
          text.slice(start + name.length, start + 300),
        );
      if (!imported) note(start, name, 'call');
      else {
        imports.push(imported);
        // The names that it binds are no uses of them.
        if (imported.names.length > 0 && grammar !== 'ruby') masked.fill(1, node.parent?.startIndex, start);
      }
    } else if (type === 'type_identifier') note(startIndex, text.slice(startIndex, node.endIndex), 'type');
    else if (HERITAGE.has(type) || type === ownerType) {
      const clause = type === ownerType ? node.childForFieldName(supertypesField as string) : node;
      for (const { 0: name, index } of clause ? supertypes(text.slice(clause.startIndex, clause.endIndex)) : [])
        note((clause as Node).startIndex + index, name, 'inherits');
    } else if (readImport) {
      const isDeclaration = type === 'export_statement' && !node.childForFieldName('source');
      const read = isDeclaration || !node.isNamed ? [] : readImport(text.slice(startIndex, node.endIndex));
      imports.push(...read.filter(({ source }) => source !== ''));
      if (read.length > 0) masked.fill(1, startIndex, node.endIndex);
    } else if (NOT_CODE.has(type) || type === 'string') masked.fill(1, startIndex, node.endIndex);
  }

  const known = new Set([
    ...imports.flatMap(({ names }) => names.map(([, local]) => local)),
    ...definitions.flatMap(({ name, container }) => (container ? [] : name)),
  ]);
  for (const { 0: name, index } of text.matchAll(NAME)) {
    if (!masked[index] && isUse(name, known, text, index)) note(index, name, 'use');
  }
  return { imports, ...declaredNames(grammar, text), references: packReferences(placed(found, text, definitions)) };
}

function calleeOf(call: Node): Node | null {
  for (const field of CALLEE_FIELDS) {
    const callee = call.childForFieldName(field);
    if (callee) return callee;
  }
  return call.firstNamedChild;
}

/** Capitalised names outside type arguments, and not those that only qualify another. */
function supertypes(clause: string): RegExpExecArray[] {
  const outer = clause.replace(/<.*?>+|\[.*?\]+|(?<=\w)\(.*\)/gs, (inner) => ' '.repeat(inner.length));
  return [...outer.matchAll(/\b\p{Lu}\w*\b(?![.\\]|::)/gu)];
}

/** Without scopes, only a name that is unlikely to be a local variable counts: a capitalised one, or a known one of several words. */
function isUse(name: string, known: ReadonlySet<string>, text: string, start: number): boolean {
  const isCapitalised = name[0] >= 'A' && name[0] <= 'Z' && name.length > 1;
  if (!isCapitalised && !(known.has(name) && /.[A-Z_]/.test(name))) return false;
  // A key, a parameter or the target of an assignment.
  return (
    !/^(\??:(?!:)|\s=\s)/.test(text.slice(start + name.length, start + name.length + 3)) ||
    /(:|->) $/.test(text.slice(start - 3, start))
  );
}

/** A definition's own name is no reference to it. */
function placed(
  found: ReadonlyMap<number, Pick<Reference, 'name' | 'kind'>>,
  text: string,
  definitions: readonly Definition[],
): Reference[] {
  const lines = new Lines(text);
  const definedOn = groupBy(definitions, ({ line }) => line);
  const references: Reference[] = [];
  let row = 0;
  for (const start of Uint32Array.from(found.keys()).sort()) {
    const { name, kind } = found.get(start) as Pick<Reference, 'name' | 'kind'>;
    while (lines.end(row) < start) row++;
    const column = start - lines.start(row);
    const isFirstOnLine =
      definedOn.get(row + 1)?.some((definition) => definition.name === name) &&
      firstWholeWord(lines.row(row), name) === column;
    if (!isFirstOnLine) references.push({ name, kind, line: row + 1, column, qualifier: qualifierBefore(text, start) });
  }
  return references;
}

function firstWholeWord(line: string, word: string): number {
  const isInWord = (at: number): boolean => /[\w$]/.test(line[at] ?? '');
  let at = line.indexOf(word);
  while (at >= 0 && (isInWord(at - 1) || isInWord(at + word.length))) at = line.indexOf(word, at + 1);
  return at;
}
