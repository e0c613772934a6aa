/** Follows a file or its lines from some commit to the head of the repo's ref. */
import { followLines } from '../../core/history/follow-lines';
import { withRenames } from '../../core/history/renames';
import type { RepoPath } from '../../core/paths';
import { grouped } from '../../core/wording';
import type { Followed, FollowOptions } from '../api';
import { sideOf } from './compare';
import { readTextAt } from './log';
import { inIndex, inRepository, type OpenedHistory, resolveRevision, tipOf } from './revisions';

export async function followPlace(
  opened: OpenedHistory,
  path: RepoPath,
  { at, lines }: FollowOptions,
): Promise<Followed> {
  const { history, repo } = opened;
  const from = await tipOf(opened, at);
  const before = await readTextAt(opened, path, from);
  const head = await resolveRevision(history, 'ref' in repo.source ? repo.source.ref : 'HEAD');
  const notices = head.staleBecause ? [`The head is taken as it was last seen. ${head.staleBecause}`] : [];
  const moved = {
    head: sideOf(head),
    ahead: (await history.divergence(from, head.commit)).count,
    behind: (await history.divergence(head.commit, from)).count,
    notices,
  };

  let later: RepoPath | undefined = inRepository(history, path);
  if (!(await history.blobAt(head.commit, later))) {
    const candidates = (await history.changes(from, head.commit)).filter(
      (change) => !change.before || change.path === later,
    );
    if (candidates.length > history.limits.files)
      notices.push(`More than ${grouped(history.limits.files)} files were added, so a rename was not looked for.`);
    const changes = candidates.length > history.limits.files ? [] : await withRenames(candidates, history);
    later = changes.find(({ oldPath }) => oldPath === later)?.path;
  }
  if (later === undefined) return moved;
  const laterPath = inIndex(history, later);
  const after = await readTextAt(opened, laterPath, head.commit);
  const change = before === after ? 'same' : 'changed';
  return { ...moved, place: { path: laterPath, ...(lines ? followLines(before, after, lines) : { change }) } };
}
