import { lazy, type ReactNode } from 'react';
import type { View } from '../../client/view';
import type { Repo } from '../../engine/api';
import { Guarded } from '../controls/Guarded';

const ComparePage = lazy(() => import('../history/ComparePage'));
const LogPage = lazy(() => import('../history/LogPage'));
const MapPage = lazy(() => import('../graph/MapPage'));

interface Props {
  /** The repo that the comparison, log or map is about. */
  repo: Repo;
  repos: Repo[];
  view: View;
  viewer?: ReactNode;
}

/** A comparison, a log or a map. */
export function Page({ repo, repos, view, viewer }: Props): ReactNode {
  const { compare, log, map, base, head, direct, of, range } = view;
  const key = JSON.stringify([compare, log, map, base, head, Boolean(direct), of, range]);
  const [name, page] =
    compare === repo.id
      ? ['The comparison', <ComparePage key={key} {...{ repo, repos, view, viewer }} />]
      : log === repo.id
        ? ['The log', <LogPage key={key} repo={repo} view={view} subject={key} />]
        : ['The map', <MapPage key={repo.id} repo={repo} view={view} />];
  return (
    <Guarded name={name} resetKey={key}>
      {page}
    </Guarded>
  );
}
