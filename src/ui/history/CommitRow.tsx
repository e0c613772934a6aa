import { FileClock, SearchCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import type { Highlighter } from '../../core/keyword/highlight';
import { shortCommit } from '../../core/wording';
import type { LogEntry, Repo } from '../../engine/api';
import { pieces } from '../code/pieces';
import { Ago } from '../controls/Ago';
import { useAction } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { commitView, searchRevision } from './links';
import './history.css';

interface Props {
  repo: Repo;
  commit: LogEntry;
  /** The file whose log this row is in, under the path that it had at this commit. */
  path?: string;
  highlight?: Highlighter;
  children?: ReactNode;
}

/** A line of a commit's message. It is prose, so its first letter decides its direction. */
export function MessageLine({ text, highlight }: { text: string; highlight?: Highlighter }): ReactNode {
  return <span dir="auto">{pieces(text, 0, text.length, [], highlight?.(text) ?? [])}</span>;
}

export function Byline({ commit: { id, author, email, authorTime } }: { commit: LogEntry }): ReactNode {
  return (
    <span className="dim byline">
      <code title={id}>{shortCommit(id)}</code> <span title={email}>{author}</span>, <Ago time={authorTime * 1000} />
    </span>
  );
}

export function CommitRow({ repo, commit, path, highlight, children }: Props): ReactNode {
  const search = useAction(() => searchRevision(repo, commit.id));
  return (
    <li className="commit">
      <div className="commit-text">
        <ViewLink className="commit-subject" to={commitView(repo.id, commit.id, path)}>
          <MessageLine text={commit.subject || '(no message)'} highlight={highlight} />
        </ViewLink>
        <Byline commit={commit} />
        {children}
        <Problem message={search.failure?.message} />
      </div>
      {commit.parents.length > 1 && <span className="badge">merge</span>}
      {path && (
        <ViewLink
          className="icon-link"
          title="The file at this commit"
          aria-label="The file at this commit"
          to={{ in: repo.id, file: path, at: commit.id, lines: undefined }}
        >
          <FileClock size={15} />
        </ViewLink>
      )}
      {!isOnTeam && (
        <IconButton
          icon={SearchCode}
          label="Index this commit and search it"
          spinning={search.pending}
          onClick={search.run}
        />
      )}
    </li>
  );
}
