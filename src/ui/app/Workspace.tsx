import { lazy, type ReactNode, Suspense } from 'react';
import { view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { RepoList } from '../repos/RepoList';
import { Results } from '../search/Results';

const Viewer = lazy(() => import('../viewer/Viewer'));

export function Workspace({ repos }: { repos: Repo[] }): ReactNode {
  const { q, file, lines, in: repoId } = useObserved(view);
  const repo = repos.find(({ id }) => id === repoId);
  const isViewing = repo !== undefined && file !== undefined;
  return (
    <main className="workspace" data-front={isViewing ? 'viewer' : q ? 'results' : 'repos'}>
      <RepoList repos={repos} />
      <Results repos={repos} />
      {isViewing && (
        <Suspense fallback={<section className="viewer" />}>
          <Viewer repo={repo} path={file} lines={lines} />
        </Suspense>
      )}
    </main>
  );
}
