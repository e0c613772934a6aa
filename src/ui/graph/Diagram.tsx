import { graphlib, layout } from '@dagrejs/dagre';
import { Controls, type Edge, MarkerType, type Node, Position, ReactFlow } from '@xyflow/react';
import { type ReactNode, useMemo } from 'react';
import '@xyflow/react/dist/style.css';

const SIZE = { width: 176, height: 42 };

interface Arrow {
  from: string;
  to: string;
  label?: string;
  isDashed?: boolean;
}

export interface Picture {
  flowsDown: boolean;
  nodes: { id: string; title: string; note: string; strong: boolean; open(): void }[];
  edges: Arrow[];
  /** They have no say in the layout. */
  otherEdges?: Arrow[];
}

function arrange(
  { nodes, edges, otherEdges = [], flowsDown }: Picture,
  showsAll: boolean,
): { nodes: Node[]; edges: Edge[] } {
  const graph = new graphlib.Graph().setGraph({
    rankdir: flowsDown ? 'TB' : 'LR',
    nodesep: flowsDown ? 24 : 12,
    ranksep: flowsDown ? 32 : 140,
  });
  for (const { id } of nodes) graph.setNode(id, { ...SIZE });
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);
  return {
    nodes: nodes.map(({ id, title, note, strong, open }) => ({
      id,
      ...SIZE,
      position: { x: graph.node(id).x, y: graph.node(id).y },
      sourcePosition: flowsDown ? Position.Bottom : Position.Right,
      targetPosition: flowsDown ? Position.Top : Position.Left,
      className: strong ? 'strong' : undefined,
      data: {
        label: (
          <button type="button" className="nopan" title={`${title} (${note})`} onClick={open}>
            <span className="clipped">{title}</span>
            <small className="clipped dim">{note}</small>
          </button>
        ),
      },
    })),
    edges: [...edges, ...(showsAll ? otherEdges : [])].map(({ from, to, label, isDashed }) => ({
      id: `${from} ${to}`,
      source: from,
      target: to,
      label,
      style: isDashed ? { strokeDasharray: 4 } : undefined,
      markerEnd: { type: MarkerType.ArrowClosed, width: 18, height: 18 },
    })),
  };
}

export function Diagram({ picture, showsAll }: { picture: Picture; showsAll: boolean }): ReactNode {
  const arranged = useMemo(() => arrange(picture, showsAll), [picture, showsAll]);
  return (
    <div className="diagram">
      <ReactFlow
        key={arranged.nodes.map(({ id }) => id).join()}
        {...arranged}
        fitView
        fitViewOptions={{ maxZoom: 1.1, padding: 0.04 }}
        minZoom={0.3}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
      >
        <Controls showInteractive={false} />
      </ReactFlow>
    </div>
  );
}
