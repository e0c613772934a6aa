import type { CodeSymbol } from '../../core/graph/graph';
import type { Relations } from '../../core/graph/relations';
import { compareSymbols } from '../../core/graph/symbol-changes';
import { docKeyOf } from '../../core/segment/segment';
import { type Delta, diffTrees, listFiles } from '../../core/snapshot/merkle';
import type { Changes } from '../api';
import type { Library } from '../search/library';
import type { Graphs, Version } from './graphs';
import { affectedOf, placeOf } from './places';

/** '' for a path that the version does not have. */
export async function textsIn(
  library: Library,
  { tree, recipe }: Version,
  paths: readonly string[],
): Promise<string[]> {
  const wanted = new Set(paths);
  const files = listFiles(tree).filter(({ path }) => wanted.has(path));
  const texts = await library.texts(files.map((file) => docKeyOf(file, recipe)));
  const byPath = new Map(files.map(({ path }, i) => [path, texts[i].text]));
  return paths.map((path) => byPath.get(path) ?? '');
}

export async function changesBetween(
  library: Library,
  graphs: Graphs,
  before: Version,
  after: Version,
): Promise<Changes> {
  const files = diffTrees(before.tree, after.tree);
  const paths = Object.values(files).flat();
  const [old, now] = await Promise.all([graphs.of(before), graphs.of(after)]);
  const [oldTexts, newTexts] = await Promise.all([before, after].map((version) => textsIn(library, version, paths)));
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
