import { proxy, type Remote } from 'comlink';
import pLimit from 'p-limit';
import { hasCode } from '../../core/errors';
import type { Backtracked } from '../../core/query/backtrack';
import type { REGEX_TASKS, RegexLimits, RegexWorkers } from '../../core/query/matcher';
import { type Spawn, WorkerLink } from '../../threads/worker-link';

const IDLE_AFTER_MS = 30_000;
/** There are more workers than cores, so that the system shares the cores between a slow search and the next one. */
const WORKERS_PER_CORE = 3;

type Tasks = typeof REGEX_TASKS;

/** Each call has a worker to itself, since a regex can be stopped only by ending its worker. */
export function regexPool(size: number, spawn: Spawn): RegexWorkers {
  const idle = new Map<WorkerLink<Tasks>, ReturnType<typeof setTimeout>>();
  const limit = pLimit(WORKERS_PER_CORE * size);
  /** Gives undefined once the time is over. */
  const run = <T>(
    { timeoutMs, signal }: RegexLimits,
    use: (tasks: Remote<Tasks>) => Promise<T>,
  ): Promise<T | undefined> =>
    limit(async () => {
      signal?.throwIfAborted();
      const link = [...idle.keys()].at(-1) ?? new WorkerLink<Tasks>(spawn);
      const stop = (): void => void link.stop();
      clearTimeout(idle.get(link));
      idle.delete(link);
      signal?.addEventListener('abort', stop);
      try {
        return await link.call(use, timeoutMs);
      } catch (error) {
        signal?.throwIfAborted();
        if (!hasCode(error, 'worker-crashed')) throw error;
        return undefined;
      } finally {
        signal?.removeEventListener('abort', stop);
        idle.set(link, setTimeout(stop, IDLE_AFTER_MS));
      }
    });
  return {
    size,
    findLinear: (pattern, texts, limits) => run(limits, (tasks) => tasks.findLinear(pattern, texts)),
    async backtrack(pattern, texts, limits) {
      const reported: Backtracked[] = [];
      const report = proxy((found: Backtracked) => void reported.push(found));
      const found = await run(limits, (tasks) => tasks.backtrack(pattern, texts, report));
      return { found: found ?? reported.flat(), isWhole: found !== undefined };
    },
  };
}
