import fc from 'fast-check';
import { expect, test } from 'vitest';
import { groupBy, sum } from '../../core/collections';
import { keyOf, MAX_DEFERRAL_MS, plan, RULES } from './plan';

const MINUTE = 60_000;
const anyTime = fc.integer({ min: 0, max: 30 * MINUTE });
const anyJob = fc.record({
  kind: fc.constantFrom(...Object.keys(RULES)),
  repoId: fc.constantFrom('a', 'b', 'c', 'd', 'e', 'f'),
  host: fc.constantFrom('one', 'one', 'two'),
  dueAt: anyTime,
  takes: fc.integer({ min: 1, max: 2 * MINUTE }),
});
/** Builds run from the start until then. On a busy server they never end. */
const anyBuildsEnd = fc.oneof(anyTime, fc.constant(Number.POSITIVE_INFINITY));

/** Runs the jobs as the scheduler does: it plans only when a job ends, when builds end, and at `wakeAt`. */
function simulate(jobs, buildsEnd) {
  const [states, startedAt] = [[], new Map()];
  for (let now = 0; now < Number.POSITIVE_INFINITY; ) {
    const isRunning = (job) => startedAt.get(job) + job.takes > now;
    const waiting = jobs.filter((job) => !startedAt.has(job));
    const state = { now, waiting, running: jobs.filter(isRunning), isBuilding: now < buildsEnd };
    const { start, wakeAt } = plan(state);
    states.push({ ...state, start, wakeAt });
    for (const job of start) startedAt.set(job, now);
    const ends = jobs.filter(isRunning).map((job) => startedAt.get(job) + job.takes);
    now = Math.min(wakeAt, ...ends, ...(buildsEnd > now ? [buildsEnd] : []));
  }
  return { states, startedAt };
}

const holds = (check) =>
  fc.assert(
    fc.property(fc.array(anyJob, { maxLength: 60, size: 'max' }), anyBuildsEnd, (jobs, buildsEnd) =>
      check({ jobs, ...simulate(jobs, buildsEnd) }),
    ),
    { seed: 1, numRuns: 150 },
  );

test('no job starts early, runs beside itself, or exceeds its kind’s limit', () =>
  holds(({ states }) => {
    for (const { now, running, start } of states) {
      const active = [...running, ...start];
      expect(start.filter(({ dueAt }) => dueAt > now)).toEqual([]);
      expect(new Set(active.map(keyOf)).size).toBe(active.length);
      for (const lane of groupBy(active, ({ kind, host }) => `${kind} ${host}`).values())
        expect(lane.length).toBeLessThanOrEqual(RULES[lane[0].kind].atOnce);
    }
  }));

test('merging, collection, analysis and cards start in that order and after builds, unless they are overdue', () =>
  holds(({ states }) => {
    const order = ['merge', 'collect', 'reanalyse', 'cards'];
    for (const { now, waiting, running, isBuilding, start } of states) {
      for (const { kind, dueAt } of start.filter(({ kind }) => order.indexOf(kind) > 0)) {
        const isEarlier = (other) => other.dueAt <= now && order.slice(0, order.indexOf(kind)).includes(other.kind);
        if (isBuilding || [...waiting, ...running].some(isEarlier))
          expect(now - dueAt).toBeGreaterThanOrEqual(MAX_DEFERRAL_MS);
      }
    }
  }));

test('no job starves: past its patience it waits only for jobs of its own kind', () =>
  holds(({ jobs, startedAt }) => {
    for (const job of jobs) {
      const ofItsKind = sum(jobs.filter(({ kind }) => kind === job.kind).map(({ takes }) => takes));
      expect(startedAt.get(job)).toBeLessThanOrEqual(job.dueAt + MAX_DEFERRAL_MS + ofItsKind);
    }
  }));

test('nothing more could start before the time to wake', () =>
  holds(({ states }) => {
    for (const { waiting, running, start, wakeAt, isBuilding } of states.filter(({ wakeAt }) =>
      Number.isFinite(wakeAt),
    )) {
      const left = waiting.filter((job) => !start.includes(job));
      expect(plan({ now: wakeAt - 1, waiting: left, running: [...running, ...start], isBuilding }).start).toEqual([]);
    }
  }));
