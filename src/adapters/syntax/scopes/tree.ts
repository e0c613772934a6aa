/** The tree that scope rules read: its nodes can be selected by path, and remember what the rules made of them. */

import { memoised } from '../../../core/collections';
import type { Expression } from '../../../core/graph/scopes';
import { COMMENT_TYPES } from '../comments';
import type { Node } from '../node';

/** Deeper trees would overflow the stack. A node at this depth becomes a leaf of the type 'deep'. */
const DEEPEST = 400;

/**
 * A path from a node to other nodes. Steps are joined by `/`: a field's name, `.type`, a child's position (-1 is the
 * last), `*` for all children, or `..` for the parent. `a|b` gives the first path that matches anything, and `a+b`
 * gives the matches of both.
 */
export type Selector = string;

const parseSelector = memoised((selector) =>
  selector.split('+').map((part) => part.split('|').map((way) => way.split('/'))),
);

export class SyntaxNode {
  readonly type: string;
  readonly field: string | null;
  readonly start: number;
  readonly end: number;
  readonly parent: SyntaxNode | undefined;
  readonly source: string;
  readonly children: SyntaxNode[] = [];
  /** 'entered' means that a rule has read a descendant, but not this node itself. */
  state: 'unread' | 'entered' | 'read' = 'unread';
  result: Expression | undefined;

  constructor(type: string, field: string | null, start: number, end: number, source: string, parent?: SyntaxNode) {
    this.type = type;
    this.field = field;
    this.start = start;
    this.end = end;
    this.source = source;
    this.parent = parent;
  }

  get text(): string {
    return this.source.slice(this.start, this.end);
  }

  /** Makes a node for a range within this one that the grammar has no node for. */
  part(start: number, length: number): SyntaxNode {
    return new SyntaxNode('identifier', null, start, start + length, this.source, this);
  }

  /** Returns the node's text before one of its children, such as `static get`. */
  textBefore(child: SyntaxNode | undefined): string {
    return this.source.slice(this.start, child?.start ?? this.start);
  }

  all(selector: Selector | undefined): SyntaxNode[] {
    if (!selector) return [];
    let found: SyntaxNode[] = [];
    for (const ways of parseSelector(selector))
      for (const steps of ways) {
        let nodes = this.#step(steps[0]);
        for (let i = 1; i < steps.length; i++) nodes = nodes.flatMap((node) => node.#step(steps[i]));
        if (nodes.length === 0) continue;
        found = found.length > 0 ? found.concat(nodes) : nodes;
        break;
      }
    return found;
  }

  one(selector: Selector | undefined): SyntaxNode | undefined {
    return this.all(selector)[0];
  }

  leaves(): SyntaxNode[] {
    return this.children.length > 0 ? this.children.flatMap((child) => child.leaves()) : [this];
  }

  markRead(): this {
    this.state = 'read';
    for (let node = this.parent; node?.state === 'unread'; node = node.parent) node.state = 'entered';
    return this;
  }

  #step(step: string): SyntaxNode[] {
    if (step >= 'a') return this.children.filter(({ field }) => field === step);
    if (step === '*') return this.children;
    if (step === '..') return this.parent ? [this.parent] : [];
    if (step[0] === '.')
      return this.children.filter(({ type }) => type.length === step.length - 1 && step.endsWith(type));
    const child = this.children.at(Number(step));
    return child ? [child] : [];
  }
}

/** The copy has only named nodes, and no comments. */
export function plainTree(root: Node, source: string): SyntaxNode {
  const fill = (parent: SyntaxNode, from: Node, depth: number): SyntaxNode => {
    for (let child = depth > DEEPEST ? null : from.firstNamedChild; child; child = child.nextNamedSibling) {
      const { type, field, startIndex, endIndex } = child;
      if (COMMENT_TYPES.includes(type)) continue;
      const node = new SyntaxNode(depth < DEEPEST ? type : 'deep', field, startIndex, endIndex, source, parent);
      parent.children.push(fill(node, child, depth + 1));
    }
    return parent;
  };
  return fill(new SyntaxNode('root', null, 0, source.length, source), root, 0);
}
