import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import type { Repo, SearchResult } from '../../engine/api';
import { showRepo } from '../app/linked-dialogs';
import { useAction } from '../controls/hooks';
import { Notice } from '../controls/Notice';
import { Deepen } from '../history/HistoryStatus';

export function Notices({
  result: { hits, notes, leftOut },
  repos,
}: {
  result: SearchResult;
  repos: Repo[];
}): ReactNode {
  const repair = useAction(() => Promise.all(leftOut.damagedRepos.map((id) => tidemark.verify(id))));
  const withSkipped = repos.filter(({ id }) => leftOut.files.some(({ repoId }) => repoId === id));
  // Notes are deduplicated: repos of one name can have the same note, and duplicate keys leave stale rows in React.
  return (
    [...new Map(notes.map((note) => [note.message, note])).values()]
      // The page needs no note about capped hits: more load on scrolling, and the results bar has the count.
      .filter(({ kind }) => kind !== 'capped')
      .map(({ kind, message, canDeepen }) => (
        <Notice key={message} isQuiet={kind === 'left-out' && hits.length > 0}>
          {message} {canDeepen && <Deepen repoId={canDeepen} />}
          {kind === 'damaged' && !isOnTeam && (
            <button type="button" className="link" disabled={repair.pending} onClick={repair.run}>
              Repair
            </button>
          )}
          {kind === 'left-out' &&
            withSkipped.map(({ id, name }) => (
              <button
                key={id}
                type="button"
                className="link"
                onClick={() => showRepo(id, 'Files', { skippedOnly: true })}
              >
                {withSkipped.length > 1 ? `List those of ${name}` : 'List them'}
              </button>
            ))}
        </Notice>
      ))
  );
}
