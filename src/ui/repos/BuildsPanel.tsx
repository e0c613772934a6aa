import { type ReactNode, useState } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { clockTime, counted, shortCommit } from '../../core/wording';
import type { Repo, Verification } from '../../engine/api';
import { useAction, useLoaded } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { BuildProgress } from './BuildProgress';

const TONES = { ok: 'good', failed: 'bad', running: 'warn', cancelled: '' };

function verdict({ problems, repair }: Verification): string {
  if (!repair) return 'The index is whole: its Merkle root matches and every record is there.';
  return `${problems.join(' ')} ${repair.status === 'ok' ? 'Repaired.' : 'The repair did not finish.'}`;
}

export function BuildsPanel({ repo: { id, index, lastBuild } }: { repo: Repo }): ReactNode {
  const { value: builds } = useLoaded(() => tidemark.builds(id), [id, lastBuild]);
  const [verification, setVerification] = useState<Verification>();
  const rebuild = useAction(() => tidemark.rebuild(id));
  const verify = useAction(() => tidemark.verify(id).then(setVerification));
  const isBusy = rebuild.pending || verify.pending;
  return (
    <section>
      {index && (
        <p>
          {counted(index.files, 'file')} in {counted(index.chunks, 'chunk')}
          {index.commit && `, at ${shortCommit(index.commit)}`}
        </p>
      )}
      {!isOnTeam && (
        <div className="row">
          <button type="button" disabled={isBusy} onClick={verify.run}>
            Verify
          </button>
          <button type="button" disabled={isBusy} onClick={rebuild.run}>
            Rebuild
          </button>
          <span className="dim" role="status">
            {verification
              ? verdict(verification)
              : 'A rebuild or a repair reads the source as it is now, so it also updates. The present index answers meanwhile.'}
          </span>
        </div>
      )}
      {lastBuild?.status === 'running' && <BuildProgress repoId={id} />}
      <Problem message={(rebuild.failure ?? verify.failure)?.message} />
      <ul className="rows">
        {builds?.map(({ status, startedAt, durationMs, commit, parsedFiles, embeddedChunks, error }) => (
          <li key={startedAt}>
            <span className={`badge ${TONES[status]}`}>{status}</span>
            <time className="figures" dateTime={startedAt}>
              {clockTime(startedAt)}
            </time>
            {commit && <code>{shortCommit(commit)}</code>}
            {error && <span>{error.message}</span>}
            <span className="dim reason">
              {counted(parsedFiles, 'file')} parsed, {counted(embeddedChunks, 'chunk')} embedded
              {durationMs !== null && `, ${(durationMs / 1000).toFixed(1)} s`}
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
