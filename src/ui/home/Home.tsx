/** A repo's home page: what it is, how it is laid out, and where to start reading. */
import { lazy, type ReactNode, useDeferredValue, useMemo, useState } from 'react';
import { isNarrow } from '../../client/narrow';
import { fileName } from '../../core/paths';
import { counted, shortCommit } from '../../core/wording';
import type { Overview, Repo } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { Ago } from '../controls/Ago';
import { Guarded } from '../controls/Guarded';
import { useObserved, useSharedAction } from '../controls/hooks';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { useSavedScroll } from '../controls/visit-hooks';
import { mapView, viewOf } from '../graph/links';
import { folderPicture } from '../graph/pictures';
import { openActions } from '../repos/repo-actions';
import { RecentSearches, SearchTips } from '../search/SearchTips';
import { Languages } from './Languages';
import { RecentCommits } from './RecentCommits';
import { useOverview } from './use-overview';
import './home.css';

const Diagram = lazy(() => import('../graph/Diagram'));
const Readme = lazy(() => import('./Readme'));

interface Props {
  repo: Repo;
  /** The user chose this repo. If false, it is shown only because it is the first. */
  isChosen: boolean;
  /** Content above the page, which scrolls with it. */
  above: ReactNode;
}

export function Home({ repo, isChosen, above }: Props): ReactNode {
  const { value, failure } = useOverview(repo);
  // The page renders whenever the query is cleared, so the overview is deferred to keep typing fast.
  const overview = useDeferredValue(value ?? null, null);
  const [hasReadme, setHasReadme] = useState(false);
  const isComplete = overview !== null && (hasReadme || !overview.readme);
  const page = useSavedScroll<HTMLDivElement>('home', { subject: repo.id, isComplete });
  return (
    <div ref={page} className="home" tabIndex={-1}>
      {above}
      <section className="home-page" aria-label="Repo’s home" aria-busy={!isComplete && !failure}>
        <Heading repo={repo} />
        <div className="home-side">
          <SearchTips hasSample={repo.source.kind === 'sample'} />
          {overview && <Languages languages={overview.languages} />}
          {overview && <StartingPoints repoId={repo.id} overview={overview} />}
          {overview && repo.hasHistory && <RecentCommits repo={repo} isChosen={isChosen} />}
          <RecentSearches />
        </div>
        <div className="home-main">
          {failure && <p className="dim">There is no overview. {failure.message}</p>}
          {!repo.index && <p className="dim">Its README and map appear once it is indexed. Search works meanwhile.</p>}
          {overview && (
            <Guarded name="The map and the README">
              <MapCard repoId={repo.id} map={overview.map} />
              {overview.readme && <Readme repo={repo} path={overview.readme} onShown={setHasReadme} />}
            </Guarded>
          )}
          {overview && !overview.readme && <p className="dim">No README is in the index.</p>}
        </div>
      </section>
    </div>
  );
}

function Heading({ repo }: { repo: Repo }): ReactNode {
  const { id, name, ref, root, index, lastBuild, freshness, via } = repo;
  const act = useSharedAction();
  return (
    <header>
      <div className="grow">
        <h2>{name}</h2>
        {index && (
          <p className="dim">
            {ref !== index.commit && ref}{' '}
            {index.commit && <code title={index.commit}>{shortCommit(index.commit)}</code>}
            {(ref || index.commit) && ' · '}
            {counted(index.files, 'file')}
            {root && ` in ${root}/`}
            {Boolean(freshness.uncommittedFiles) && ` · ${freshness.uncommittedFiles} uncommitted`} ·{' '}
            <button type="button" className="link" title="Show its builds" onClick={() => showRepo(id, 'Builds')}>
              <span>
                built <Ago time={index.builtAt} />
                {lastBuild?.status === 'ok' && ` in ${((lastBuild.durationMs ?? 0) / 1000).toFixed(1)} s`}
              </span>
            </button>
            {via && ` · through the ${via.kind} at ${via.host}`}
          </p>
        )}
      </div>
      <div className="row">
        {openActions(repo, act.run).map(({ icon: Icon, label, run }, i) => (
          <button key={label} type="button" className={i === 0 ? 'primary' : undefined} onClick={run}>
            <Icon size={14} /> {label}
          </button>
        ))}
      </div>
      <Problem message={act.failure?.message} />
    </header>
  );
}

function StartingPoints({ repoId, overview }: { repoId: string; overview: Overview }): ReactNode {
  const { entryPoints, entryPointCount, mostUsed, notices } = overview;
  return (
    <>
      <section aria-label="Entry points">
        <h3>Entry points</h3>
        {entryPoints.map(({ path, line, role }) => (
          <ViewLink
            key={path}
            className="home-row"
            to={viewOf(repoId, { path, line: line ?? 1, kind: line ? 'function' : 'file' })}
          >
            <PathLabel path={path} />
            <span className="dim figures">{role}</span>
          </ViewLink>
        ))}
        {entryPointCount === 0 && <p className="dim">None was found in a manifest or as a main function.</p>}
        {entryPointCount > entryPoints.length && (
          <p className="dim">and {entryPointCount - entryPoints.length} more in deeper folders</p>
        )}
      </section>
      <section aria-label="Most used">
        <h3>
          Most used <span className="dim">estimated from imports and names</span>
        </h3>
        {mostUsed.map((symbol) => (
          <ViewLink
            key={symbol.path + symbol.name}
            className="home-row"
            to={viewOf(repoId, symbol)}
            title={`${symbol.kind} in ${symbol.path}`}
          >
            <code className="clipped">{symbol.name}</code>
            <span className="dim clipped grow">{fileName(symbol.path)}</span>
            <span className="dim figures">{counted(symbol.users, 'file')}</span>
          </ViewLink>
        ))}
        {mostUsed.length === 0 && <p className="dim">No source file was found to use another’s symbols.</p>}
        {notices.map((notice) => (
          <p key={notice} className="dim">
            {notice}
          </p>
        ))}
      </section>
    </>
  );
}

function MapCard({ repoId, map }: { repoId: string; map: Overview['map'] }): ReactNode {
  const picture = useMemo(() => map && folderPicture(repoId, map, { hasCounts: false }), [repoId, map]);
  const narrow = useObserved(isNarrow);
  if (picture?.nodes.length === 0) return null;
  return (
    <section className="card" aria-label="Map of the imports">
      <header className="pane-header">
        <h3>Map{map?.folder && ` of ${map.folder}/`}</h3>
        <span className="dim clipped grow">
          {map
            ? `${map.omitted.nodes.length > 0 ? `${map.nodes.length} of ${map.nodes.length + map.omitted.nodes.length} parts, ` : ''}by imports alone`
            : 'too large to draw automatically'}
        </span>
        <ViewLink className="link" to={mapView(repoId, map?.folder)}>
          Open it
        </ViewLink>
      </header>
      {picture && !narrow && <Diagram picture={picture} isStatic />}
    </section>
  );
}
