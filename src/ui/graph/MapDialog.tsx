import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { fileName } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Place, Related } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { saveFile } from '../controls/download';
import { useAction, useLoaded } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { Diagram, type Picture } from './Diagram';
import { viewOf } from './PlaceLink';
import { Progress } from './Progress';
import { surroundingsOf } from './surroundings';
import './graph.css';

const NEIGHBOURS_SHOWN = 10;

interface Drawn extends Picture {
  title: string;
  caption: string;
  notices: string[];
  /** For a folder's map: where it is, and its children that were not drawn. */
  folder?: string;
  others?: string[];
}

async function drawFolder(
  repoId: string,
  asked: string,
  { enter, open, signal }: { enter(folder: string): void; open(place: Place): void; signal: AbortSignal },
): Promise<Drawn> {
  const { folder, nodes, edges, otherEdges, omitted, notices } = await tidemark.folderMap(repoId, asked, { signal });
  const label = (count: number): string | undefined => (count > 1 ? String(count) : undefined);
  return {
    title: 'Dependencies',
    flowsDown: true,
    folder,
    notices,
    others: omitted.nodes,
    caption:
      nodes.length === 0
        ? 'There is no code here in a language whose imports are read.'
        : 'An arrow points at what is used, and counts the dependencies between files. The other arrows are implied by these, close a circle, hold for types only, or lead to the package’s index.',
    otherEdges: otherEdges.map(({ from, to, count, why }) => ({
      from,
      to,
      label: label(count),
      isDashed: why !== 'implied',
    })),
    nodes: nodes.map(({ path, isFolder, files }) => ({
      id: path,
      title: fileName(path) + (isFolder ? '/' : ''),
      note: isFolder ? counted(files, 'file') : 'file',
      strong: isFolder,
      open: () => (isFolder ? enter(path) : open({ name: path, kind: 'file', path, line: 1 })),
    })),
    edges: edges.map(({ from, to, count }) => ({ from, to, label: label(count) })),
  };
}

async function drawNeighbourhood(
  repoId: string,
  around: Place,
  open: (place: Place) => void,
  signal: AbortSignal,
): Promise<Drawn> {
  const { place, callers, callees, notices } = await surroundingsOf(repoId, around, { depth: 0, signal });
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
    open: () => open(shown),
  });
  return {
    flowsDown: false,
    notices,
    title: `Around ${qualifiedName(place)}`,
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

export default function MapDialog({
  repoId,
  first,
  close,
}: {
  repoId: string;
  first: string | Place;
  close(): void;
}): ReactNode {
  const [subject, setSubject] = useState(first);
  const [showsAll, setShowsAll] = useState(false);
  const open = (place: Place): void => {
    navigate(viewOf(repoId, place));
    close();
  };
  const { value: drawn, failure } = useLoaded(
    (signal) =>
      typeof subject === 'string'
        ? drawFolder(repoId, subject, { enter: setSubject, open, signal })
        : drawNeighbourhood(repoId, subject, open, signal),
    [repoId, subject],
  );
  const save = useAction(async () =>
    saveFile(
      'graph.json',
      new Blob([JSON.stringify(await tidemark.exportGraph(repoId))], { type: 'application/json' }),
    ),
  );
  const parts = drawn?.folder?.split('/').filter(Boolean);
  return (
    <Dialog title={drawn?.title ?? 'Map'} size="full" onClose={close}>
      <div className="row">
        {parts &&
          ['Top', ...parts].map((name, depth) => (
            <button
              key={parts.slice(0, depth).join('/')}
              type="button"
              className="quiet"
              aria-pressed={depth === parts.length}
              onClick={() => setSubject(parts.slice(0, depth).join('/'))}
            >
              {name} /
            </button>
          ))}
        <span className="grow" />
        {drawn?.otherEdges && drawn.otherEdges.length > 0 && (
          <label className="check">
            <input type="checkbox" checked={showsAll} onChange={({ target }) => setShowsAll(target.checked)} />
            Show {counted(drawn.otherEdges.length, 'other arrow')}
          </label>
        )}
        <button type="button" disabled={save.pending} onClick={save.run}>
          Export graph as JSON
        </button>
      </div>
      <Problem message={save.failure?.message} />
      <Progress loaded={{ value: drawn, failure }} />
      {drawn && <Diagram picture={drawn} showsAll={showsAll} />}
      <p className="dim">{drawn?.caption}</p>
      {drawn?.others && drawn.others.length > 0 && (
        <p className="not-drawn">
          <span className="dim">Not drawn, being less connected:</span>
          {drawn.others.map((path) => (
            <button
              key={path}
              type="button"
              className="quiet"
              onClick={() =>
                fileName(path).includes('.') ? open({ name: path, kind: 'file', path, line: 1 }) : setSubject(path)
              }
            >
              {fileName(path)}
            </button>
          ))}
        </p>
      )}
    </Dialog>
  );
}
