import { GitBranch, Search, X } from 'lucide-react';
import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { closePage, type LineRange, navigate, type View } from '../../client/view';
import { qualifiedName } from '../../core/chunking/outline';
import { TidemarkError } from '../../core/errors';
import { filterText } from '../../core/query/tokens';
import { revisionName } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { IconButton } from '../controls/IconButton';
import { Notice } from '../controls/Notice';
import { PathLabel } from '../controls/PathLabel';
import { useSavedScroll, useVisitState } from '../controls/visit-hooks';
import { CommitRow } from './CommitRow';
import { Deepen, HistoryStatus, useHistory } from './HistoryStatus';
import { scopeText, startSearch } from './links';
import { pickRef } from './RefPicker';

const FIRST_PAGE = 100;

/** An update can move a symbol, so it is found by name. The link's lines only choose among symbols of that name. */
async function linesOfSymbol(repoId: string, path: string, name: string, [near]: LineRange): Promise<LineRange> {
  const [found] = (await tidemark.readFile(repoId, path)).definitions
    .filter((one) => qualifiedName(one) === name)
    .sort((a, b) => Math.abs(a.line - near) - Math.abs(b.line - near));
  if (!found) throw new TidemarkError('bad-argument', `${path} no longer defines ${name}.`);
  return [found.line, found.endLine];
}

export default function LogPage({
  repo,
  view: { of: path, range: typedRange, name, head: at },
  subject,
}: {
  repo: Repo;
  view: View;
  /** Identifies this log in the history entry's saved state. */
  subject: string;
}): ReactNode {
  const [limit = FIRST_PAGE, setLimit] = useVisitState<number>('log-limit', subject);
  const request = useHistory(
    async (signal) => {
      const lines =
        path && name && typedRange && !at ? await linesOfSymbol(repo.id, path, name, typedRange) : typedRange;
      return { lines, ...(await tidemark.history(repo.id, { path: path ?? repo.root, lines, at, limit, signal })) };
    },
    [limit, repo.index?.commit, typedRange && repo.index?.merkleRoot],
  );
  const range = request.value?.lines ?? typedRange;
  const log = request.value;
  const body = useSavedScroll<HTMLDivElement>('log', { subject, isComplete: log !== undefined });
  const search = (): void =>
    startSearch(`${scopeText(repo)}type:commit ${path ? `${filterText('path', `/${path}`)} ` : ''}`);
  return (
    <section className="log" aria-label="Log">
      <header className="pane-header">
        <h2>Log</h2>
        {name && <code className="clipped">{name}</code>}
        {path ? (
          <PathLabel path={range ? `${path}:${[...new Set(range)].join('–')}` : path} />
        ) : (
          <span className="clipped">{repo.name}</span>
        )}
        <span className="grow" />
        <button
          type="button"
          className="quiet"
          title="Start from another branch, tag or commit"
          disabled={range !== undefined}
          onClick={() => pickRef(repo, 'Log from', (head) => navigate({ head }))}
        >
          <GitBranch size={13} />
          {revisionName(at ?? repo.ref ?? 'HEAD')}
        </button>
        <IconButton icon={Search} label="Search these commits" onClick={search} />
        <IconButton icon={X} label="Close the log" onClick={closePage} />
      </header>
      <div ref={body} className="log-body">
        <HistoryStatus repo={repo} request={request} at={at} />
        <ul className="commits">
          {log?.commits.map((commit, i) => (
            <CommitRow key={commit.id} repo={repo} commit={commit} path={commit.path}>
              {i > 0 && commit.path !== log.commits[i - 1].path && (
                <span className="dim clipped">At that time named {commit.path}</span>
              )}
            </CommitRow>
          ))}
        </ul>
        {log?.notices.map((notice, i) => (
          <Notice key={notice}>
            {notice} {log.cut?.canDeepen && i === log.notices.length - 1 && <Deepen repoId={repo.id} at={at} />}
          </Notice>
        ))}
        {log?.hasMore && (
          <button type="button" disabled={log.commits.length < limit} onClick={() => setLimit(3 * limit)}>
            Show older commits
          </button>
        )}
      </div>
    </section>
  );
}
