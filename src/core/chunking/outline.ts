/** What a parse tells the rest of the product, free of any parser's types. */
import type { Links } from '../graph/links';

export type DefinitionKind = 'function' | 'method' | 'class' | 'type' | 'module' | 'constant' | 'section';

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
  /** For the languages whose references are read. */
  links?: Links;
}

export function isTypeLike({ kind }: Definition): boolean {
  return kind === 'class' || kind === 'type' || kind === 'module';
}

/** The innermost one. */
export function definitionAround(definitions: readonly Definition[], line: number): Definition | undefined {
  return definitions.findLast(({ startLine, endLine }) => startLine <= line && line <= endLine);
}
