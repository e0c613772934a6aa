import { proxy } from 'comlink';
import { hasCode } from '../../core/errors';
import type { Backtracked, backtrack } from '../../core/query/backtrack';
import type { SearchPorts } from '../../engine/ports';
import { type Spawn, WorkerLink } from '../../threads/worker-link';

/** A regex that runs away can be stopped only by ending its worker. */
export function backtrackInWorker(spawn: Spawn): SearchPorts['backtrack'] {
  const link = new WorkerLink<{ backtrack: typeof backtrack }>(spawn);
  return async (pattern, texts, timeoutMs) => {
    const reported: Backtracked[] = [];
    const report = proxy((found: Backtracked) => void reported.push(found));
    try {
      return { found: await link.call((worker) => worker.backtrack(pattern, texts, report), timeoutMs), isWhole: true };
    } catch (error) {
      if (!hasCode(error, 'worker-crashed')) throw error;
      return { found: reported.flat(), isWhole: false };
    }
  };
}
