/** Lays out the panes. A pane with nothing to show is left out, so that the code gets more room. */
import { lazy, type ReactNode, useDeferredValue, useEffect } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { isNarrow } from '../../client/narrow';
import { isAsLoaded, steadyView } from '../../client/view';
import type { Repo } from '../../engine/api';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';
import { Home } from '../home/Home';
import { useFolding } from '../repos/folding';
import { RepoList } from '../repos/RepoList';
import { RepoRail } from '../repos/RepoRail';
import { Results } from '../search/Results';
import { rescueFocus } from './focus';
import { Page } from './Page';

const Viewer = lazy(() => import('../viewer/Viewer'));

const FOCUS_CHECK_DELAY_MS = 300;

export function Workspace({ repos }: { repos: Repo[] }): ReactNode {
  const shown = useObserved(steadyView);
  const narrow = useObserved(isNarrow);
  // biome-ignore lint/correctness/useExhaustiveDependencies: any navigation can lose the focus
  useEffect(() => {
    const timer = setTimeout(() => isAsLoaded() || rescueFocus(), FOCUS_CHECK_DELAY_MS);
    return () => clearTimeout(timer);
  }, [shown]);
  const repoWith = (wanted: string | undefined): Repo | undefined => repos.find(({ id }) => id === wanted);
  const [repo, compared, logged, mapped] = [shown.in, shown.compare, shown.log, shown.map].map(repoWith);
  const paged = compared ?? logged ?? mapped;
  const hasQuery = shown.q.trim() !== '';
  const hasList = Boolean(paged || hasQuery);
  const viewer = repo && shown.file && (
    <Guarded name="The file" resetKey={shown.file}>
      <Viewer
        key={repo.id}
        repo={repo}
        path={shown.file}
        view={shown}
        hasRoom={!narrow && (!hasList || Boolean(shown.full))}
      />
    </Guarded>
  );
  const isHome = !hasList && !viewer;
  // The home page stays for one more render, so that switching panes does not delay the first keystroke.
  const lingers = useDeferredValue(isHome) && !viewer && !paged;
  const home = isHome || lingers ? (repo ?? repos[0]) : undefined;
  const current = (paged ?? home ?? (viewer ? repo : undefined))?.id;
  const [isFolded, setFolded] = useFolding(Boolean(viewer || compared));
  const repoList = (
    <Guarded name="The repos">
      {isFolded && !narrow ? (
        <RepoRail repos={repos} current={current} onUnfold={() => setFolded(false)} />
      ) : (
        <RepoList
          repos={repos}
          current={current}
          showsOnlyCurrent={narrow && repo !== undefined}
          onFold={narrow ? undefined : () => setFolded(true)}
        />
      )}
    </Guarded>
  );

  const guarded = (name: string, resetKey: unknown, pane: ReactNode): ReactNode => (
    <Guarded name={name} resetKey={resetKey}>
      {pane}
    </Guarded>
  );
  let main: ReactNode;
  if (paged) main = <Page repo={paged} repos={repos} view={shown} viewer={viewer} />;
  else if (hasQuery && !home) main = guarded('The results', shown, <Results repos={repos} />);
  else if (home)
    main = guarded(
      'The repo’s page',
      home.id,
      <Home key={home.id} repo={home} isChosen={home === repo} above={narrow && repoList} />,
    );
  const beside = !compared && viewer;

  const layout = useDefaultLayout({
    id: 'tidemark.panes.v1',
    panelIds: Object.entries({ repos: !isFolded, results: main, viewer: beside }).flatMap(([id, has]) =>
      has ? id : [],
    ),
    onlySaveAfterUserInteractions: true,
  });
  return (
    <main className="workspace">
      <h1 className="unseen">Tidemark</h1>
      {narrow ? (
        <>
          {/* This pane stays mounted under the file, so that closing the file returns to the same position. */}
          <div className="pane">{main}</div>
          {beside}
        </>
      ) : (
        <>
          {isFolded && repoList}
          <Group {...layout}>
            {!isFolded && (
              <Panel
                id="repos"
                className="pane"
                defaultSize={290}
                minSize={230}
                groupResizeBehavior="preserve-pixel-size"
              >
                {repoList}
              </Panel>
            )}
            {!isFolded && <Separator className="divider" aria-label="Width of the repos" />}
            {main && (
              <Panel id="results" className="pane" minSize={280}>
                {main}
              </Panel>
            )}
            {main && beside && <Separator className="divider" aria-label="Width of the file" />}
            {beside && (
              <Panel
                id="viewer"
                className="pane"
                defaultSize={main ? (isFolded ? '63%' : '50%') : undefined}
                minSize={320}
              >
                {beside}
              </Panel>
            )}
          </Group>
        </>
      )}
    </main>
  );
}
