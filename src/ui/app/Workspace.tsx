import { lazy, type ReactNode, useSyncExternalStore } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';
import { RepoList } from '../repos/RepoList';
import { Results } from '../search/Results';
import { narrow } from './narrow';

const Viewer = lazy(() => import('../viewer/Viewer'));
const ComparePage = lazy(() => import('../history/ComparePage'));
const LogPage = lazy(() => import('../history/LogPage'));

function onWidthChange(listener: () => void): () => void {
  narrow.addEventListener('change', listener);
  return () => narrow.removeEventListener('change', listener);
}

export function Workspace({ repos }: { repos: Repo[] }): ReactNode {
  const shown = useObserved(view);
  const { q, file, lines, at, blame, in: repoId } = shown;
  const isNarrow = useSyncExternalStore(onWidthChange, () => narrow.matches);
  const repo = repos.find(({ id }) => id === repoId);
  const viewer = repo && file && (
    <Guarded name="The file" resetKey={file}>
      <Viewer key={repo.id} repo={repo} path={file} lines={lines} at={at} isBlamed={Boolean(blame)} />
    </Guarded>
  );
  const repoList = (
    <Guarded name="The repos">
      <RepoList repos={repos} />
    </Guarded>
  );
  const [compared, logged] = [shown.compare, shown.log].map((wanted) => repos.find(({ id }) => id === wanted));
  const pageKey = JSON.stringify([
    compared?.id,
    logged?.id,
    shown.base,
    shown.head,
    Boolean(shown.direct),
    shown.of,
    shown.range,
  ]);
  const results = logged ? (
    <Guarded name="The log" resetKey={pageKey}>
      <LogPage key={pageKey} repo={logged} view={shown} />
    </Guarded>
  ) : (
    <Guarded name="The results" resetKey={q}>
      <Results repos={repos} />
    </Guarded>
  );
  const layout = useDefaultLayout({
    id: 'tidemark.panes.v1',
    panelIds: ['repos', 'results', ...(viewer ? ['viewer'] : [])],
    onlySaveAfterUserInteractions: true,
  });

  return (
    <main className="workspace">
      <h1 className="unseen">Tidemark</h1>
      {compared ? (
        <Guarded name="The comparison" resetKey={pageKey}>
          <ComparePage key={pageKey} repo={compared} repos={repos} view={shown} viewer={viewer} />
        </Guarded>
      ) : isNarrow ? (
        <>
          {/* Kept, so that closing a file returns to the same place in the results. */}
          <div className={q || logged ? 'pane' : 'pane stacked'} hidden={Boolean(viewer)}>
            {!q && !logged && repoList}
            {results}
          </div>
          {viewer}
        </>
      ) : (
        <Group {...layout}>
          <Panel
            id="repos"
            className="pane"
            defaultSize={300}
            minSize={230}
            collapsible
            groupResizeBehavior="preserve-pixel-size"
          >
            {repoList}
          </Panel>
          <Separator className="divider" aria-label="Width of the repos" />
          <Panel id="results" className="pane" minSize={280}>
            {results}
          </Panel>
          {viewer && <Separator className="divider" aria-label="Width of the file" />}
          {viewer && (
            <Panel id="viewer" className="pane" defaultSize="46%" minSize={320}>
              {viewer}
            </Panel>
          )}
        </Group>
      )}
    </main>
  );
}
