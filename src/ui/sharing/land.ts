import { land, NO_PAGE, view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { parsePullUrl, pullView } from '../history/links';

/** Opens the pending shared link's view in `repo`. Without a repo, it dismisses the link. */
export function openLinkIn(repo: Repo | undefined): void {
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
  const pull = parsePullUrl(address)?.ref;
  // A log's line range and a comparison's files refer to the sender's commit, so that becomes the head.
  const pinsPage = commit && !head && (log || (compare && base)) && repo.hasHistory && commit !== repo.index?.commit;
  land({
    ...{ file, lines, heading, side, at, commit, in: repo.id },
    ...{ compare: compare && repo.id, log: log && repo.id, map: map && repo.id },
    ...(q.trim() && !all && { on: repo.id, alone: true }),
    ...(pinsPage && { head: commit, commit: file && commit }),
    ...(pull && pullView(repo.id, pull)),
  });
}
