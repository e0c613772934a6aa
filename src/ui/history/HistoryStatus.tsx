/** Loads history, and shows why it is not there yet: a download, a failure, or a history that is too shallow. */

import { type DependencyList, type ReactNode, useReducer } from 'react';
import { WHERE_KEPT } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import type { Failure } from '../../core/errors';
import type { Repo } from '../../engine/api';
import { confirm } from '../controls/confirm';
import { useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { ProgressBar } from '../repos/BuildProgress';
import { RepoFix } from '../repos/RepoFix';
import './history.css';

export interface HistoryRequest<T> {
  value?: T;
  failure?: Failure;
  retry(): void;
}

export function useHistory<T>(
  load: (signal: AbortSignal) => Promise<T>,
  dependencies: DependencyList,
): HistoryRequest<T> {
  const [tries, retry] = useReducer((count: number) => count + 1, 0);
  const epoch = useObserved(state.historyEpoch);
  const { value, failure } = useLoaded(load, [...dependencies, tries, epoch]);
  return { value, failure, retry };
}

export function HistoryDownload({ repoId }: { repoId: string }): ReactNode {
  const progress = useObserved(state.historyProgress)[repoId];
  return (
    progress && <ProgressBar subject="History: " progress={progress} cancel={() => tidemark.cancelHistory(repoId)} />
  );
}

export function HistoryStatus({
  repo,
  request,
  at,
}: {
  repo: Repo;
  request: HistoryRequest<unknown>;
  at?: string;
}): ReactNode {
  const isDownloading = Boolean(useObserved(state.historyProgress)[repo.id]);
  const { value, failure, retry } = request;
  if (isDownloading) return <HistoryDownload repoId={repo.id} />;
  if (failure)
    return (
      <Problem message={failure.message}>
        {failure.limit === 'history' ? (
          <Deepen repoId={repo.id} at={at} />
        ) : (
          <RepoFix failure={failure} repo={repo} retry={retry} />
        )}
        <button type="button" onClick={retry}>
          Try again
        </button>
      </Problem>
    );
  return (
    value === undefined && (
      <p className="dim" role="status">
        Reading the history…
      </p>
    )
  );
}

export function Deepen({ repoId, at }: { repoId: string; at?: string }): ReactNode {
  const ask = (): void =>
    confirm({
      title: 'Download more history?',
      consequence: `This can be up to 256 MB at a time, and is kept ${WHERE_KEPT} until the repo is removed.`,
      verb: 'Download',
      isHarmless: true,
      whileActing: <HistoryDownload repoId={repoId} />,
      act: () =>
        tidemark.deepenHistory(repoId, { at }).finally(() => state.historyEpoch.set(state.historyEpoch.get() + 1)),
    });
  return (
    <button type="button" className="link" onClick={ask}>
      Download more
    </button>
  );
}
