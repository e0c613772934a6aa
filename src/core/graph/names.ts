/** The keys by which a segment finds the docs that matter for a name, so that a question need not load the whole graph. */
import type { GraphFile } from './links';

export const NAME_KEY = {
  defines: 'd',
  /** A reference, or an import, which may give the name another. */
  mentions: 'm',
  exportsAsDefault: 'x',
  /** With no name after it: such an import does not say which name it stands for. */
  importsDefault: 'i',
} as const;

export function nameKeysOf({ definitions, links }: Pick<GraphFile, 'definitions' | 'links'>): Set<string> {
  const keys = new Set<string>();
  for (const { kind, name } of definitions) if (kind !== 'section') keys.add(NAME_KEY.defines + name);
  for (const word of links?.references.words ?? []) keys.add(NAME_KEY.mentions + word);
  for (const [imported] of links?.imports.flatMap(({ names }) => names) ?? [])
    keys.add(importsDefault(imported) ? NAME_KEY.importsDefault : NAME_KEY.mentions + imported);
  if (links?.defaultExport) keys.add(NAME_KEY.exportsAsDefault + links.defaultExport);
  return keys;
}

export function importsDefault(imported: string): boolean {
  return imported === 'default' || imported === '*';
}
