/** A segment indexes its docs by these keys, so that a query about a name does not have to read every outline. */
import type { DocContent } from '../segment/segment';

export const NAME_KEY = {
  defines: 'd',
  /** This key has no name after it, since a default or namespace import does not say which name it imports. */
  importsDefault: 'i',
} as const;

export function nameKeysOf({ definitions, links }: Pick<DocContent, 'definitions' | 'links'>): Set<string> {
  const keys = new Set<string>();
  for (const { kind, name } of definitions) if (kind !== 'section') keys.add(NAME_KEY.defines + name);
  if (links?.imports.some(({ names }) => names.some(([imported]) => imported === 'default' || imported === '*')))
    keys.add(NAME_KEY.importsDefault);
  return keys;
}
