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
  /** The line that has the name. Lines count from 1. */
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
  /** An 'attached' node belongs with the lines above it, as a function does with its doc comment. */
  kind: 'section' | 'block' | 'statement' | 'attached';
}

export interface Outline {
  seams: Seam[];
  definitions: Definition[];
  comments: { start: number; end: number }[];
  /** This is set only for languages whose imports are extracted. */
  links?: Links;
}

export function isTypeLike({ kind }: Definition): boolean {
  return kind === 'class' || kind === 'type' || kind === 'module';
}

/** Fields, enum members and globals can be looked up, but say little about what the surrounding code does. */
export function isMinor({ kind }: { kind: string }): boolean {
  return kind === 'field' || kind === 'variant' || kind === 'variable';
}

/** Finds the innermost definition that contains the line, ignoring minor ones. */
export function definitionAround(definitions: readonly Definition[], line: number): Definition | undefined {
  return definitions.findLast((one) => one.startLine <= line && line <= one.endLine && !isMinor(one));
}

/** Gives a name such as `Router.add`. A section's heading is never qualified. */
export function qualifiedName({ name, container, kind }: { name: string; container?: string; kind?: string }): string {
  return container && kind !== 'section' ? `${container}.${name}` : name;
}
