import type { SentenceModel } from '../../engine/ports';
import { WorkerLink } from '../../threads/worker-link';

/** A model in a worker of its own. With `restAfterMs`, the worker and its memory go when it has been idle that long. */
export function modelInWorker(spawn: () => Worker, restAfterMs?: number): SentenceModel {
  const link = new WorkerLink<SentenceModel>(spawn);
  let calls = 0;
  let restTimer: ReturnType<typeof setTimeout> | undefined;
  return {
    async embed(text) {
      clearTimeout(restTimer);
      calls++;
      try {
        return await link.call((model) => model.embed(text));
      } finally {
        if (--calls === 0 && restAfterMs) restTimer = setTimeout(() => link.stop(), restAfterMs);
      }
    },
  };
}
