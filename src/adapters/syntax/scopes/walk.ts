/** Goes through a syntax tree by a language's rules. What no rule has read is read after it, so no name is missed. */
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

/** `expected` is the type that is wanted there, which is all that a literal or a lambda may have. */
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
  /** A parameter in which `name` finds nothing is itself the pattern. */
  parameter?: VariableParts;
  /** Matches the text of a parameter that takes all further arguments. */
  restParameter?: RegExp;
  typeParameter?: { name: Selector; bounds?: Selector };
  /** Where a member needs no qualifier: in all of its type, or there but not in its methods. */
  bareMembers?: 'everywhere' | 'outside-methods';
  /** A local is in scope only after its declaration. */
  hasOrderedLocals?: boolean;
  /** What other files see of the top scope: only what is exported, or its imports too. Otherwise its declarations. */
  shows?: 'exports' | 'imports';
}

export interface Reading {
  grammar: Grammar;
  dialect: Dialect;
  file: FileScopes;
  top: Scope;
  /** By the offset of each one's name. */
  definitions: ReadonlyMap<number, Definition>;
  /** In the order of declaration. */
  topBindings: Binding[];
}

export interface Surroundings {
  scope: Scope;
  /** Where declarations go: `scope`, or else the members of `owner`. */
  home: Scope;
  owner?: Binding;
  /** What `this` is, and the type that assigning to its fields adds them to. */
  self?: Expression;
  selfType?: Binding;
  /** The function's: what it has returned so far, and what it should. */
  results?: { found: Expression[]; expected?: Expression };
  /** What a `match` or a `switch` looks at. */
  subject?: Expression;
  /** The modules that are written within the file, outermost first. */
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
  readonly around: Surroundings;

  constructor(reading: Reading, around: Surroundings) {
    this.reading = reading;
    this.file = reading.file;
    this.around = around;
  }

  with(changes: Partial<Surroundings>): Walk {
    return new Walk(this.reading, { ...this.around, ...changes });
  }

  /** In a new scope. */
  enter(parent = this.around.scope, self?: Expression): Walk {
    const scope = { file: this.file, parent, self };
    return this.with({ scope, home: scope, owner: undefined });
  }

  /** In the body of a type. */
  inside(type: Binding, self = ref(type)): Walk {
    const { bareMembers } = this.reading.dialect;
    const members = this.membersOf(type);
    if (bareMembers === 'outside-methods') members.parent = this.around.scope;
    const { scope } = (bareMembers === 'everywhere' ? this.enter(undefined, self) : this).around;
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
    return (this.around.isType ? this : this.with({ isType: true })).value(node);
  }

  /** Reads the children that have not been read. */
  rest(node: SyntaxNode | undefined): undefined {
    for (const child of node?.children ?? []) {
      if (child.state === 'unread') this.value(child);
      else if (child.state === 'entered') this.rest(child.markRead());
    }
  }

  /** Reads nothing more of it. */
  skip(node: SyntaxNode): undefined {
    for (const child of node.markRead().children) child.state = 'read';
  }

  use(node: SyntaxNode, of?: Expression, traits?: Partial<Use>): Use {
    const use = this.unlistedUse(node.text, node.start, of, traits);
    this.skip(node);
    this.file.uses.push(use);
    return use;
  }

  /** For a name that is implied and not written. */
  unlistedUse(name: string, at: number, of?: Expression, traits?: Partial<Use>): Use {
    const { scope, isType, isGuess } = this.around;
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
    const { file, around, reading } = this;
    const definition = traits.role === 'alias' ? undefined : reading.definitions.get(node.start);
    const binding: Binding = { name, at: node.start, file, role: 'value', definition, owner: around.owner, ...traits };
    // A function that declares a name again means the new one from there on.
    if (around.results && !around.owner && definition && around.home.names?.has(name) && file.language === 'python')
      binding.from = node.start;
    this.skip(node);
    addTo(around.home, name, binding);
    if (around.home === reading.top) reading.topBindings.push(binding);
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

  /** Among what the file has declared so far. */
  lookUp(name: string): Binding | undefined {
    for (let scope: Scope | undefined = this.around.scope; scope; scope = scope.parent) {
      const binding = scope.names?.get(name)?.at(-1);
      if (binding) return binding;
    }
    return undefined;
  }

  /** The type to which members that are declared apart from it are added. */
  extensionOf(extended: Use, bases: Expression[] = []): Binding {
    const all = remembered(this.file.extensions, extended.name, () => []);
    const last = all.at(-1);
    // One for each method would make finding a member quadratic.
    if (last && bases.length === 0 && !last.bases?.length && last.extended?.scope === extended.scope) return last;
    all.push({ name: extended.name, at: extended.at, file: this.file, role: 'type', extended, bases });
    return all[all.length - 1];
  }
}
