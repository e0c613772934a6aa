/** Converts the code graph's answers to the nodes and edges of a diagram. */
import type { View } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import type { FolderMap } from '../../core/graph/folder-map';
import { fileName } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Neighbourhood, Place, Related } from '../../engine/api';
import { mapView, viewOf } from './links';

const NEIGHBOURS_SHOWN = 10;

interface Arrow {
  from: string;
  to: string;
  label?: string;
  isDashed?: boolean;
}

export interface Picture {
  flowsDown: boolean;
  caption: string;
  nodes: { id: string; title: string; note: string; strong: boolean; to: Partial<View> }[];
  edges: Arrow[];
  /** These edges are drawn only on request, and do not affect the layout. */
  otherEdges?: Arrow[];
}

export function folderPicture(
  repoId: string,
  { nodes, edges, otherEdges }: FolderMap,
  { hasCounts = true } = {},
): Picture {
  const label = (count: number): string | undefined => (hasCounts && count > 1 ? String(count) : undefined);
  return {
    flowsDown: true,
    caption:
      nodes.length === 0
        ? 'There is no code here in a language whose imports are read.'
        : 'An arrow points at what is used, and counts the dependencies between files. The other arrows are implied by these, close a cycle, are type-only imports, or lead to the package’s index file.',
    nodes: nodes.map(({ path, isFolder, files }) => ({
      id: path,
      title: fileName(path) + (isFolder ? '/' : ''),
      note: isFolder ? counted(files, 'file') : '',
      strong: isFolder,
      to: isFolder ? mapView(repoId, path) : viewOf(repoId, { kind: 'file', path, line: 1 }),
    })),
    edges: edges.map(({ from, to, count }) => ({ from, to, label: label(count) })),
    otherEdges: otherEdges.map(({ from, to, count, why }) => ({
      from,
      to,
      label: label(count),
      isDashed: why !== 'implied',
    })),
  };
}

export function neighbourhoodPicture(repoId: string, { place, callers, callees }: Neighbourhood): Picture {
  const surest = (all: Related[]): Related[] =>
    all
      .toSorted((a, b) => Number(b.resolved) - Number(a.resolved) || Number(a.isTest) - Number(b.isTest))
      .slice(0, NEIGHBOURS_SHOWN);
  const [left, right] = [surest(callers), surest(callees)];
  const node = (id: string, shown: Place): Picture['nodes'][number] => ({
    id,
    title: qualifiedName(shown),
    note: shown.kind === 'file' ? shown.path : fileName(shown.path),
    strong: shown === place,
    to: viewOf(repoId, shown),
  });
  return {
    flowsDown: false,
    caption: `${left.length} of ${callers.length} that use it, and ${right.length} of ${callees.length} that it uses. A dashed arrow is likely, and not certain.`,
    nodes: [
      node('centre', place),
      ...left.map((caller, i) => node(`in${i}`, caller)),
      ...right.map((callee, i) => node(`out${i}`, callee)),
    ],
    edges: [
      ...left.map(({ resolved }, i) => ({ from: `in${i}`, to: 'centre', isDashed: !resolved })),
      ...right.map(({ resolved }, i) => ({ from: 'centre', to: `out${i}`, isDashed: !resolved })),
    ],
  };
}
