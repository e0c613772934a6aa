/** The server's Prometheus metrics. docs/team.md lists them. */
import { Counter, collectDefaultMetrics, Gauge, Histogram, Registry } from 'prom-client';
import { toFailure } from '../core/errors';
import { type Call, isCallName } from '../service/api';
import { healthOf, type RepoStatus, repoStatuses } from './status';
import type { Team } from './team';

/** An unknown value (null) is omitted, and never reported as 0. */
const BY_REPO: [name: string, help: string, value: (repo: RepoStatus) => number | null][] = [
  ['commits_behind', 'Commits of the ref that the index lacks.', ({ commitsBehind }) => commitsBehind],
  ['current', '1 if the last check found the index current.', ({ verdict }) => Number(verdict === 'current')],
  ['failing', '1 if the last check or build failed.', ({ error }) => Number(error !== null)],
  ['chunks', 'Chunks in the index.', ({ chunks }) => chunks],
  [
    'last_check_timestamp_seconds',
    'When a check last reached the host.',
    ({ checkedAt }) => (checkedAt ? Date.parse(checkedAt) / 1000 : null),
  ],
];

export class Metrics {
  readonly contentType = Registry.PROMETHEUS_CONTENT_TYPE;
  readonly #team: Team;
  readonly #processRegistry = new Registry();
  readonly #calls = new Histogram({
    name: 'tidemark_call_duration_seconds',
    help: 'Calls of the service, from pages, scripts and agents.',
    labelNames: ['call', 'outcome'],
    buckets: [0.01, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 10, 30],
    registers: [this.#processRegistry],
  });

  constructor(team: Team) {
    this.#team = team;
    collectDefaultMetrics({ register: this.#processRegistry });
  }

  timed(call: Call): Call {
    return async (name, args) => {
      const end = this.#calls.startTimer({ call: isCallName(name) ? name : 'unknown' });
      try {
        const result = await call(name, args);
        end({ outcome: 'ok' });
        return result;
      } catch (error) {
        end({ outcome: toFailure(error).code });
        throw error;
      }
    };
  }

  async text(): Promise<string> {
    const { milvus, builds } = this.#team;
    const [health, repos, now] = [await healthOf(this.#team), await repoStatuses(this.#team), new Registry()];
    const options = (name: string, help: string, labelNames: string[] = []) => ({
      name: `tidemark_${name}`,
      help,
      labelNames,
      registers: [now],
    });
    new Gauge(options('healthy', '1 if the health check names no problem.')).set(Number(health.status === 'ok'));
    new Gauge(options('repos', 'Repos that the settings list.')).set(repos.length);
    new Gauge(options('builds_waiting', 'Builds in the queues.')).set(
      repos.filter(({ build }) => build === 'waiting').length,
    );
    const ended = new Counter(options('builds_total', 'Builds that have ended.', ['status']));
    for (const [status, count] of Object.entries(builds)) ended.inc({ status }, count);
    for (const [name, help, figureOf] of BY_REPO) {
      const gauge = new Gauge(options(`repo_${name}`, help, ['repo', 'url', 'ref']));
      for (const repo of repos) {
        const figure = figureOf(repo);
        if (figure !== null) gauge.set({ repo: repo.name, url: repo.url, ref: repo.ref ?? '' }, figure);
      }
    }
    if (milvus) {
      new Gauge(options('milvus_up', '1 if Milvus answers.')).set(Number(!milvus.problem));
      new Gauge(options('milvus_rows', 'Rows in the collection.')).set(milvus.rows.stored);
      new Counter(options('milvus_rows_written_total', 'Rows that this process has written.')).inc(milvus.rows.written);
    }
    return Registry.merge([now, this.#processRegistry]).metrics();
  }
}
