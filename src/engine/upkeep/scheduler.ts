/** Runs the jobs that `plan` chooses. It plans again whenever a job is requested or ends, and whenever a repo changes. */
import { coalesced, sleep } from '../../core/async';
import { hasCode } from '../../core/errors';
import { isBuilding } from '../build/record';
import type { Needs } from '../context';
import type { RepoRecord } from '../storage/records';
import { isBlocked, isOverdue, type Job, type JobKind, keyOf, plan, type SchedulerState } from './plan';

const LONGEST_TIMEOUT_MS = 2 ** 31 - 1;
/** Reading the repos is slow on a server that has many, so it rests this many times as long as it took. */
const RELOAD_COOLDOWN_FACTOR = 4;
/** An overdue job may go on for this long before it has to give way again. */
const OVERDUE_TURN_MS = 30_000;

export interface JobControl {
  signal: AbortSignal;
  isOverdue: boolean;
  /** A long job asks this between its steps, and requests itself again if it stops. */
  mustYield(): boolean;
}

export interface Task extends Job {
  run(turn: JobControl): Promise<unknown>;
}

export class Scheduler {
  readonly #context: Needs<'repos'>;
  readonly #waiting = new Map<string, Task>();
  readonly #running = new Map<Task, AbortController>();
  readonly #onPlanned = new Set<() => void>();
  readonly #recurring = new Map<JobKind, (repos: RepoRecord[]) => Task[]>();
  /** Undefined if the repos have changed since they were read. It is not followed while there are no jobs. */
  #isBuilding: boolean | undefined;
  #restsUntil = 0;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(context: Needs<'repos' | 'bus'>) {
    this.#context = context;
    context.bus.listen((event) => {
      if (event.type === 'cancel') this.abort(({ kind, repoId }) => kind === 'update' && repoId === event.repoId);
      if (event.type !== 'changed') return;
      if (this.#recurring.size + this.#waiting.size + this.#running.size > 0) void this.reloadRepos();
      else this.#isBuilding = undefined;
    });
  }

  /** The same job waits only once, and keeps its earlier place. If it is running, it runs again afterwards. */
  request(task: Omit<Task, 'dueAt'>, delayMs = 0): void {
    const dueAt = Math.min(Date.now() + delayMs, this.#waiting.get(keyOf(task))?.dueAt ?? Number.POSITIVE_INFINITY);
    this.#waiting.set(keyOf(task), { ...task, dueAt });
    if (this.#isBuilding === undefined) void this.reloadRepos();
    this.#dispatch();
  }

  /** Each reload of the repos replaces this kind's waiting jobs with those from `tasksFor`. */
  setRecurring(kind: JobKind, tasksFor: (repos: RepoRecord[]) => Task[]): void {
    this.#recurring.set(kind, tasksFor);
  }

  #drop(matches: (job: Job) => boolean): void {
    for (const [key, task] of this.#waiting) if (matches(task)) this.#waiting.delete(key);
  }

  /** Drops the waiting jobs that match, and signals the running ones. */
  abort(matches: (job: Job) => boolean): void {
    this.#drop(matches);
    for (const [task, controller] of this.#running) if (matches(task)) controller.abort();
    this.#dispatch();
  }

  get state(): SchedulerState<Task> {
    const [waiting, running] = [[...this.#waiting.values()], [...this.#running.keys()]];
    return { now: Date.now(), waiting, running, isBuilding: this.#isBuilding ?? true };
  }

  /** Resolves once no running or waiting job matches. */
  async idle(matches: (job: Job, state: SchedulerState) => boolean): Promise<void> {
    for (;;) {
      const { state } = this;
      if (![...state.running, ...state.waiting].some((job) => matches(job, state))) return;
      await new Promise<void>((resolve) => this.#onPlanned.add(resolve));
    }
  }

  /** Reads the repos, and plans again. */
  readonly reloadRepos: () => Promise<unknown> = coalesced(async () => {
    if (this.#restsUntil > Date.now()) await sleep(this.#restsUntil - Date.now());
    const began = Date.now();
    await inBackground(
      this.#context.repos.all().then((repos) => {
        this.#isBuilding = repos.some(isBuilding);
        for (const [kind, tasksFor] of this.#recurring) {
          this.#drop((job) => job.kind === kind);
          for (const task of tasksFor(repos)) this.#waiting.set(keyOf(task), task);
        }
      }),
    );
    // The pause is capped, since time spent in a frozen tab is not work.
    this.#restsUntil = Date.now() + Math.min(1000, RELOAD_COOLDOWN_FACTOR * (Date.now() - began));
    this.#dispatch();
  });

  #dispatch(): void {
    const { state } = this;
    const { start, wakeAt } = plan(state);
    for (const task of start) {
      this.#waiting.delete(keyOf(task));
      this.#running.set(task, new AbortController());
    }
    clearTimeout(this.#timer);
    if (Number.isFinite(wakeAt))
      this.#timer = setTimeout(() => this.#dispatch(), Math.min(wakeAt - state.now, LONGEST_TIMEOUT_MS));
    // A job can request another at once, so all are recorded as running before any runs.
    for (const task of start) void this.#run(task, state.now);
    for (const resolve of this.#onPlanned) resolve();
    this.#onPlanned.clear();
  }

  async #run(task: Task, began: number): Promise<void> {
    const { signal } = this.#running.get(task) as AbortController;
    const turnEndsAt = isOverdue(task, began) ? began + OVERDUE_TURN_MS : 0;
    const mustYield = (): boolean => Date.now() > turnEndsAt && isBlocked(task.kind, this.state);
    await inBackground(task.run({ signal, isOverdue: turnEndsAt > 0, mustYield }));
    this.#running.delete(task);
    this.#dispatch();
  }
}

/** For work that has no caller to report a failure to. It is tried again after the next build. */
export function inBackground(work: Promise<unknown>): Promise<unknown> {
  return work.catch((error: unknown) => {
    if (!hasCode(error, 'unknown-repo')) console.warn('Tidemark upkeep failed:', error);
  });
}
