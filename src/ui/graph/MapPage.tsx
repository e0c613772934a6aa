import { Download, X } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { closePage, type View } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { fileName } from '../../core/paths';
import { counted } from '../../core/wording';
import type { Repo, WithNotices } from '../../engine/api';
import { saveFile } from '../controls/download';
import { useAction, useLoaded } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import Diagram from './Diagram';
import { mapView, viewOf } from './links';
import { Progress } from './Progress';
import { folderPicture, neighbourhoodPicture, type Picture } from './pictures';

interface Drawn extends WithNotices {
  /** Identifies the request that this map answers. */
  subject: string;
  picture: Picture;
  /** The symbol or file in the middle. */
  centre?: string;
  /** On a folder's map, `folder` is its path and `others` are the children that were not drawn. */
  folder?: string;
  others?: string[];
}

export default function MapPage({ repo, view }: { repo: Repo; view: View }): ReactNode {
  const { of, around, range, name } = view;
  const subject = JSON.stringify([of, around, range, name]);
  const { value, failure } = useLoaded(
    async (signal): Promise<Drawn> => {
      if (around) {
        const found = await tidemark.neighbourhood(repo.id, around, range?.[0], { name, depth: 0, signal });
        const picture = neighbourhoodPicture(repo.id, found);
        return { subject, picture, notices: found.notices, centre: qualifiedName(found.place) };
      }
      const map = await tidemark.folderMap(repo.id, of, { signal });
      const { folder, notices, omitted } = map;
      return { subject, picture: folderPicture(repo.id, map), notices, folder, others: omitted.nodes };
    },
    [subject, repo.index?.merkleRoot],
  );
  const drawn = value?.subject === subject ? value : undefined;
  const [showsAll, setShowsAll] = useState(false);
  const save = useAction(async () =>
    saveFile(
      'graph.json',
      new Blob([JSON.stringify(await tidemark.exportGraph(repo.id))], { type: 'application/json' }),
    ),
  );
  const parts = (drawn?.folder ?? of ?? '').split('/').filter(Boolean);
  const otherArrows = drawn?.picture.otherEdges?.length ?? 0;
  return (
    <section className="map" aria-label="Map" tabIndex={-1}>
      <header className="pane-header">
        <h2>Map</h2>
        <nav className="breadcrumb" aria-label="Folders">
          {[repo.name, ...parts].map((part, depth) => {
            const folder = parts.slice(0, depth).join('/');
            return (
              <ViewLink key={folder} to={mapView(repo.id, folder)}>
                {part}
              </ViewLink>
            );
          })}
          {drawn?.centre && <strong>Around {drawn.centre}</strong>}
        </nav>
        <IconButton icon={Download} label="Export graph as JSON" disabled={save.pending} onClick={save.run} />
        <IconButton icon={X} label="Close the map" onClick={closePage} />
      </header>
      {drawn && <Diagram picture={drawn.picture} showsAll={showsAll} current={view.file} />}
      <footer className="stack">
        <Problem message={save.failure?.message} />
        <Progress loaded={{ value: drawn, failure }} />
        {otherArrows > 0 && (
          <label className="check">
            <input type="checkbox" checked={showsAll} onChange={({ target }) => setShowsAll(target.checked)} />
            Show {counted(otherArrows, 'other arrow')}
          </label>
        )}
        <p className="dim">{drawn?.picture.caption}</p>
        {drawn?.others && drawn.others.length > 0 && (
          <p className="row">
            <span className="dim">Not drawn, since they have fewer dependencies:</span>
            {drawn.others.map((path) => (
              <ViewLink
                key={path}
                className="link"
                to={
                  fileName(path).includes('.')
                    ? viewOf(repo.id, { kind: 'file', path, line: 1 })
                    : mapView(repo.id, path)
                }
              >
                {fileName(path)}
              </ViewLink>
            ))}
          </p>
        )}
      </footer>
    </section>
  );
}
