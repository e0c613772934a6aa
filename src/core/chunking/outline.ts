/** What a parse tells the rest of the product, free of any parser's types. */
import type { Links } from '../graph/links';

export const DEFINITION_KINDS = [
  'function',
  'method',
  'class',
  'type',
  'module',
  'constant',
  'section',
  'field',
  'variant',
  'variable',
] as const;
export type DefinitionKind = (typeof DEFINITION_KINDS)[number];

export interface Definition {
  name: string;
  kind: DefinitionKind;
  /** Where the name stands. Lines count from 1. */
  line: number;
  startLine: number;
  endLine: number;
  /** The name of the definition around this one. */
  container?: string;
}

/** A syntax node that starts a row, and so a place where a chunk could start. */
export interface Seam {
  row: number;
  /** How many oversized nodes are around it. */
  depth: number;
  /** 'attached': it belongs to what stands above it, such as its doc comment. */
  kind: 'section' | 'block' | 'statement' | 'attached';
}

export interface Outline {
  seams: Seam[];
  definitions: Definition[];
  comments: { start: number; end: number }[];
  /** For the languages whose imports are read. */
  links?: Links;
}

export function isTypeLike({ kind }: Definition): boolean {
  return kind === 'class' || kind === 'type' || kind === 'module';
}

/** A field, an enum's member or a global. It can be looked up, but says little about what the code around it does. */
export function isMinor({ kind }: { kind: string }): boolean {
  return kind === 'field' || kind === 'variant' || kind === 'variable';
}

/** The innermost one that is not minor. */
export function definitionAround(definitions: readonly Definition[], line: number): Definition | undefined {
  return definitions.findLast((one) => one.startLine <= line && line <= one.endLine && !isMinor(one));
}

/** `Router.add`. A section's heading stands alone. */
export function qualifiedName({ name, container, kind }: { name: string; container?: string; kind?: string }): string {
  return container && kind !== 'section' ? `${container}.${name}` : name;
}
