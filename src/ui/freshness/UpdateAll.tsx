import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { useAction } from '../controls/hooks';

export function UpdateAll({ repos }: { repos: Repo[] }): ReactNode {
  const stale = repos.filter(({ freshness }) => freshness.verdict === 'stale');
  // Failures are ignored here, since each repo's card shows its own.
  const update = useAction(() => Promise.allSettled(stale.map(({ id }) => tidemark.update(id))));
  if (isOnTeam || stale.length === 0 || repos.length === 1) return null;
  return (
    <button type="button" className="quiet" disabled={update.pending} onClick={update.run}>
      Update all
    </button>
  );
}
