import { graphlib, layout } from '@dagrejs/dagre';
import {
  Controls,
  type Edge,
  MarkerType,
  type Node,
  Position,
  ReactFlow,
  type ReactFlowInstance,
  type Viewport,
} from '@xyflow/react';
import { type ReactNode, useEffect, useMemo, useRef, useState } from 'react';
import { isNarrow } from '../../client/narrow';
import { keep, recall } from '../../client/visits';
import { displayText } from '../../core/bidi';
import { useObserved } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';
import type { Picture } from './pictures';
import '@xyflow/react/dist/style.css';
import './graph.css';

const CHARACTER_PX = 7.6;
const MAX_STATIC_HEIGHT_PX = 380;
const CENTRED: [number, number] = [0.5, 0.5];
const FIT = { maxZoom: 1.1, padding: '16px' } as const;

type Zoom = Viewport & { width: number };

interface Props {
  picture: Picture;
  showsAll?: boolean;
  /** The path of the open file. */
  current?: string;
  /** Turns off panning and zooming, so that the wheel and touch scroll the surrounding page. */
  isStatic?: boolean;
}

function arrange(
  { nodes, edges, otherEdges = [], flowsDown }: Picture,
  showsAll: boolean,
  hasTouchTargets: boolean,
): { nodes: Node[]; edges: Edge[]; height: number } {
  const graph = new graphlib.Graph().setGraph({
    rankdir: flowsDown ? 'TB' : 'LR',
    nodesep: flowsDown ? 20 : 12,
    ranksep: flowsDown ? (edges.some(({ label }) => label) ? 40 : 24) : 70,
  });
  // The nodes of a folder's map have one line of text. Those around a symbol need a second, for the file.
  const sizeOf = (title: string, note: string): { width: number; height: number } =>
    flowsDown
      ? { width: Math.min(240, 28 + CHARACTER_PX * (title.length + note.length)), height: hasTouchTargets ? 46 : 28 }
      : { width: 190, height: 44 };
  for (const { id, title, note } of nodes) graph.setNode(id, sizeOf(title, note));
  for (const { from, to } of edges) graph.setEdge(from, to, {});
  layout(graph);
  return {
    height: graph.graph().height ?? 0,
    nodes: nodes.map(({ id, title, note, strong, to }) => ({
      id,
      ...sizeOf(title, note),
      position: { x: graph.node(id).x, y: graph.node(id).y },
      sourcePosition: flowsDown ? Position.Bottom : Position.Right,
      targetPosition: flowsDown ? Position.Top : Position.Left,
      className: strong ? 'strong' : undefined,
      data: {
        label: (
          <ViewLink className="nopan" title={`${title} ${note}`} to={to}>
            <span className="clipped">{title}</span>
            <small className="clipped dim">{note}</small>
          </ViewLink>
        ),
      },
    })),
    edges: [...edges, ...(showsAll ? otherEdges : [])].map(({ from, to, label, isDashed }) => ({
      id: `${from} ${to}`,
      source: from,
      target: to,
      label,
      // The library writes this attribute itself, outside our JSX.
      ariaLabel: displayText(`Edge from ${from} to ${to}`),
      style: isDashed ? { strokeDasharray: 4 } : undefined,
      markerEnd: { type: MarkerType.ArrowClosed, width: 18, height: 18 },
    })),
  };
}

export default function Diagram({ picture, showsAll = false, current, isStatic = false }: Props): ReactNode {
  const narrow = useObserved(isNarrow);
  const { nodes, edges, height } = useMemo(() => arrange(picture, showsAll, narrow), [picture, showsAll, narrow]);
  const marked = useMemo(
    (): Node[] => nodes.map((node) => ({ ...node, selected: node.id === current })),
    [nodes, current],
  );
  const [flow, setFlow] = useState<Pick<ReactFlowInstance, 'fitView' | 'getViewport' | 'setViewport'>>();
  const frame = useRef<HTMLDivElement>(null);
  const subject = nodes.map(({ id }) => id).join();
  // On a phone the diagram is not shrunk to fit, since its nodes would be too small to read or tap.
  const fit = useMemo(() => ({ ...FIT, ...(narrow && { minZoom: 1 }) }), [narrow]);
  // The diagram is refitted on resize, since a file that opens beside it takes over half of its width.
  useEffect(() => {
    const observer = new ResizeObserver(([{ target }]) => {
      const kept = isStatic ? undefined : recall<Zoom>('map', subject);
      requestAnimationFrame(() => (kept?.width === target.clientWidth ? flow?.setViewport(kept) : flow?.fitView(fit)));
    });
    observer.observe(frame.current as HTMLElement);
    return () => observer.disconnect();
  }, [flow, fit, subject, isStatic]);
  const keepZoom = (viewport: Viewport): void =>
    void (frame.current && keep('map', subject, { ...viewport, width: frame.current.clientWidth }));
  // Only a viewport that the user has set is saved. An automatic fit is computed again each time.
  const keepSoon = (): void => void setTimeout(() => flow && keepZoom(flow.getViewport()));
  return (
    <div
      ref={frame}
      className={isStatic ? 'diagram still' : 'diagram'}
      data-flows-down={picture.flowsDown || undefined}
      style={isStatic ? { height: Math.min(MAX_STATIC_HEIGHT_PX, height + 48) } : undefined}
    >
      <ReactFlow
        key={subject}
        nodes={marked}
        edges={edges}
        onInit={setFlow}
        nodeOrigin={CENTRED}
        fitView
        fitViewOptions={fit}
        onMoveEnd={(event, viewport) => event && keepZoom(viewport)}
        minZoom={0.2}
        panOnDrag={!isStatic}
        zoomOnScroll={!isStatic}
        preventScrolling={!isStatic}
        nodesDraggable={false}
        nodesConnectable={false}
        nodesFocusable={false}
        edgesFocusable={false}
        panActivationKeyCode={null}
        deleteKeyCode={null}
      >
        {!isStatic && (
          <Controls showInteractive={false} onZoomIn={keepSoon} onZoomOut={keepSoon} onFitView={keepSoon} />
        )}
      </ReactFlow>
    </div>
  );
}
