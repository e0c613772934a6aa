/** The keys by which a segment finds the docs that matter for a name, so that a question need not read every outline. */
import type { DocContent } from '../segment/segment';

export const NAME_KEY = {
  defines: 'd',
  /** With no name after it: such an import does not say which name it stands for. */
  importsDefault: 'i',
} as const;

export function nameKeysOf({ definitions, links }: Pick<DocContent, 'definitions' | 'links'>): Set<string> {
  const keys = new Set<string>();
  for (const { kind, name } of definitions) if (kind !== 'section') keys.add(NAME_KEY.defines + name);
  if (links?.imports.some(({ names }) => names.some(([imported]) => imported === 'default' || imported === '*')))
    keys.add(NAME_KEY.importsDefault);
  return keys;
}
