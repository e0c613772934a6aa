import type { ReactNode } from 'react';
import type { Highlighter } from '../../core/keyword/highlight';
import type { CommitHit, Repo } from '../../engine/api';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { CommitRow, MessageLine } from './CommitRow';
import { commitView } from './links';

const FILES_SHOWN = 4;

interface Props {
  commits: CommitHit[];
  repos: Repo[];
  highlight: Highlighter;
  /** The query has words, so a commit that contains none of them matched by meaning. */
  isRanked: boolean;
}

export function CommitHits({ commits, repos, highlight, isRanked }: Props): ReactNode {
  const isOfSeveral = commits.some(({ repoId }) => repoId !== commits[0].repoId);
  return (
    <ul className="commits">
      {commits.map((commit) => {
        const { id, repoId, subject, body, files = [] } = commit;
        const repo = repos.find((one) => one.id === repoId);
        const line = body.split('\n').find((row) => highlight(row).length > 0);
        return (
          repo && (
            <CommitRow key={repoId + id} repo={repo} commit={commit} highlight={highlight}>
              {isOfSeveral && <span className="dim">{repo.name}</span>}
              {line && (
                <span className="dim clipped">
                  <MessageLine text={line} highlight={highlight} />
                </span>
              )}
              {isRanked && !line && highlight(subject).length === 0 && <span className="badge">by meaning</span>}
              {files.slice(0, FILES_SHOWN).map(({ path, added, removed }) => (
                <ViewLink key={path} className="row" to={commitView(repoId, id, path)}>
                  <PathLabel path={path} />
                  {added > 0 && <span className="badge good">{added} added</span>}
                  {removed > 0 && <span className="badge bad">{removed} removed</span>}
                </ViewLink>
              ))}
              {files.length > FILES_SHOWN && <span className="dim">and {files.length - FILES_SHOWN} more</span>}
            </CommitRow>
          )
        );
      })}
    </ul>
  );
}
