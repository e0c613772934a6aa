/** Decides which background jobs start. It is a pure function of the time, the jobs and whether a build is running. */

export type JobKind =
  | 'check'
  | 'update'
  | 'chosen-vectors'
  | 'built-in-vectors'
  | 'merge'
  | 'collect'
  | 'reanalyse'
  | 'cards'
  | 'wanted-cards';

export interface Job {
  kind: JobKind;
  /** Undefined for a job that covers all repos. */
  repoId?: string;
  /** Jobs of different git hosts count apart, so that a host that hangs holds up only its own repos. */
  host?: string;
  dueAt: number;
}

interface Rule {
  atOnce: number;
  /** It does not start while one of these is running or due. */
  after: readonly (JobKind | 'build')[];
}

export const RULES: Record<JobKind, Rule> = {
  check: { atOnce: 4, after: [] },
  update: { atOnce: 2, after: [] },
  // A provider can take hours, and uses no core meanwhile.
  'chosen-vectors': { atOnce: Number.POSITIVE_INFINITY, after: [] },
  'built-in-vectors': { atOnce: 1, after: [] },
  merge: { atOnce: 1, after: [] },
  collect: { atOnce: 1, after: ['build', 'merge'] },
  reanalyse: { atOnce: 1, after: ['build', 'merge', 'collect'] },
  // Merging and the model each take much memory.
  cards: { atOnce: 1, after: ['build', 'merge', 'collect', 'reanalyse'] },
  // These take a second or two, and a merge can take minutes.
  'wanted-cards': { atOnce: 1, after: ['build'] },
};

/** A job that has been due for this long stops giving way, so that a busy server starves none. */
export const MAX_DEFERRAL_MS = 5 * 60_000;

export interface SchedulerState<Waiting extends Job = Job> {
  now: number;
  waiting: readonly Waiting[];
  running: readonly Job[];
  isBuilding: boolean;
}

export const keyOf = ({ kind, repoId }: Pick<Job, 'kind' | 'repoId'>): string => `${kind} ${repoId ?? ''}`;

export const isOverdue = ({ dueAt }: Job, now: number): boolean => now >= dueAt + MAX_DEFERRAL_MS;

/** Whether work that comes before this kind is running or due. */
export function isBlocked(kind: JobKind, { now, waiting, running, isBuilding }: SchedulerState): boolean {
  const { after } = RULES[kind];
  if (after.length === 0) return false;
  const due = waiting.filter(({ dueAt }) => dueAt <= now);
  return (isBuilding && after.includes('build')) || [...running, ...due].some((job) => after.includes(job.kind));
}

/** `wakeAt` is the next time at which the same state would give another plan. */
export function plan<Waiting extends Job>(state: SchedulerState<Waiting>): { start: Waiting[]; wakeAt: number } {
  const { now, waiting, running } = state;
  const [start, active, counts] = [[] as Waiting[], new Set(running.map(keyOf)), new Map<string, number>()];
  const laneOf = ({ kind, host }: Job): string => `${kind} ${host ?? ''}`;
  const countOf = (job: Job): number => counts.get(laneOf(job)) ?? 0;
  for (const job of running) counts.set(laneOf(job), countOf(job) + 1);

  let wakeAt = Number.POSITIVE_INFINITY;
  for (const job of waiting.toSorted((a, b) => a.dueAt - b.dueAt)) {
    const startsAt = job.dueAt + (job.dueAt <= now && isBlocked(job.kind, state) ? MAX_DEFERRAL_MS : 0);
    if (startsAt > now) wakeAt = Math.min(wakeAt, startsAt);
    else if (!active.has(keyOf(job)) && countOf(job) < RULES[job.kind].atOnce) {
      start.push(job);
      active.add(keyOf(job));
      counts.set(laneOf(job), countOf(job) + 1);
    }
  }
  return { start, wakeAt };
}
