import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { byteSize, grouped, timeLeft } from '../../core/wording';
import type { Progress } from '../../engine/api';
import { useAction, useObserved } from '../controls/hooks';

const PHASES: Record<Progress['phase'], string> = {
  connecting: 'Connecting',
  downloading: 'Downloading',
  unpacking: 'Unpacking objects',
  listing: 'Listing files',
  reading: 'Indexing text (stage 1 of 2)',
  indexing: 'Indexing files',
  embedding: 'Embedding chunks',
  saving: 'Saving',
};

function amount({ phase, done, total, secondsLeft }: Progress): string {
  if (phase === 'downloading') return byteSize(done);
  if (total) return `${grouped(done)} of ${grouped(total)}${secondsLeft ? `, ${timeLeft(secondsLeft)}` : ''}`;
  return done > 0 ? grouped(done) : '';
}

export function BuildProgress({ repoId }: { repoId: string }): ReactNode {
  const progress = useObserved(state.progress)[repoId] ?? { phase: 'connecting', done: 0 };
  return <ProgressBar progress={progress} cancel={() => tidemark.cancel(repoId)} />;
}

/** For the folded list of repos. */
export function BriefProgress({ repoId }: { repoId: string }): ReactNode {
  const progress = useObserved(state.progress)[repoId];
  if (!progress?.total) return null;
  return (
    <span className="brief-progress dim figures" title={`${PHASES[progress.phase]} ${amount(progress)}`}>
      {Math.floor(100 * (progress.share ?? progress.done / progress.total))}%
    </span>
  );
}

export function ProgressBar({
  subject,
  progress,
  cancel: stop,
}: {
  subject?: string;
  progress: Progress;
  cancel(): Promise<void>;
}): ReactNode {
  const cancel = useAction(stop);
  // On a first visit the model must be downloaded before the first chunk is embedded.
  const awaitsModel = progress.phase === 'embedding' && progress.done === 0;
  return (
    <div className="build-progress">
      <div className="repo-state">
        <span>
          <span role="status">
            {subject}
            {awaitsModel ? 'Loading the model' : PHASES[progress.phase]}
          </span>{' '}
          <span className="dim figures">{!awaitsModel && amount(progress)}</span>
        </span>
        {!isOnTeam && (
          <button type="button" className="quiet" disabled={cancel.pending} onClick={cancel.run}>
            Cancel
          </button>
        )}
      </div>
      <progress
        aria-label={PHASES[progress.phase]}
        value={progress.total && !awaitsModel ? (progress.share ?? progress.done / progress.total) : undefined}
      />
    </div>
  );
}
