/** Declares the names that an import introduces, using the parsers in `../imports`. */
import { type Expression, NOTHING, UNKNOWN } from '../../../core/graph/scopes';
import { IMPORT_READERS } from '../imports';
import type { SyntaxNode } from './tree';
import { addWildcard, type Rule, type Walk } from './walk';

/** Returns the walk that declares imports. Unless the language re-exports them, it uses a scope private to the file. */
export function importing(walk: Walk): Walk {
  const { top, dialect } = walk.reading;
  return walk.context.home === top && !dialect.exposes && top.parent ? walk.with({ home: top.parent }) : walk;
}

export function declareAlias(name: SyntaxNode, value: Expression, walk: Walk, local = name.text): void {
  walk.declare(name, { role: 'alias', value }, local);
  const from =
    value.op === 'use' ? value.name : value.op === 'module' && walk.file.language !== 'rust' ? 'default' : local;
  if (from === local) return;
  walk.file.renames.push({
    from,
    to: local,
    isExported: walk.reading.dialect.exposes === 'imports' || walk.context.owner !== undefined,
  });
  // A default import spells out only its local name, so that name also counts as the use.
  if (from === 'default' && name.text === local) walk.use(name, undefined, { kind: 'import' });
}

export const imports: Rule = (node, outer) => {
  const walk = importing(outer);
  const { grammar } = walk.reading;
  const words = node.leaves().filter(({ type }) => !type.includes('string'));
  const written = (word: string): SyntaxNode | undefined => words.findLast(({ text }) => text === word);
  const imported = (word: string, of: Expression | undefined): Expression => {
    const at = written(word);
    return at ? walk.use(at, of, { kind: 'import' }) : walk.unlistedUse(word, node.start, of, { kind: 'import' });
  };
  /** `a.b.Outer.Inner`: the package ends where the first type's name starts. */
  const sourceOf = (source: string): Expression => {
    const types = /^(java|kotlin|scala)$/.test(grammar) ? /(^|\.)(\p{Lu}.*)/u.exec(source) : null;
    if (!types) return walk.module(source);
    const inPackage = types.index > 0 ? walk.module(source.slice(0, types.index)) : undefined;
    return types[2].split('.').reduce<Expression | undefined>((of, word) => imported(word, of), inPackage) ?? UNKNOWN;
  };
  for (const { source, names } of IMPORT_READERS[grammar]?.[node.type](node.text) ?? []) {
    const from = sourceOf(source);
    for (const [name, local] of names) {
      // Python's `import a.b` declares `a`.
      const [first] = local.split('.');
      if (local === '*') addWildcard(walk.context.home, from);
      else if (name !== '*') declareAlias(written(local) ?? node, imported(name, from), walk, local);
      else declareAlias(written(first) ?? node, first === local ? from : walk.module(first), walk, first);
    }
  }
  for (const leaf of node.leaves()) {
    if (words.includes(leaf)) walk.file.declared.add(leaf.start);
    else walk.file.prose.push({ start: leaf.start, end: leaf.end, kind: 'string' });
  }
  return walk.skip(node) ?? NOTHING;
};
