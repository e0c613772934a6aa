import pLimit from 'p-limit';
import { type Spawn, WorkerLink } from '../../threads/worker-link';
import type { Readers, ReaderTasks } from '../readers/readers';

const IDLE_AFTER_MS = 1000;

/** Starts workers as they are needed, and stops them all once none has had work for a while. */
export function readerPool(size: number, spawn: Spawn): Readers {
  const idle = Array.from({ length: size }, () => new WorkerLink<ReaderTasks>(spawn));
  const limit = pLimit(size);
  let timer: ReturnType<typeof setTimeout> | undefined;
  const stopAll = (): void => {
    for (const link of idle) void link.stop();
  };
  return {
    size,
    run: (use) =>
      limit(async () => {
        clearTimeout(timer);
        const link = idle.pop() as WorkerLink<ReaderTasks>;
        try {
          return await link.call((tasks) => use(tasks as unknown as ReaderTasks));
        } finally {
          if (idle.push(link) === size) timer = setTimeout(stopAll, IDLE_AFTER_MS);
        }
      }),
  };
}
