import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { navigate } from '../../client/view';
import { fileName } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Place, Related } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { saveFile } from '../controls/download';
import { useAction, useLoaded } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { Diagram, type Picture } from './Diagram';
import { fullName, viewOf } from './PlaceLink';
import './graph.css';

const NEIGHBOURS_SHOWN = 10;

interface Drawn extends Picture {
  title: string;
  caption: string;
  /** For a folder's map: where it is, and its children that were not drawn. */
  folder?: string;
  others?: string[];
}

async function drawFolder(
  repoId: string,
  asked: string,
  enter: (folder: string) => void,
  open: (place: Place) => void,
): Promise<Drawn> {
  const { folder, nodes, edges, omitted } = await tidemark.folderMap(repoId, asked);
  return {
    title: 'Dependencies',
    flowsDown: true,
    folder,
    others: omitted.nodes,
    caption:
      nodes.length === 0
        ? 'There is no code here in a language whose imports are read.'
        : `An arrow points at what is used, and counts the dependencies between files.${omitted.edges ? ` ${counted(omitted.edges, 'arrow')} left out, as implied by others or as the weaker part of a circle.` : ''}`,
    nodes: nodes.map(({ path, isFolder, files }) => ({
      id: path,
      title: fileName(path) + (isFolder ? '/' : ''),
      note: isFolder ? counted(files, 'file') : 'file',
      strong: isFolder,
      open: () => (isFolder ? enter(path) : open({ name: path, kind: 'file', path, line: 1 })),
    })),
    edges: edges.map(({ from, to, count }) => ({ from, to, label: count > 1 ? String(count) : undefined })),
  };
}

async function drawNeighbourhood(repoId: string, around: Place, open: (place: Place) => void): Promise<Drawn> {
  const { place, callers, callees } = await tidemark.neighbourhood(
    repoId,
    around.path,
    around.kind === 'file' ? undefined : around.line,
  );
  const surest = (all: Related[]): Related[] =>
    all
      .toSorted((a, b) => Number(b.resolved) - Number(a.resolved) || Number(a.isTest) - Number(b.isTest))
      .slice(0, NEIGHBOURS_SHOWN);
  const [left, right] = [surest(callers), surest(callees)];
  const node = (id: string, shown: Place): Picture['nodes'][number] => ({
    id,
    title: fullName(shown),
    note: shown.kind === 'file' ? shown.path : fileName(shown.path),
    strong: shown === place,
    open: () => open(shown),
  });
  return {
    flowsDown: false,
    title: `Around ${fullName(place)}`,
    caption: `${left.length} of ${callers.length} that use it, and ${right.length} of ${callees.length} that it uses. A dashed arrow is a guess by name.`,
    nodes: [
      node('centre', place),
      ...left.map((caller, i) => node(`in${i}`, caller)),
      ...right.map((callee, i) => node(`out${i}`, callee)),
    ],
    edges: [
      ...left.map(({ resolved }, i) => ({ from: `in${i}`, to: 'centre', isGuess: !resolved })),
      ...right.map(({ resolved }, i) => ({ from: 'centre', to: `out${i}`, isGuess: !resolved })),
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
  const open = (place: Place): void => {
    navigate(viewOf(repoId, place));
    close();
  };
  const { value: drawn, failure } = useLoaded(
    () =>
      typeof subject === 'string'
        ? drawFolder(repoId, subject, setSubject, open)
        : drawNeighbourhood(repoId, subject, open),
    [repoId, subject],
  );
  const save = useAction(async () =>
    saveFile(
      'graph.json',
      new Blob([JSON.stringify(await tidemark.exportGraph(repoId))], { type: 'application/json' }),
    ),
  );
  const parts = drawn?.folder?.split('/').filter(Boolean);
  const otherFolders = drawn?.others?.filter((path) => !fileName(path).includes('.')) ?? [];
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
        {otherFolders.length > 0 && (
          <select aria-label="Folders not drawn" value="" onChange={({ target }) => setSubject(target.value)}>
            <option value="">Other folders</option>
            {otherFolders.map((path) => (
              <option key={path}>{path}</option>
            ))}
          </select>
        )}
        <button type="button" disabled={save.pending} onClick={save.run}>
          Export graph as JSON
        </button>
      </div>
      <Problem message={(failure ?? save.failure)?.message} />
      {drawn && <Diagram picture={drawn} />}
      <p className="dim">
        {drawn?.caption}{' '}
        {Boolean(drawn?.others?.length) &&
          `${counted(drawn?.others?.length ?? 0, 'less connected entry', 'less connected entries')} not drawn.`}
      </p>
    </Dialog>
  );
}
