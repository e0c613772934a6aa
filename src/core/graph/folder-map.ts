import { remembered } from '../collections';
import { roleOf } from '../inclusion/role';
import { isWithin, type RepoPath } from '../paths';
import type { Relations } from './relations';

const MOST_NODES = 14;

export interface FolderMap {
  /** Deeper than the one asked for, where that has only one child with code. */
  folder: RepoPath;
  nodes: { path: RepoPath; isFolder: boolean; files: number }[];
  edges: { from: RepoPath; to: RepoPath; count: number }[];
  /** Children and dependencies that were left out to keep the picture readable. */
  omitted: { nodes: RepoPath[]; edges: number };
}

/** The dependencies between a folder's children: the best connected of them, and the edges that carry their structure. */
export function mapFolder(relations: Relations, folder: RepoPath): FolderMap {
  const childOf = (path: RepoPath): RepoPath => path.slice(0, path.indexOf('/', folder.length + 1) >>> 0);
  const code = [...relations.graph.files.values()].filter(({ path, links }) => links && isWithin(path, folder));
  const source = code.filter(({ path, language }) => roleOf(path, language) === 'source');
  const files = source.length > 0 ? source : code;
  const nodes = new Map<RepoPath, FolderMap['nodes'][number] & { links: number }>();
  for (const { path } of files)
    remembered(nodes, childOf(path), () => ({
      path: childOf(path),
      isFolder: childOf(path) !== path,
      files: 0,
      links: 0,
    })).files++;
  const [first] = nodes.values();
  if (nodes.size === 1 && first.isFolder) return mapFolder(relations, first.path);

  const edges = new Map<string, FolderMap['edges'][number]>();
  for (const file of files) {
    for (const { node } of relations.dependencies(file)) {
      const [from, to] = [
        nodes.get(childOf(file.path)),
        isWithin(node.path, folder) ? nodes.get(childOf(node.path)) : undefined,
      ];
      if (!from || !to || from === to) continue;
      remembered(edges, `${from.path}\0${to.path}`, () => ({ from: from.path, to: to.path, count: 0 })).count++;
      from.links++;
      to.links++;
    }
  }
  const ranked = [...nodes.values()].sort((a, b) => b.links - a.links || b.files - a.files);
  const shown = new Set(ranked.slice(0, MOST_NODES).map(({ path }) => path));
  const between = [...edges.values()]
    .filter(({ from, to }) => shown.has(from) && shown.has(to))
    .sort((a, b) => b.count - a.count);
  const drawn = skeleton(between);
  return {
    folder,
    nodes: ranked.slice(0, MOST_NODES).map(({ path, isFolder, files }) => ({ path, isFolder, files })),
    edges: drawn,
    omitted: { nodes: ranked.slice(MOST_NODES).map(({ path }) => path), edges: edges.size - drawn.length },
  };
}

/** Strongest first, leaves out an edge that would close a circle, and then one that a longer way already implies. */
function skeleton(edges: FolderMap['edges']): FolderMap['edges'] {
  const leadsTo = (among: FolderMap['edges'], start: RepoPath, goal: RepoPath): boolean => {
    const reached = new Set([start]);
    for (const at of reached) for (const { from, to } of among) if (from === at) reached.add(to);
    return reached.has(goal);
  };
  const forward: FolderMap['edges'] = [];
  for (const edge of edges) if (!leadsTo(forward, edge.to, edge.from)) forward.push(edge);
  return forward.filter(
    (edge) =>
      !leadsTo(
        forward.filter((other) => other !== edge),
        edge.from,
        edge.to,
      ),
  );
}
