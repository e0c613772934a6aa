import { type ReactNode, useState } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';
import { Byline, MessageLine } from '../history/CommitRow';
import { HistoryDownload, useHistory } from '../history/HistoryStatus';
import { commitView } from '../history/links';

const SHOWN = 5;

/** A remote's history must be downloaded, so unless the user chose this repo, a button only offers to do that. */
export function RecentCommits({ repo, isChosen }: { repo: Repo; isChosen: boolean }): ReactNode {
  const [isPressed, setPressed] = useState(false);
  const mayDownload = isPressed || (isChosen && !repo.awaitsConsent);
  const { value, failure, retry } = useHistory(
    async (signal) =>
      mayDownload || (await tidemark.holdsHistory(repo.id))
        ? tidemark.history(repo.id, { path: repo.root, limit: SHOWN, signal }).then(({ commits }) => commits)
        : null,
    [repo.index?.commit, mayDownload],
  );
  return (
    <section aria-label="Recent commits">
      <h3>Recent commits</h3>
      <HistoryDownload repoId={repo.id} />
      {value?.map((commit) => (
        <ViewLink
          key={commit.id}
          className="home-row two-lines"
          to={commitView(repo.id, commit.id)}
          title={commit.subject}
        >
          <span className="clipped">
            <MessageLine text={commit.subject || '(no message)'} />
          </span>
          <Byline commit={commit} />
        </ViewLink>
      ))}
      {failure && <p className="dim">{failure.message}</p>}
      {(failure || (value === null && !mayDownload)) && (
        <button type="button" onClick={failure ? retry : () => setPressed(true)}>
          Download the commits
        </button>
      )}
    </section>
  );
}
