/** Warns that a shared link's results or page come from a different commit than the one that its sender saw. */

import type { ReactNode } from 'react';
import { commitIfNotIndexed } from '../../client/address';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { navigate, view } from '../../client/view';
import { shortCommit } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function OtherCommit({ commit, repo }: { commit: string; repo: Repo | undefined }): ReactNode {
  const pin = useAction(async ({ id }: Repo) => {
    const pinned = (await tidemark.addRef(id, commit)).id;
    const { compare, log, map } = view.get();
    navigate({ in: pinned, on: pinned, compare: compare && pinned, log: log && pinned, map: map && pinned });
  });
  if (!repo || !commitIfNotIndexed(commit, repo)) return null;
  return (
    <>
      <div className="row new-version" role="status">
        <span>
          The link’s sender saw <code>{shortCommit(commit)}</code>, but the results here come from the index at{' '}
          <code>{shortCommit((repo.index ?? repo.lastBuild)?.commit ?? '')}</code>.
        </span>
        {!isOnTeam && (
          <button type="button" disabled={pin.pending} onClick={() => pin.run(repo)}>
            Index that commit too
          </button>
        )}
      </div>
      <Problem message={pin.failure?.message} />
    </>
  );
}
