import { land, NO_PAGE, view } from '../../client/view';
import type { Repo } from '../../engine/api';
import { pullIn, pullView } from '../history/links';

/** Shows the view of the link that is waiting in that repo, or in none. */
export function landIn(repo: Repo | undefined): void {
  const { file, lines, heading, side, at, commit, compare, log, map, repo: address = '' } = view.get();
  if (!repo) return land({ ...NO_PAGE, file: undefined, in: undefined });
  const pull = pullIn(address)?.ref;
  land({
    ...{ file, lines, heading, side, at, commit, in: repo.id },
    ...{ compare: compare && repo.id, log: log && repo.id, map: map && repo.id },
    ...(pull && pullView(repo.id, pull)),
  });
}
