import type { ReactNode } from 'react';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { pickArchive, pickUpload, reconnect } from '../repos/local-files';
import { problemOf } from './problem';

type Step = [label: string, run: () => Promise<unknown>];

/** Returns the action that brings this repo up to date, if one is needed. */
function nextStep(repo: Repo): Step | undefined {
  const { id, source, index, lastBuild, freshness, awaitsConsent, updateError } = repo;
  const problem = problemOf(repo)?.code;
  if (problem === 'no-permission') return ['Reconnect', () => reconnect(id)];
  if (awaitsConsent) return ['Check', () => tidemark.check(id)];
  if (problem === 'needs-archive') return ['Open the zip', () => pickArchive(id)];
  if (source.kind === 'upload') return ['Pick again', () => pickUpload(id)];
  if (!index) return [lastBuild?.status === 'cancelled' ? 'Resume' : 'Retry', () => tidemark.update(id)];
  if (source.kind === 'archive' || source.kind === 'import') return ['Open a newer one', () => pickArchive(id)];
  return freshness.hint || updateError ? ['Update', () => tidemark.update(id)] : undefined;
}

export function UpdateButton({ repo, run }: { repo: Repo; run(step: () => Promise<unknown>): void }): ReactNode {
  const step = !isOnTeam && nextStep(repo);
  return (
    step && (
      <button
        type="button"
        className={repo.freshness.verdict === 'stale' ? 'primary' : undefined}
        onClick={() => run(step[1])}
      >
        {step[0]}
      </button>
    )
  );
}
