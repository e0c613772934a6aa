/** For a file at a shared link's commit, says how far the ref has moved and links to the same lines at its head. */
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { LineRange } from '../../client/view';
import { counted, shortCommit } from '../../core/wording';
import type { Followed, Repo } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';
import { HistoryStatus, useHistory } from '../history/HistoryStatus';
import { compareView } from '../history/links';

interface Props {
  repo: Repo;
  path: string;
  lines: LineRange | undefined;
  commit: string;
  /** The file could not be read at that commit. The viewer shows the error. */
  isMissing: boolean;
}

export function LinkedCommit({ repo, path, lines, commit, isMissing }: Props): ReactNode {
  const request = useHistory(
    async (signal) => ({ lines, ...(await tidemark.follow(repo.id, path, { at: commit, lines, signal })) }),
    [repo.id, path, commit, String(lines), repo.freshness.headCommit],
  );
  const { value: followed } = request;
  const place = String(followed?.lines) === String(lines) ? followed?.place : undefined;
  return (
    <div className="revision-bar">
      <span role="status">
        {isMissing ? 'The link is to' : 'As the link’s sender saw it, at'} <code>{shortCommit(commit)}</code>.{' '}
        {followed &&
          [describeRefMove(followed), describeFileChange(followed, path, Boolean(lines)), ...followed.notices].join(
            ' ',
          )}
      </span>
      {followed && place && followed.ahead + followed.behind > 0 && (
        <ViewLink
          className="link"
          to={{
            file: place.path,
            lines: place.lines,
            at: followed.head.commit === repo.index?.commit ? undefined : followed.head.commit,
          }}
        >
          {!lines ? 'The file' : place.change === 'removed' ? 'That place' : 'These lines'} at the head
        </ViewLink>
      )}
      {followed && followed.ahead > 0 && (
        <ViewLink
          className="link"
          to={compareView(repo.id, {
            base: `ref:${commit}`,
            head: followed.head.commit,
            direct: true,
            diff: followed.place?.path ?? path,
          })}
        >
          What changed
        </ViewLink>
      )}
      {(request.failure || followed?.ahead === 0) && (
        <ViewLink className="link" to={{ at: undefined, lines: undefined }}>
          The indexed file
        </ViewLink>
      )}
      {!isMissing && <HistoryStatus repo={repo} request={request} at={commit} />}
    </div>
  );
}

function describeRefMove({ head: { name }, ahead, behind }: Followed): string {
  if (behind === 0)
    return ahead > 0
      ? `${name} has moved ${counted(ahead, 'commit')} since.`
      : `That is the head of ${name}, which this index is behind.`;
  return `${name} no longer has that commit: it lacks ${counted(behind, 'commit')} of the link’s, and has ${ahead} that the link lacks.`;
}

function describeFileChange({ place, ahead, behind }: Followed, path: string, hasLines: boolean): string {
  if (ahead + behind === 0) return '';
  if (!place) return 'The file is gone there.';
  const what = hasLines
    ? {
        same: 'These lines are the same there',
        changed: 'These lines have changed',
        removed: 'These lines were removed',
      }
    : { same: 'The file is the same there', changed: 'The file has changed', removed: '' };
  return `${what[place.change]}${place.path === path ? '' : `, and the file is now ${place.path}`}.`;
}
