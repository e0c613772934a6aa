import { land, NO_PAGE, view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { hasHistory, pullIn, pullView } from '../history/links';

/** Shows the view of the link that is waiting in that repo, or in none. */
export function landIn(repo: Repo | undefined): void {
  if (!repo) {
    land({ ...NO_PAGE, file: undefined, in: undefined });
    return;
  }
  const {
    q,
    all,
    file,
    lines,
    heading,
    side,
    at,
    commit,
    compare,
    base,
    log,
    map,
    head,
    repo: address = '',
  } = view.get();
  const pull = pullIn(address)?.ref;
  // A log's lines and a comparison's files are those of the sender's commit.
  const pinsPage = commit && !head && (log || (compare && base)) && hasHistory(repo) && commit !== repo.index?.commit;
  land({
    ...{ file, lines, heading, side, at, commit, in: repo.id },
    ...{ compare: compare && repo.id, log: log && repo.id, map: map && repo.id },
    ...(q.trim() && !all && { on: repo.id, alone: true }),
    ...(pinsPage && { head: commit, commit: file && commit }),
    ...(pull && pullView(repo.id, pull)),
  });
}
