/** The state of the server and of each listed repo, for the status page, the health check and the metrics. */
import type { Failure } from '../core/errors';
import { parseRemoteAddress, shortRef } from '../core/source/remote-address';
import type { Freshness } from '../engine/api';
import type { Team } from './team';

export interface RepoStatus
  extends Pick<Freshness, 'verdict' | 'label' | 'commitsBehind' | 'commitsAhead' | 'changedFiles' | 'checkedAt'> {
  /** The id is null until the repo's first build has begun. */
  id: string | null;
  name: string;
  url: string;
  ref: string | null;
  state: Freshness['state'] | 'not-indexed';
  build: 'waiting' | 'running' | null;
  commit: string | null;
  builtAt: string | null;
  files: number;
  chunks: number;
  /** The error of the last build or check, unless a later one succeeded. */
  error: Failure | null;
}

export interface Health {
  /** A degraded server still answers what it can. */
  status: 'ok' | 'degraded';
  store: 'embedded' | 'milvus';
  problems: string[];
}

/** A listed repo whose first build has not begun, so that the engine knows nothing of it. */
export interface Unindexed {
  /** The name ends in `@ref` if several refs of the URL are listed. */
  name: string;
  why: string;
}

export function unindexed({ follower: { tracked } }: Team): Unindexed[] {
  const withSeveral = new Set(tracked.flatMap(({ remote }) => (remote.place > 0 ? remote.identity : [])));
  return tracked
    .filter(({ repoId }) => !repoId)
    .map(({ remote: { name, identity, ref }, error }) => ({
      name: withSeveral.has(identity) ? `${name}@${shortRef(ref ?? 'HEAD')}` : name,
      why: error?.message ?? 'Its first build has not begun.',
    }));
}

export async function healthOf(team: Team): Promise<Health> {
  const { milvus, roster, settingsProblem } = team;
  const filled = await milvus?.filledRepos().then(
    (ids) => new Set(ids),
    () => undefined,
  );
  const isFilling = filled && (await team.repos()).some(({ id, index }) => index && !filled.has(id));
  const problems = [
    settingsProblem,
    milvus?.problem && `Milvus cannot be used, so ranked search and updates wait. ${milvus.problem}`,
    isFilling && 'Milvus is being filled from the stored indexes, so ranked search is incomplete.',
    ...[...roster.problems].map(([org, { message }]) => `${org} could not be listed. ${message}`),
  ].filter((problem): problem is string => Boolean(problem));
  return { status: problems.length > 0 ? 'degraded' : 'ok', store: milvus ? 'milvus' : 'embedded', problems };
}

export async function repoStatuses(team: Team): Promise<RepoStatus[]> {
  const repos = new Map((await team.repos()).map((repo) => [repo.id, repo]));
  const waiting = team.waitingUpdates;
  // Two entries can mean one repo.
  const tracked = new Map(team.follower.tracked.map((one) => [one.repoId ?? one.remote.key, one]));
  return [...tracked.values()].map(({ remote, repoId, error, build }) => {
    const repo = repos.get(repoId ?? '');
    const { index, freshness, lastBuild } = repo ?? {};
    const verdict = freshness?.verdict ?? 'unknown';
    return {
      id: repo?.id ?? null,
      name: repo?.name ?? remote.name,
      url: parseRemoteAddress(remote.url).url,
      ref: repo?.ref ?? (remote.ref ? shortRef(remote.ref) : null),
      verdict,
      label: freshness?.label ?? 'Not indexed',
      state: index && freshness ? freshness.state : 'not-indexed',
      commitsBehind: freshness?.commitsBehind ?? null,
      commitsAhead: freshness?.commitsAhead ?? null,
      changedFiles: freshness?.changedFiles ?? null,
      checkedAt: freshness?.checkedAt ?? freshness?.lastKnown?.checkedAt ?? null,
      build: lastBuild?.status === 'running' ? 'running' : (build ?? (waiting.has(repoId) ? 'waiting' : null)),
      commit: index?.commit ?? null,
      builtAt: index?.builtAt ?? null,
      files: index?.files ?? 0,
      chunks: index?.chunks ?? 0,
      error: freshness?.error ?? (verdict === 'current' ? undefined : (lastBuild?.error ?? error)) ?? null,
    };
  });
}
