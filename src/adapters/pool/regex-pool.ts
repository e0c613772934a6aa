import { proxy, type Remote } from 'comlink';
import pLimit, { type LimitFunction } from 'p-limit';
import { remembered } from '../../core/collections';
import { hasCode } from '../../core/errors';
import type { Backtracked } from '../../core/query/backtrack';
import type { REGEX_TASKS, RegexLimits, RegexWorkers } from '../../core/query/matcher';
import { type Spawn, WorkerLink } from '../../threads/worker-link';

const IDLE_AFTER_MS = 30_000;
/** There are more workers than cores, so that the system shares the cores between a slow search and the next one. */
const WORKERS_PER_CORE = 3;

/** A call waits only behind those of its lane. The worst cases of a lane's patterns differ by at most this factor. */
const LANE_FACTOR = 4;

type Tasks = typeof REGEX_TASKS;

/** Each call has a worker to itself, since a regex can be stopped only by ending its worker. */
export function regexPool(size: number, spawn: Spawn): RegexWorkers {
  const idle = new Map<WorkerLink<Tasks>, ReturnType<typeof setTimeout>>();
  const lanes = new Map<number | 'backtracking', LimitFunction>();
  const laneOf = (key: number | 'backtracking'): LimitFunction =>
    remembered(lanes, key, () => pLimit(WORKERS_PER_CORE * size));
  /** Gives undefined once the time is over. */
  const run = async <T>(
    { timeoutMs, signal }: RegexLimits,
    use: (tasks: Remote<Tasks>) => Promise<T>,
  ): Promise<T | undefined> => {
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
  };
  return {
    size,
    findLinear(pattern, texts, steps, { timeoutMs, signal }) {
      const queuedAt = Date.now();
      return laneOf(Math.floor(Math.log(steps) / Math.log(LANE_FACTOR)))(() => {
        const left = timeoutMs && Math.max(1, timeoutMs - (Date.now() - queuedAt));
        return run({ timeoutMs: left, signal }, (tasks) => tasks.findLinear(pattern, texts));
      });
    },
    async backtrack(pattern, texts, limits) {
      const reported: Backtracked[] = [];
      const report = proxy((found: Backtracked) => void reported.push(found));
      const found = await laneOf('backtracking')(() => run(limits, (tasks) => tasks.backtrack(pattern, texts, report)));
      return { found: found ?? reported.flat(), isWhole: found !== undefined };
    },
  };
}
