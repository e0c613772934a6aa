import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { baseUrl, isRemote } from '../../core/models/choice';
import { byteSize, duration, grouped } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function ModelProgress({
  repo: { id, modelWork, settings, servingModel },
  onFix,
}: {
  repo: Repo;
  onFix?(): void;
}): ReactNode {
  const download = useObserved(state.modelDownload);
  const { model } = settings;
  const retry = useAction(() => tidemark.configure(id, { model }));
  const stop = useAction(() =>
    tidemark.configure(id, { model: isRemote(servingModel) ? { provider: 'built-in' } : servingModel }),
  );
  if (!modelWork || model.provider === 'built-in') return null;
  const { done, total, secondsLeft, waitingUntil, error } = modelWork;
  let note = secondsLeft === undefined ? '' : `about ${duration(secondsLeft)} left`;
  if (done === 0 && download?.name === model.name) note = `downloading, ${byteSize(download.bytes)}`;
  if (waitingUntil) note = `waiting for the provider until ${new Date(waitingUntil).toLocaleTimeString()}`;
  return (
    <div className="build-progress">
      <p className="repo-notes">
        {model.name}: {grouped(done)} of {grouped(total)} vectors{note && !error && `; ${note}`}
      </p>
      <progress aria-label="Vectors of the chosen model" max={total || 1} value={done} />
      {isRemote(model) && !error && (
        <p className="repo-notes row">
          <span className="grow">Sending code to {new URL(baseUrl(model)).host}</span>
          <button type="button" disabled={stop.pending} onClick={stop.run}>
            Stop sending
          </button>
        </p>
      )}
      <Problem message={(stop.failure ?? retry.failure ?? error)?.message}>
        <button type="button" disabled={retry.pending} onClick={retry.run}>
          Retry
        </button>
        {onFix && (
          <button type="button" onClick={onFix}>
            Model settings
          </button>
        )}
      </Problem>
    </div>
  );
}
