/** Compares two versions of a repo: their commits, files and symbols, one file's diff, and the affected code. */
import { type ReactNode, useEffect, useRef } from 'react';
import { tidemark } from '../../client/page-api';
import type { View } from '../../client/view';
import type { ChangedFile, CompareOptions, Comparison, Repo } from '../../engine/api';
import { useLoaded } from '../controls/hooks';
import { Notice } from '../controls/Notice';
import { Impact } from '../graph/Impact';
import { Progress } from '../graph/Progress';
import { ChangeLists, useFileFilter } from './ChangeLists';
import { CompareHeader } from './CompareHeader';
import { FileDiffPane } from './FileDiffPane';
import { HistoryStatus, useHistory } from './HistoryStatus';
import '../graph/graph.css';

interface Props {
  repo: Repo;
  repos: Repo[];
  view: View;
  /** A file that has been opened from here. It takes the place of the affected code. */
  viewer: ReactNode;
}

/** Pins the sides to the compared commits, so that later requests agree even if a branch moves. */
function pinned(sides: CompareOptions, { from, head }: Comparison): CompareOptions {
  if (from === undefined) return sides;
  return { against: from ? `ref:${from}` : 'parent', head: sides.head && (head.commit as string), direct: true };
}

function fileNamed({ files }: Comparison, name: string): ChangedFile | undefined {
  return files.find(({ path }) => path === name) ?? files.find(({ oldPath }) => oldPath === name);
}

export default function ComparePage({ repo, repos, view, viewer }: Props): ReactNode {
  const sides = { against: view.base ?? repo.usualBase, head: view.head, direct: view.direct };
  const indexState = `${repo.index?.commit} ${repo.index?.merkleRoot}`;
  const request = useHistory(
    (signal) => tidemark.compare(repo.id, { ...sides, signal }),
    [sides.against, !sides.head && indexState],
  );
  const comparison = request.value;
  const page = useRef<HTMLElement>(null);
  useEffect(() => page.current?.focus(), []);
  return (
    <section ref={page} className="compare" aria-label="Comparison" tabIndex={-1}>
      <CompareHeader repo={repo} repos={repos} sides={sides} comparison={comparison} />
      <div className="compare-notes">
        <HistoryStatus repo={repo} request={request} at={sides.head} />
        {comparison?.notices.map((notice) => (
          <Notice key={notice}>{notice}</Notice>
        ))}
        {comparison?.files.length === 0 && <p>No file differs.</p>}
        {comparison && view.diff && !fileNamed(comparison, view.diff) && (
          <Notice>{view.diff} is not among the changed files.</Notice>
        )}
      </div>
      {comparison && comparison.files.length + comparison.commits.length > 0 && (
        <Review
          repo={repo}
          view={view}
          viewer={viewer}
          comparison={comparison}
          sides={pinned(sides, comparison)}
          indexState={indexState}
        />
      )}
    </section>
  );
}

function Review({
  repo,
  view,
  viewer,
  comparison,
  sides,
  indexState,
}: Omit<Props, 'repos'> & { comparison: Comparison; sides: CompareOptions; indexState: string }): ReactNode {
  const changes = useLoaded(
    async (signal) => (repo.index ? tidemark.changes(repo.id, { ...sides, signal }) : undefined),
    [comparison, indexState],
  );
  const filter = useFileFilter(comparison.files);
  const file = (view.diff && fileNamed(comparison, view.diff)) || filter.files[0];
  const notices = changes.value?.notices.filter((notice) => !comparison.notices.includes(notice));
  return (
    <div className="compare-body">
      <ChangeLists
        repo={repo}
        comparison={comparison}
        changes={changes}
        filter={filter}
        current={file}
        isChosen={Boolean(view.diff)}
      />
      {file ? (
        <FileDiffPane
          key={file.path}
          repo={repo}
          sides={sides}
          comparison={comparison}
          file={file}
          files={filter.files}
          line={view.line}
        />
      ) : (
        <div className="grow" />
      )}
      {viewer || (
        <aside className="compare-affected" aria-label="Affected code">
          <h3>Affected code</h3>
          {repo.index ? (
            <Progress loaded={{ value: notices && { notices }, failure: changes.failure }} />
          ) : (
            <p className="dim">The affected code is shown once the repo has been indexed.</p>
          )}
          {changes.value && (
            <Impact
              repoId={repo.id}
              affected={changes.value.affected}
              files={changes.value.affectedFiles}
              tests={changes.value.tests}
              revisionOf={(path) => (comparison.files.some((one) => one.path === path) ? sides.head : undefined)}
              none="No code was found that uses what changed."
            />
          )}
        </aside>
      )}
    </div>
  );
}
