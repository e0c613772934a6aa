import type { ReactNode } from 'react';
import { isNonDefaultRef } from '../../client/address';
import { isInSidePanel } from '../../client/host';
import { searchScope, view } from '../../client/view';
import { revisionName } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { ViewLink } from '../controls/ViewLink';

/** Tells the user when the view, rather than the query, restricts a search to a repo or a ref. */
export function SearchScope({ repos }: { repos: Repo[] }): ReactNode {
  const { repoId, preferredRepoId = repoId } = searchScope(useObserved(view));
  const repo = repos.find(({ id }) => id === preferredRepoId);
  if (!repo || repos.length === 1 || !(repoId || isNonDefaultRef(repo.id))) return null;
  const ref = revisionName(repo.ref ?? '');
  return repoId ? (
    <p className="dim">
      Only {repo.name} {ref} is searched{!isInSidePanel && ', as the link asks'}.{' '}
      <ViewLink className="link" to={{ alone: false }}>
        Search all repos
      </ViewLink>
    </p>
  ) : (
    <p className="dim">
      {repo.name} is searched on {ref}.
    </p>
  );
}
