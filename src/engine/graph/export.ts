import { enclosingSymbolOf } from '../../core/graph/positions';
import type { Relations } from '../../core/graph/relations';
import type { CodeSymbol } from '../../core/graph/scopes';
import { retryUntilLoaded } from '../../core/graph/source';
import type { GraphExport } from '../api';
import { mentionOf, placeOf, placeOfDefinition } from './places';

export async function wholeGraph({
  graph,
  dependencies,
}: Relations): Promise<Pick<GraphExport, 'symbols' | 'references' | 'dependencies'>> {
  const { source } = graph;
  const exported: Pick<GraphExport, 'symbols' | 'references' | 'dependencies'> = {
    symbols: [],
    references: [],
    dependencies: [],
  };
  const ids = new Map<CodeSymbol | undefined, number>();
  const idOf = (symbol: CodeSymbol): number => {
    if (!ids.has(symbol)) ids.set(symbol, exported.symbols.push(placeOf(symbol)) - 1);
    return ids.get(symbol) as number;
  };
  const parsed = await graph.parseAll([...source.files.values()]);
  for (const file of parsed) for (const symbol of file.symbols) idOf(symbol);
  for (const { uses } of parsed)
    for (const [i, { targets, certainty }] of (await graph.resolve(uses)).entries())
      for (const target of targets) {
        const mention = mentionOf({ use: uses[i], resolved: certainty === 'certain' });
        exported.references.push({ ...mention, from: ids.get(enclosingSymbolOf(uses[i])) ?? null, to: idOf(target) });
      }
  for (const file of source.files.values())
    for (const { node } of await dependencies.of(file)) exported.dependencies.push({ from: file.path, to: node.path });

  // Past the limit, a file's symbols come from its stored outline.
  const isParsed = new Set(parsed.map(({ path }) => path));
  const others = [...source.files.values()].filter(({ path }) => !isParsed.has(path));
  const listed = new Set(exported.symbols.map(({ path, line, name }) => `${path} ${line} ${name}`));
  for (const [i, outline] of (await retryUntilLoaded(() => source.definitionsOf(others))).entries())
    for (const one of outline)
      if (!listed.has(`${others[i].path} ${one.line} ${one.name}`))
        exported.symbols.push(placeOfDefinition(others[i].path, one));
  return exported;
}
