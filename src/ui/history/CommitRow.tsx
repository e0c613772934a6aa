import { FileClock, SearchCode } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import type { Highlighter } from '../../core/keyword/highlight';
import { shortCommit } from '../../core/wording';
import type { LogEntry, Repo } from '../../engine/api';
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
  /** The file that it is listed for, under its name at that time. */
  path?: string;
  highlight?: Highlighter;
  children?: ReactNode;
}

export function Marked({ text, highlight }: { text: string; highlight?: Highlighter }): ReactNode {
  const spans = highlight?.(text) ?? [];
  return (
    <>
      {spans.map(([start, end], i) => (
        <span key={start}>
          {text.slice(spans[i - 1]?.[1] ?? 0, start)}
          <mark>{text.slice(start, end)}</mark>
        </span>
      ))}
      {text.slice(spans.at(-1)?.[1] ?? 0)}
    </>
  );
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
          <Marked text={commit.subject || '(no message)'} highlight={highlight} />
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
