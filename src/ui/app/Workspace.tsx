import { lazy, type ReactNode, useSyncExternalStore } from 'react';
import { Group, Panel, Separator, useDefaultLayout } from 'react-resizable-panels';
import { view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';
import { RepoList } from '../repos/RepoList';
import { Results } from '../search/Results';

const Viewer = lazy(() => import('../viewer/Viewer'));
const narrow = matchMedia('(width < 860px)');

function onWidthChange(listener: () => void): () => void {
  narrow.addEventListener('change', listener);
  return () => narrow.removeEventListener('change', listener);
}

export function Workspace({ repos }: { repos: Repo[] }): ReactNode {
  const { q, file, lines, in: repoId } = useObserved(view);
  const isNarrow = useSyncExternalStore(onWidthChange, () => narrow.matches);
  const repo = repos.find(({ id }) => id === repoId);
  const viewer = repo && file && (
    <Guarded name="The file" resetKey={file}>
      <Viewer key={repo.id} repo={repo} path={file} lines={lines} />
    </Guarded>
  );
  const repoList = (
    <Guarded name="The repos">
      <RepoList repos={repos} />
    </Guarded>
  );
  const results = (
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
      {isNarrow ? (
        <>
          {/* Kept, so that closing a file returns to the same place in the results. */}
          <div className={q ? 'pane' : 'pane stacked'} hidden={Boolean(viewer)}>
            {!q && repoList}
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
