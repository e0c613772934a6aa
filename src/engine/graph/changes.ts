import type { CodeSymbol } from '../../core/graph/graph';
import type { Relations } from '../../core/graph/relations';
import { compareSymbols } from '../../core/graph/symbol-changes';
import { type Delta, diffTrees } from '../../core/snapshot/merkle';
import type { Changes } from '../api';
import type { IndexCache } from '../search/index-cache';
import { type Graphs, textsIn, type Version } from './graphs';
import { affectedOf, placeOf } from './places';
import { ask } from './stored-graph';

export async function changesBetween(
  cache: IndexCache,
  graphs: Graphs,
  before: Version,
  after: Version,
): Promise<Changes> {
  const files = diffTrees(before.tree, after.tree);
  const both = await Promise.all([graphs.of(before), graphs.of(after)]);
  const texts = await Promise.all(both.map((graph) => textsIn(cache, graph, Object.values(files).flat())));
  return ask(both, (old, now) => compare(files, old, now, texts));
}

function compare(files: Delta<string>, old: Relations, now: Relations, [oldTexts, newTexts]: string[][]): Changes {
  const paths = Object.values(files).flat();
  const symbolsAt = ({ graph }: Relations, path: string): CodeSymbol[] => {
    const file = graph.files.get(path);
    return file ? graph.symbolsIn(file) : [];
  };
  const deltas = paths.map((path, i) =>
    compareSymbols(
      { symbols: symbolsAt(old, path), text: oldTexts[i] },
      { symbols: symbolsAt(now, path), text: newTexts[i] },
    ),
  );
  const all = (change: keyof Delta<unknown>): CodeSymbol[] => deltas.flatMap((delta) => delta[change]);

  // What used a removed symbol no longer resolves to it, so those uses are looked up in the old graph.
  const affected = [
    ...now.impact(all('modified')),
    ...old.impact(all('removed')).filter(({ node }) => now.graph.files.has(placeOf(node).path)),
  ].map(affectedOf);
  return {
    files,
    symbols: {
      added: all('added').map(placeOf),
      modified: all('modified').map(placeOf),
      removed: all('removed').map(placeOf),
    },
    dependencies: changedDependencies(old, now, paths, files),
    affected: [
      ...new Map(affected.reverse().map((place) => [`${place.path} ${place.container} ${place.name}`, place])).values(),
    ]
      .reverse()
      .sort((a, b) => a.distance - b.distance),
  };
}

/** An unchanged file gains or loses a dependency too, when the file that it imports appears or goes. */
function changedDependencies(
  old: Relations,
  now: Relations,
  changed: readonly string[],
  { added, removed }: Delta<string>,
): Changes['dependencies'] {
  const importers = (relations: Relations, paths: readonly string[]): string[] =>
    paths
      .flatMap((path) => relations.graph.files.get(path) ?? [])
      .flatMap((file) => relations.callers(file).map(({ node }) => placeOf(node).path));
  const sources = new Set([...changed, ...importers(now, added), ...importers(old, removed)]);
  const only = (own: Relations, other: Relations): { from: string; to: string }[] =>
    [...sources].flatMap((from) => {
      const targets = (relations: Relations): string[] => {
        const file = relations.graph.files.get(from);
        return file ? relations.dependencies(file).map(({ node }) => node.path) : [];
      };
      const others = new Set(targets(other));
      return targets(own)
        .filter((to) => !others.has(to))
        .map((to) => ({ from, to }));
    });
  return { added: only(now, old), removed: only(old, now) };
}
