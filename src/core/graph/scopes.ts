/**
 * One model of scopes and types for every language. A file's scopes come from its text alone; what a name stands for
 * is worked out later, when the other files are known. A type and its instances are not told apart, since they have
 * the same members.
 */
import type { Definition } from '../chunking/outline';
import type { Language } from '../languages';
import type { RepoPath } from '../paths';

export type UseKind = 'call' | 'type' | 'inherits' | 'implements' | 'import' | 'use';

/** A name as it is written somewhere. */
export interface Use {
  op: 'use';
  name: string;
  /** Its offset in the text. */
  at: number;
  kind: UseKind;
  scope: Scope;
  /** What stands before the dot. */
  of?: Expression;
  /** If it is called. */
  args?: Expression[];
  /** The key of a literal, which names a member only where a type with that member is expected. */
  isKey?: boolean;
  /** It stands in text that is not parsed, such as a template or a macro's body. */
  isGuess?: boolean;
  /** It is a module's or a type's name, in a path. */
  isQualifier?: boolean;
  /** The type that inherits from it. */
  heir?: Binding;
}

export type Expression =
  | Use
  | { op: 'binding'; binding: Binding }
  | { op: 'module'; source: string; file: FileScopes }
  | { op: 'call'; of: Expression; args: Expression[] }
  | { op: 'generic'; of: Expression; args: Expression[] }
  /** A type from outside the repo. */
  | { op: 'library'; name: string; args: Expression[] }
  /** 'element' is what indexing gives, 'item' what a loop gives, and 'bases' what `super` is. */
  | { op: 'element' | 'item' | 'bases' | 'awaited'; of: Expression }
  | { op: 'nth'; of: Expression; n: number }
  | { op: 'parameter'; of: Expression; n: number }
  | { op: 'either'; options: Expression[] }
  | { op: 'unknown' };

export interface Signature {
  parameters: Expression[];
  /** How many arguments it takes. */
  least: number;
  most: number;
  returns: Expression;
}

/** What a name is declared as. A literal, a lambda and an `impl` block are bindings that no scope lists. */
export interface Binding {
  name: string;
  at: number;
  /** An alias is another name for its `value`, as an import is. */
  role: 'value' | 'function' | 'type' | 'type-parameter' | 'alias';
  file: FileScopes;
  /** Absent for a local. */
  definition?: Definition;
  owner?: Binding;
  /** Its declared type, or else what is assigned to it. */
  value?: Expression;
  isTyped?: boolean;
  /** The offset from which it is in scope. */
  from?: number;
  members?: Scope;
  /** Supertypes, bounds, or what a type's name stands for. */
  bases?: Expression[];
  typeParameters?: Binding[];
  signature?: Signature;
  /** Reading it calls it. */
  isGetter?: boolean;
  /** A function that is called as if it were a member of its first argument. */
  isExtension?: boolean;
  /** Any type with its methods implements it, as with the interfaces of Go and TypeScript. */
  isStructural?: boolean;
  /** Other files cannot see it. */
  isPrivate?: boolean;
  /** It adds its members and bases to this type, which is declared elsewhere. */
  extended?: Use;
}

export interface Scope {
  file: FileScopes;
  parent?: Scope;
  names?: Map<string, Binding[]>;
  /** Modules and types whose members are all imported. */
  wildcards?: Expression[];
  /** Its members are in scope, where `save()` can mean `this.save()`. */
  self?: Expression;
}

export interface CodeSymbol extends Binding {
  definition: Definition;
}

export interface FileScopes {
  path: RepoPath;
  language: Language;
  /** What other files see. */
  exports: Scope;
  /** JavaScript that exports nothing, so its names may be globals. */
  isScript?: boolean;
  /** The parser has had to guess at some of it. */
  hasErrors: boolean;
  /** CommonJS: what the module itself is. */
  wholeExport?: Expression;
  /** In order of place, as are `uses` and `prose`. */
  symbols: CodeSymbol[];
  uses: Use[];
  /** By the name of the type that they extend. */
  extensions: Map<string, Binding[]>;
  /** The names that imports and exports give to others. */
  renames: { from: string; to: string; isExported: boolean }[];
  /** The offsets of declared names. */
  declared: Set<number>;
  /** What is not code. A comment within markup starts after the markup does. */
  prose: { start: number; end: number; kind: 'comment' | 'string' | 'not-parsed' }[];
  lineStarts: Uint32Array;
}

export const UNKNOWN: Expression = { op: 'unknown' };
/** Null and its kin, which say nothing about a type. */
export const NOTHING: Expression = { op: 'either', options: [] };

export const isSymbol = (binding: Binding): binding is CodeSymbol => binding.definition !== undefined;

/** The name in `Name<T>` or `Name(…)`. */
export function headOf(expression: Expression): Use | undefined {
  if (expression.op === 'generic' || expression.op === 'call') return headOf(expression.of);
  return expression.op === 'use' ? expression : undefined;
}
