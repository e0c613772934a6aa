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
  /** The receiver or qualifier: the expression before the dot. */
  of?: Expression;
  /** The arguments, if the use is a call. */
  args?: Expression[];
  /** The key of a literal, which names a member only where a type with that member is expected. */
  isKey?: boolean;
  /** The use is in text that is not parsed, such as a template or a macro's body. */
  isGuess?: boolean;
  /** The use is a module or type that qualifies another name, as `a` does in `a::b`. */
  isQualifier?: boolean;
  /** For the name of a base type, this is the type that inherits from it. */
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
  /** These are the least and the most arguments that it takes. */
  least: number;
  most: number;
  returns: Expression;
}

/** A declaration of a name. Literals, lambdas and `impl` blocks are bindings too, but no scope lists them. */
export interface Binding {
  name: string;
  at: number;
  /** An alias is another name for its `value`, as an import is. */
  role: 'value' | 'function' | 'type' | 'type-parameter' | 'alias';
  file: FileScopes;
  /** A local has no definition. */
  definition?: Definition;
  owner?: Binding;
  /** Its declared type, or else what is assigned to it. */
  value?: Expression;
  isTyped?: boolean;
  /** The offset from which it is in scope. */
  from?: number;
  members?: Scope;
  /** Its supertypes, its bounds, or the target of a type alias. */
  bases?: Expression[];
  typeParameters?: Binding[];
  signature?: Signature;
  isGetter?: boolean;
  /** A function that is called as if it were a member of its first argument. */
  isExtension?: boolean;
  /** Any type with its methods implements it, as with the interfaces of Go and TypeScript. */
  isStructural?: boolean;
  /** Other files cannot see it. */
  isPrivate?: boolean;
  /** For an extension such as an `impl` block, this names the type to which it adds members and bases. */
  extended?: Use;
}

export interface Scope {
  file: FileScopes;
  parent?: Scope;
  names?: Map<string, Binding[]>;
  /** Modules and types whose members are all imported. */
  wildcards?: Expression[];
  /** The type whose members are in scope, in languages where `save()` can mean `this.save()`. */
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
  /** The parser recovered from syntax errors in this file. */
  hasErrors: boolean;
  /** The value assigned to CommonJS's `module.exports`. */
  wholeExport?: Expression;
  /** These are in source order, as are `uses` and `prose`. */
  symbols: CodeSymbol[];
  uses: Use[];
  /** The key is the name of the extended type. */
  extensions: Map<string, Binding[]>;
  /** The aliases that imports and exports declare, as in `import { a as b }`. */
  renames: { from: string; to: string; isExported: boolean }[];
  /** The offsets of declared names. */
  declared: Set<number>;
  /** The ranges that are not code. They can nest, and an outer range comes before those within it. */
  prose: { start: number; end: number; kind: 'comment' | 'string' | 'not-parsed' }[];
  lineStarts: Uint32Array;
}

export const UNKNOWN: Expression = { op: 'unknown' };
/** The value of `null`, `None` and the like, which say nothing about a type. */
export const NOTHING: Expression = { op: 'either', options: [] };

export const isSymbol = (binding: Binding): binding is CodeSymbol => binding.definition !== undefined;

/** The name in `Name<T>` or `Name(…)`. */
export function headOf(expression: Expression): Use | undefined {
  if (expression.op === 'generic' || expression.op === 'call') return headOf(expression.of);
  return expression.op === 'use' ? expression : undefined;
}
