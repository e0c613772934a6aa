/** A node of a flat syntax tree. Its members mean what those of web-tree-sitter's `Node` mean. */
import type { Language } from 'web-tree-sitter';
import { Lines } from '../../core/chunking/lines';
import { remembered } from '../../core/collections';
import type { FlatTree } from './subtrees';

/** The names of a grammar's types and fields, by the ids that its flat trees hold. */
export class Vocabulary {
  readonly types: readonly string[];
  readonly isNamed: readonly boolean[];
  readonly fields: readonly (string | null)[];
  readonly fieldIds: ReadonlyMap<string | null, number>;
  readonly #masks = new WeakMap<readonly string[], Uint8Array>();

  constructor(language: Language) {
    // Reading a string as a property's name interns it, so that comparing it with a literal compares two addresses.
    const interned = (name: string): string => Object.keys({ [name]: 0 })[0];
    this.types = [...language.types, 'ERROR'].map((type) => interned(type || 'ERROR'));
    this.isNamed = this.types.map((_, id) => id === language.types.length || language.nodeTypeIsNamed(id));
    this.fields = language.fields.map((field) => field && interned(field));
    this.fieldIds = new Map(this.fields.map((field, id) => [field, id]));
  }

  /** Has a 1 at the id of each of these types. Several ids can have one name. */
  maskOf(types: readonly string[]): Uint8Array {
    return remembered(this.#masks, types, () => Uint8Array.from(this.types, (type) => Number(types.includes(type))));
  }
}

interface Tree extends FlatTree {
  vocabulary: Vocabulary;
  lines: Lines;
}

export class Node {
  readonly #tree: Tree;
  readonly #index: number;

  static rootOf(flat: FlatTree, vocabulary: Vocabulary, text: string): Node {
    return new Node({ ...flat, vocabulary, lines: new Lines(text) }, 0);
  }

  private constructor(tree: Tree, index: number) {
    this.#tree = tree;
    this.#index = index;
  }

  get type(): string {
    return this.#tree.vocabulary.types[this.#tree.types[this.#index]];
  }

  get isNamed(): boolean {
    return this.#tree.vocabulary.isNamed[this.#tree.types[this.#index]];
  }

  /** The field that this node fills in its parent. */
  get field(): string | null {
    return this.#tree.vocabulary.fields[this.#tree.fields[this.#index]];
  }

  get startIndex(): number {
    return this.#tree.starts[this.#index];
  }

  get endIndex(): number {
    return this.#tree.ends[this.#index];
  }

  get text(): string {
    return this.#tree.lines.text.slice(this.startIndex, this.endIndex);
  }

  get startPosition(): { row: number; column: number } {
    return this.#tree.lines.positionOf(this.startIndex);
  }

  get endPosition(): { row: number; column: number } {
    return this.#tree.lines.positionOf(this.endIndex);
  }

  get parent(): Node | null {
    return this.#index > 0 ? new Node(this.#tree, this.#tree.parents[this.#index]) : null;
  }

  get firstChild(): Node | null {
    return this.#tree.afters[this.#index] > this.#index + 1 ? new Node(this.#tree, this.#index + 1) : null;
  }

  get nextSibling(): Node | null {
    const { afters, parents } = this.#tree;
    const next = afters[this.#index];
    return next < afters.length && parents[next] === parents[this.#index] ? new Node(this.#tree, next) : null;
  }

  get firstNamedChild(): Node | null {
    return namedFrom(this.firstChild);
  }

  get nextNamedSibling(): Node | null {
    return namedFrom(this.nextSibling);
  }

  get lastNamedChild(): Node | null {
    return this.namedChildren.at(-1) ?? null;
  }

  get children(): Node[] {
    const children: Node[] = [];
    for (let child = this.firstChild; child; child = child.nextSibling) children.push(child);
    return children;
  }

  get namedChildren(): Node[] {
    return this.children.filter(({ isNamed }) => isNamed);
  }

  childForFieldName(name: string): Node | null {
    const { afters, fields, vocabulary } = this.#tree;
    const id = vocabulary.fieldIds.get(name);
    for (let child = this.#index + 1; child < afters[this.#index]; child = afters[child])
      if (fields[child] === id) return new Node(this.#tree, child);
    return null;
  }

  childrenForFieldName(name: string): Node[] {
    return this.children.filter(({ field }) => field === name);
  }

  /** The node itself can be among them. A list of types is compiled once, so pass the same array each time. */
  descendantsOfType(wanted: string | readonly string[]): Node[] {
    const { afters, types, vocabulary } = this.#tree;
    const mask = typeof wanted === 'string' ? undefined : vocabulary.maskOf(wanted);
    const found: Node[] = [];
    for (let at = this.#index, after = afters[at]; at < after; at++)
      if (mask ? mask[types[at]] === 1 : vocabulary.types[types[at]] === wanted) found.push(new Node(this.#tree, at));
    return found;
  }

  /** Returns the smallest node that spans a range, which must not be empty, or else this node. */
  descendantForIndex(start: number, end: number): Node {
    const { afters, starts, ends } = this.#tree;
    let found = this.#index;
    for (let at = found + 1; at < afters[found] && starts[at] <= start; )
      if (ends[at] >= end) found = at++;
      else at = afters[at];
    return new Node(this.#tree, found);
  }
}

function namedFrom(first: Node | null): Node | null {
  let node = first;
  while (node && !node.isNamed) node = node.nextSibling;
  return node;
}
