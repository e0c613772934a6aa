/** Walks a syntax tree with a language's rules. Children that a rule leaves unread are visited afterwards. */
import type { Definition } from '../../../core/chunking/outline';
import { remembered } from '../../../core/collections';
import {
  type Binding,
  type Expression,
  type FileScopes,
  isSymbol,
  type Scope,
  UNKNOWN,
  type Use,
} from '../../../core/graph/scopes';
import type { Grammar } from '../grammars';
import type { Selector, SyntaxNode } from './tree';

/** `expected` is the type that the context expects, which may be the only type known for a literal or a lambda. */
export type Rule = (node: SyntaxNode, walk: Walk, expected?: Expression) => Expression | undefined;
export type Rules = Record<string, Rule | undefined>;
export type Traits = Partial<Omit<Binding, 'name' | 'at' | 'file'>>;
/** Declares the names in a pattern that is matched with `value`. */
export type Pattern = (node: SyntaxNode, walk: Walk, value: Expression, traits: Traits) => void;

export interface VariableParts {
  name: Selector;
  type?: Selector;
  value?: Selector;
}

export interface Dialect {
  rules: Rules;
  patterns?: Record<string, Pattern | undefined>;
  /** If `name` selects nothing in a parameter, the parameter's own node is bound as a pattern. */
  parameter?: VariableParts;
  /** Matches the text of a parameter that takes all further arguments. */
  restParameter?: RegExp;
  typeParameter?: { name: Selector; bounds?: Selector };
  /** Where members need no qualifier: anywhere in the type's body, or in the body but not inside its methods. */
  bareMembers?: 'everywhere' | 'outside-methods';
  /** A local is in scope only after its declaration. */
  hasOrderedLocals?: boolean;
  /** Other files see only explicit exports, or declarations and imports. By default they see the declarations. */
  exposes?: 'exports' | 'imports';
}

export interface Reading {
  grammar: Grammar;
  dialect: Dialect;
  file: FileScopes;
  top: Scope;
  /** The key is the offset of each definition's name. */
  definitions: ReadonlyMap<number, Definition>;
  /** The top-level bindings, in the order of their declaration. */
  topBindings: Binding[];
}

export interface WalkContext {
  scope: Scope;
  /** Where declarations go: `scope`, or else the members of `owner`. */
  home: Scope;
  owner?: Binding;
  /** `self` is the value of `this`. An assignment to `this.x` adds a field to `selfType`. */
  self?: Expression;
  selfType?: Binding;
  /** The enclosing function's return values found so far, and its expected return type. */
  results?: { found: Expression[]; expected?: Expression };
  /** The value that the enclosing `match` or `switch` examines. */
  subject?: Expression;
  /** The enclosing modules that are declared inline in this file, outermost first. */
  modules?: Binding[];
  isType?: boolean;
  isGuess?: boolean;
}

export const ref = (binding: Binding): Expression => ({ op: 'binding', binding });
export const eitherOf = (options: Expression[]): Expression =>
  options.length === 1 ? options[0] : { op: 'either', options };
export const libraryType = (name: string, ...args: Expression[]): Expression => ({ op: 'library', name, args });

export function addTo(scope: Scope, name: string, binding: Binding): void {
  scope.names ??= new Map();
  remembered(scope.names, name, () => []).push(binding);
}

export function addWildcard(scope: Scope, wildcard: Expression): void {
  scope.wildcards ??= [];
  scope.wildcards.push(wildcard);
}

export class Walk {
  readonly reading: Reading;
  readonly file: FileScopes;
  readonly context: WalkContext;

  constructor(reading: Reading, context: WalkContext) {
    this.reading = reading;
    this.file = reading.file;
    this.context = context;
  }

  with(changes: Partial<WalkContext>): Walk {
    return new Walk(this.reading, { ...this.context, ...changes });
  }

  /** Returns a walk in a new scope. */
  enter(parent = this.context.scope, self?: Expression): Walk {
    const scope = { file: this.file, parent, self };
    return this.with({ scope, home: scope, owner: undefined });
  }

  /** Returns a walk for the body of a type. */
  inside(type: Binding, self = ref(type)): Walk {
    const { bareMembers } = this.reading.dialect;
    const members = this.membersOf(type);
    if (bareMembers === 'outside-methods') members.parent = this.context.scope;
    const { scope } = (bareMembers === 'everywhere' ? this.enter(undefined, self) : this).context;
    return this.with({ scope: members.parent ? members : scope, home: members, owner: type, self, selfType: type });
  }

  membersOf(type: Binding): Scope {
    type.members ??= { file: this.file };
    return type.members;
  }

  value(node: SyntaxNode | undefined, expected?: Expression): Expression {
    if (!node) return UNKNOWN;
    if (node.state === 'read') return node.result ?? UNKNOWN;
    node.markRead();
    const walk = node.type === 'ERROR' ? this.with({ isGuess: true }) : this;
    node.result = this.reading.dialect.rules[node.type]?.(node, walk, expected);
    walk.rest(node);
    return node.result ?? UNKNOWN;
  }

  type(node: SyntaxNode | undefined): Expression {
    return (this.context.isType ? this : this.with({ isType: true })).value(node);
  }

  /** Reads the children that have not been read. */
  rest(node: SyntaxNode | undefined): undefined {
    for (const child of node?.children ?? []) {
      if (child.state === 'unread') this.value(child);
      else if (child.state === 'entered') this.rest(child.markRead());
    }
  }

  /** Marks a node and its children as read without visiting them. */
  skip(node: SyntaxNode): undefined {
    for (const child of node.markRead().children) child.state = 'read';
  }

  use(node: SyntaxNode, of?: Expression, traits?: Partial<Use>): Use {
    const use = this.unlistedUse(node.text, node.start, of, traits);
    this.skip(node);
    this.file.uses.push(use);
    return use;
  }

  /** Makes a use without adding it to the file's list, for a name that is implied rather than written. */
  unlistedUse(name: string, at: number, of?: Expression, traits?: Partial<Use>): Use {
    const { scope, isType, isGuess } = this.context;
    return { op: 'use', name, at, kind: isType ? 'type' : 'use', scope, of, isGuess, ...traits };
  }

  module(source: string): Expression {
    return { op: 'module', source, file: this.file };
  }

  anonymous(node: SyntaxNode, traits: Traits): Binding {
    return { name: '', at: node.start, file: this.file, role: 'value', ...traits };
  }

  isDefinition(node: SyntaxNode | undefined): boolean {
    return node !== undefined && this.reading.definitions.has(node.start);
  }

  declare(node: SyntaxNode, traits: Traits, name = node.text): Binding {
    const { file, context, reading } = this;
    const definition = traits.role === 'alias' ? undefined : reading.definitions.get(node.start);
    const binding: Binding = { name, at: node.start, file, role: 'value', definition, owner: context.owner, ...traits };
    // If a Python function redefines a name, the new definition applies only from that point on.
    if (context.results && !context.owner && definition && context.home.names?.has(name) && file.language === 'python')
      binding.from = node.start;
    this.skip(node);
    addTo(context.home, name, binding);
    if (context.home === reading.top) reading.topBindings.push(binding);
    if (isSymbol(binding)) file.symbols.push(binding);
    file.declared.add(node.start);
    return binding;
  }

  bind(node: SyntaxNode, value: Expression, traits: Traits = {}): void {
    const pattern = this.reading.dialect.patterns?.[node.type];
    node.markRead();
    if (pattern) pattern(node, this, value, traits);
    else if (node.children.length === 0) this.declare(node, { ...traits, value });
    else for (const child of node.children) this.bind(child, node.children.length === 1 ? value : UNKNOWN, traits);
    this.rest(node);
  }

  /** Searches only the names that the file has declared so far. */
  lookUp(name: string): Binding | undefined {
    for (let scope: Scope | undefined = this.context.scope; scope; scope = scope.parent) {
      const binding = scope.names?.get(name)?.at(-1);
      if (binding) return binding;
    }
    return undefined;
  }

  /** Returns the binding for members that are declared outside their type, such as Go's methods or Rust's `impl`. */
  extensionOf(extended: Use, bases: Expression[] = []): Binding {
    const all = remembered(this.file.extensions, extended.name, () => []);
    const last = all.at(-1);
    // The last extension is reused, because one for each method would make member lookup quadratic.
    if (last && bases.length === 0 && !last.bases?.length && last.extended?.scope === extended.scope) return last;
    all.push({ name: extended.name, at: extended.at, file: this.file, role: 'type', extended, bases });
    return all[all.length - 1];
  }
}
