/** The dependencies between a folder's children, in layers. */
import { remembered } from '../collections';
import { TidemarkError } from '../errors';
import { roleOf } from '../inclusion/role';
import { fileName, folderOf, isWithin, type RepoPath } from '../paths';
import type { Relations } from './relations';

/** If one sub-folder has at least the share `entersFrom` of the files, it is mapped in place of its parent. */
const FULL_SIZE = { mostNodes: 24, entersFrom: 1 };
const PACKAGE_INDEX = /^(__init__\.py|index\.[cm]?[jt]sx?|(mod|lib)\.rs)$/;

interface Arrow {
  from: RepoPath;
  to: RepoPath;
  count: number;
}

export interface FolderMap {
  /** This is deeper than the requested folder if that has only one child with code. */
  folder: RepoPath;
  nodes: { path: RepoPath; isFolder: boolean; files: number }[];
  /** The arrows that define the layers. */
  edges: Arrow[];
  /** The other arrows between `nodes`. */
  otherEdges: (Arrow & { why: 'implied' | 'circular' | 'type-only' | 'package-index' })[];
  /** The children left out to keep the map readable, and the number of arrows that are not in `edges`. */
  omitted: { nodes: RepoPath[]; edges: number };
}

interface WeightedArrow extends Arrow {
  weight: number;
  isBase: boolean;
}

export async function mapFolder(relations: Relations, folder: RepoPath, size = FULL_SIZE): Promise<FolderMap> {
  const childOf = (path: RepoPath): RepoPath => path.slice(0, path.indexOf('/', folder.length + 1) >>> 0);
  const within = [...relations.graph.source.files.values()].filter(({ path }) => isWithin(path, folder));
  if (within.length === 0 && folder !== '') throw new TidemarkError('unknown-file', `No indexed file is in ${folder}.`);
  const links = await relations.graph.source.linksOf(within);
  const code = within.filter((_, i) => links[i]);
  const source = code.filter(({ path, language }) => roleOf(path, language) === 'source');
  const files = source.length > 0 ? source : code;
  const nodes = new Map<RepoPath, FolderMap['nodes'][number] & { links: number }>();
  for (const { path } of files) {
    const child = childOf(path);
    remembered(nodes, child, () => ({ path: child, isFolder: child !== path, files: 0, links: 0 })).files++;
  }
  const main = [...nodes.values()].find((node) => node.isFolder && node.files >= size.entersFrom * files.length);
  if (main) return mapFolder(relations, main.path, size);

  const arrows = new Map<string, WeightedArrow>();
  for (const file of files)
    for (const { node, weight, isBase } of await relations.dependencies.of(file)) {
      const from = nodes.get(childOf(file.path));
      const to = isWithin(node.path, folder) ? nodes.get(childOf(node.path)) : undefined;
      if (!from || !to || from === to) continue;
      const arrow = remembered(arrows, `${from.path}\0${to.path}`, () => ({
        from: from.path,
        to: to.path,
        count: 0,
        weight: 0,
        isBase: false,
      }));
      arrow.count++;
      arrow.weight += weight;
      arrow.isBase ||= isBase;
      from.links++;
      to.links++;
    }
  const ranked = [...nodes.values()].sort((a, b) => b.links - a.links || b.files - a.files);
  const shown = new Set(ranked.slice(0, size.mostNodes).map(({ path }) => path));
  const isIndex = (path: RepoPath): boolean => folderOf(path) === folder && PACKAGE_INDEX.test(fileName(path));
  const { edges, otherEdges } = layered(
    [...arrows.values()].filter(({ from, to }) => shown.has(from) && shown.has(to)),
    isIndex,
  );
  return {
    folder,
    nodes: ranked.slice(0, size.mostNodes).map(({ path, isFolder, files }) => ({ path, isFolder, files })),
    edges,
    otherEdges,
    omitted: { nodes: ranked.slice(size.mostNodes).map(({ path }) => path), edges: arrows.size - edges.length },
  };
}

function leadsTo(arrows: readonly Arrow[], start: RepoPath, goal: RepoPath): boolean {
  const reached = new Set([start]);
  for (const at of reached) for (const { from, to } of arrows) if (from === at) reached.add(to);
  return reached.has(goal);
}

/** Adds arrows, inheritance first and then by weight, unless they close a cycle; then drops transitive ones. */
function layered(all: WeightedArrow[], isIndex: (path: RepoPath) => boolean): Pick<FolderMap, 'edges' | 'otherEdges'> {
  // In a tie, a node with many outgoing and few incoming arrows goes on top.
  const height = (path: RepoPath): number =>
    all.reduce(
      (sum, { from, to, weight }) => sum + Math.sign(weight) * (Number(from === path) - Number(to === path)),
      0,
    );
  const drop = ({ from, to }: Arrow): number => height(from) - height(to);
  const arrows = all.toSorted(
    (a, b) => Number(b.isBase) - Number(a.isBase) || b.weight - a.weight || drop(b) - drop(a),
  );
  const [forward, edges, otherEdges] = [[] as WeightedArrow[], [] as Arrow[], [] as FolderMap['otherEdges']];
  for (const arrow of arrows) {
    const { from, to, count, weight } = arrow;
    // A package's index file stays above its siblings, even if they import through it.
    const isUpward = isIndex(to) && all.some((other) => other.from === to);
    const why = weight === 0 ? 'type-only' : isUpward ? 'package-index' : leadsTo(forward, to, from) && 'circular';
    if (why) otherEdges.push({ from, to, count, why });
    else forward.push(arrow);
  }
  for (const arrow of forward) {
    const { from, to, count, isBase } = arrow;
    const isImplied =
      !isBase &&
      leadsTo(
        forward.filter((other) => other !== arrow),
        from,
        to,
      );
    if (isImplied) otherEdges.push({ from, to, count, why: 'implied' });
    else edges.push({ from, to, count });
  }
  return { edges, otherEdges };
}
