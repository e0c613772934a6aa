/** What one file says about others. It depends on the file's content alone; resolving it needs the snapshot. */
import type { Definition } from '../chunking/outline';
import { remembered } from '../collections';
import type { Language } from '../languages';

const REFERENCE_KINDS = ['call', 'type', 'inherits', 'use'] as const;

export interface Reference {
  name: string;
  kind: (typeof REFERENCE_KINDS)[number];
  line: number;
  column: number;
  /** What stands before the dot: '' for nothing, '?' for anything but a name. */
  qualifier: string;
}

export interface Import {
  /** As written. */
  source: string;
  /** '*' as `imported` is the module itself; as `local`, it is everything in the module. */
  names: [imported: string, local: string][];
}

export interface Links {
  imports: Import[];
  /** Its package or namespace, in languages that declare one. */
  namespace?: string;
  defaultExport?: string;
  references: PackedReferences;
}

/** There are about ten for each chunk, and objects would take longer to store than to find. */
export interface PackedReferences {
  words: string[];
  /** Five a reference: name, kind, line, column, qualifier. */
  values: Uint32Array;
}

export interface GraphFile {
  path: string;
  language: Language;
  namespace?: string;
  readonly definitions: Definition[];
  readonly links: Links | undefined;
  /** Kept only for the manifests that imports are resolved with. */
  text?: string;
}

export function packReferences(references: readonly Reference[]): PackedReferences {
  const numbers = new Map<string, number>();
  const numberOf = (word: string): number => remembered(numbers, word, () => numbers.size);
  const values = new Uint32Array(references.length * 5);
  references.forEach(({ name, kind, line, column, qualifier }, i) => {
    values.set([numberOf(name), REFERENCE_KINDS.indexOf(kind), line, column, numberOf(qualifier)], i * 5);
  });
  return { words: [...numbers.keys()], values };
}

export function referencesIn({ links }: GraphFile, named?: string): Reference[] {
  const { words, values } = links?.references ?? packReferences([]);
  const wanted = named === undefined ? undefined : words.indexOf(named);
  const references: Reference[] = [];
  for (let at = 0; at < values.length; at += 5) {
    if (wanted !== undefined && values[at] !== wanted) continue;
    const [name, kind, qualifier] = [words[values[at]], REFERENCE_KINDS[values[at + 1]], words[values[at + 4]]];
    references.push({ name, kind, line: values[at + 2], column: values[at + 3], qualifier });
  }
  return references;
}

export function qualifierBefore(text: string, start: number): string {
  const lead = text.slice(Math.max(0, start - 60), start);
  // Most names have no qualifier, and the pattern below is slow to find that out.
  if (!'.:>'.includes(lead.trimEnd().at(-1) ?? ' ')) return '';
  const before = /([\w$]*)[?!&]?\s*(?:(?<!\.)\.|::|->)\s*$/.exec(lead);
  // With a space after it, a dot ends a sentence in a comment and an arrow leads to a return type.
  if (!before || (/\s$/.test(before[0]) && !/\S\.\n\s+$/.test(before[0]))) return '';
  // In `a.b.c` the qualifier is a property, which no import or definition explains.
  const isChained = /[^.]\.$|->$/.test(text.slice(Math.max(0, start - before[0].length - 2), start - before[0].length));
  return before[1] && !isChained ? before[1] : '?';
}
