import type { ReactNode } from 'react';
import { historyBoundaryNotice } from '../../core/wording';
import type { BlameRange } from '../../engine/api';
import { ViewLink } from '../controls/ViewLink';
import { Byline, MessageLine } from './CommitRow';
import { Deepen } from './HistoryStatus';
import { commitView } from './links';

/** The commit that a line comes from. */
export function BlameCard({
  repoId,
  range,
  line,
  showsBody,
}: {
  repoId: string;
  range: BlameRange;
  line: number;
  showsBody?: boolean;
}): ReactNode {
  const { commit, origin, before, cut, startLine } = range;
  if (!commit || !origin) return <span className="dim">Not committed yet</span>;
  return (
    <>
      <ViewLink
        className="commit-subject"
        to={{ ...commitView(repoId, commit.id, origin.path), line: `R${origin.line + line - startLine}` }}
      >
        <MessageLine text={commit.subject} />
      </ViewLink>
      <Byline commit={commit} />
      {showsBody && commit.body && <pre dir="auto">{commit.body}</pre>}
      {before && (
        <ViewLink className="link" to={{ file: before.path, at: before.commit, lines: [before.line, before.line] }}>
          Blame before this change
        </ViewLink>
      )}
      {cut && (
        <span className="dim">
          It may be older. {historyBoundaryNotice(cut)} {cut.canDeepen && <Deepen repoId={repoId} />}
        </span>
      )}
    </>
  );
}
