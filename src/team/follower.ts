/** Keeps the engine's repos equal to the roster, and their indexes current. Checks and builds wait in separate queues. */
import pLimit from 'p-limit';
import { coalesced } from '../core/async';
import { groupBy, remembered } from '../core/collections';
import { type ErrorCode, type Failure, hasCode, toFailure } from '../core/errors';
import { dayOf } from '../core/wording';
import type { Build, Freshness, Repo, RepoSettings } from '../engine/api';
import type { Engine } from '../engine/engine';
import type { RetiredRepos } from '../engine/repos/retired';
import { log, report } from './log';
import { keysOf, type Remote, type Roster } from './roster';

/** For each host, so that one that hangs holds up only its own repos. */
const CHECKS_AT_ONCE = 4;
/** Apart, so that a push does not wait behind a thousand first builds. */
const BUILDS_AT_ONCE = { first: 2, updates: 2 };
const MOST_DOUBLINGS = 4;

export interface Followed {
  remote: Remote;
  /** Undefined until its host has answered, and its first build has begun. */
  repoId?: string;
  /** Why it could not be added. Later failures are in its repo. */
  error?: Failure;
  build?: 'waiting' | 'running';
}

interface State extends Followed {
  ref?: string | null;
  /** The repo that it is being replaced by, as after a change of the default branch. */
  nextId?: string;
  /** A check during its build has found work, which can be of a later push. */
  mayBeOvertaken?: boolean;
  dueAt: number;
  checks: number;
  check(): Promise<unknown>;
  /** Builds of one commit that have failed in a row. */
  failures?: { count: number; retryAt: number; commit: string | null; cause?: ErrorCode };
}

const needsBuild = ({ isStale, leftOutDiffers, headCommit, indexedCommit, error }: Freshness): boolean =>
  !indexedCommit ||
  error?.code === 'storage-damaged' ||
  (isStale !== null && (isStale || Boolean(leftOutDiffers) || headCommit !== indexedCommit));

export class Follower {
  readonly #engine: Engine;
  readonly #retired: RetiredRepos;
  readonly #roster: Roster;
  readonly #onChange: (remote?: Remote, build?: Build) => void;
  readonly #first = pLimit(BUILDS_AT_ONCE.first);
  readonly #updates = pLimit(BUILDS_AT_ONCE.updates);
  readonly #checksByHost = new Map<string, { count: number }>();
  #states = new Map<string, State>();

  /** `onChange` follows each build, and each deletion. */
  constructor(
    engine: Engine,
    retired: RetiredRepos,
    roster: Roster,
    onChange: (remote?: Remote, build?: Build) => void,
  ) {
    this.#engine = engine;
    this.#retired = retired;
    this.#roster = roster;
    this.#onChange = onChange;
  }

  get followed(): Followed[] {
    return [...this.#states.values()];
  }

  /** Takes up the roster as it is now. It resolves when the repos that are no longer on it are not served. */
  readonly reconcile: () => Promise<unknown> = coalesced(() => this.#reconcile().catch(report));

  checkThoseDue(): void {
    const now = Date.now();
    const due = [...this.#states.values()].filter(({ dueAt, checks }) => dueAt <= now && checks === 0);
    for (const state of due.sort((a, b) => a.dueAt - b.dueAt)) {
      const host = remembered(this.#checksByHost, state.remote.identity.split('/')[0], () => ({ count: 0 }));
      if (host.count >= CHECKS_AT_ONCE) continue;
      host.count++;
      void this.#check(state).then(() => {
        host.count--;
        this.checkThoseDue();
      });
    }
  }

  /** Deletes the repos that have not been served for as long as the settings keep them. */
  async deleteThoseDue(): Promise<void> {
    for (const { id, name, ref, retiredAt } of await this.#retired.all()) {
      if (Date.now() < retiredAt + this.#roster.keepRemovedMs) continue;
      await this.#retired.delete(id);
      log(`${name}: the index of ${ref} is deleted.`);
      this.#onChange();
    }
  }

  /** For a push to the repo with this path on its host. Returns how many remotes that is. */
  checkNow(path: string): number {
    const ending = `/${path.toLowerCase()}`;
    const pushed = [...this.#states.values()].filter(({ remote }) => remote.identity.toLowerCase().endsWith(ending));
    for (const state of pushed) void this.#check(state);
    return pushed.length;
  }

  /** For when that cause of failed builds has passed. */
  retryFailed(cause: ErrorCode): void {
    for (const state of this.#states.values())
      if (state.failures?.cause === cause) Object.assign(state, { failures: undefined, dueAt: 0 });
  }

  /** Makes again whatever storage has lost of these repos. */
  async repair(repoIds: readonly string[]): Promise<void> {
    for (const id of repoIds) await this.#updates(() => this.#engine.verify(id)).catch(report);
  }

  async #reconcile(): Promise<void> {
    const repos = await this.#engine.repos();
    // After a change of its default branch, the earlier repo answers until the later one has an index.
    const byKey = new Map(repos.toReversed().flatMap((repo) => keysOf(repo).map((key) => [key, repo])));
    const byId = new Map(repos.map((repo) => [repo.id, repo]));
    const soonest = Date.now() + this.#roster.checkEveryMs;
    this.#states = new Map(
      this.#roster.remotes.map((remote) => {
        const state = this.#states.get(remote.key) ?? this.#newState(remote, byKey.get(remote.key));
        const isAltered = JSON.stringify(remote) !== JSON.stringify(state.remote);
        Object.assign(
          state,
          { remote, dueAt: Math.min(state.dueAt, soonest) },
          isAltered && { dueAt: 0, failures: undefined },
        );
        return [remote.key, state];
      }),
    );
    const states = [...this.#states.values()];
    const wanted = new Set(states.flatMap(({ repoId, nextId }) => [repoId, nextId]));
    for (const { id, name, ref, settings } of repos) {
      // Its `addRemote` may not have returned yet.
      const isBeingAdded = settings.addresses?.some((key) => this.#states.get(key)?.build === 'running');
      if (wanted.has(id) || isBeingAdded) continue;
      await this.#retired.retire(id).catch(report);
      const until = dayOf((Date.now() + this.#roster.keepRemovedMs) / 1000);
      log(`${name}: ${ref} is no longer listed, so it is not served. Its index is kept until ${until}.`);
    }
    // Of two entries for one repo, the first gives its settings.
    for (const [id, [state]] of groupBy(states, ({ repoId }) => repoId ?? '')) {
      const repo = byId.get(id);
      if (repo && changesTo(repo, state.remote)) void this.#first(() => this.#configure(id, state)).catch(report);
    }
    this.checkThoseDue();
  }

  #newState(remote: Remote, repo: Repo | undefined): State {
    const addAgain = (error: unknown): Promise<void> => {
      if (!hasCode(error, 'unknown-repo')) throw error;
      // Its record is lost, or was removed for an entry that this one replaces.
      state.repoId = undefined;
      return this.#look(state);
    };
    const check = coalesced(() => this.#look(state).catch(addAgain).catch(report));
    const state: State = { remote, repoId: repo?.id, ref: repo?.ref, dueAt: 0, checks: 0, check };
    return state;
  }

  /** New patterns start a build, so this too waits in a queue. */
  async #configure(id: string, state: State): Promise<void> {
    const changes = changesTo(await this.#engine.settled(id), state.remote);
    if (!changes) return;
    await this.#engine.configure(id, changes);
    await this.#engine.settled(id);
    this.#onChange();
  }

  async #check(state: State): Promise<void> {
    state.checks++;
    await state.check();
    state.checks--;
    state.dueAt = Date.now() + this.#roster.checkEveryMs;
  }

  async #look(state: State): Promise<void> {
    const { repoId, remote } = state;
    if (this.#states.get(remote.key) !== state) return;
    if (!repoId || !remote.ref) {
      try {
        const meant = await this.#engine.refMeantBy({ url: remote.url, ref: remote.ref });
        state.error = undefined;
        if (!repoId || meant !== state.ref) this.#enqueue(state, 'first', null, () => this.#add(state));
      } catch (error) {
        const failure = toFailure(error);
        if (!repoId && failure.message !== state.error?.message) log(`${remote.name}: ${failure.message}`);
        if (!repoId) state.error = failure;
      }
    }
    if (!repoId) return;
    const freshness = await this.#engine.check(repoId, { onlyReports: true });
    const update = async (): Promise<Repo> => this.#engine.update(repoId).then(() => this.#engine.settled(repoId));
    if (needsBuild(freshness))
      this.#enqueue(state, freshness.indexedCommit ? 'updates' : 'first', freshness.headCommit, update);
  }

  async #add(state: State): Promise<Repo> {
    const { url, ref } = state.remote;
    const added = await this.#engine.addRemote({ url, ref }, settingsOf(state.remote));
    Object.assign(state, state.repoId ? { nextId: added.id } : { repoId: added.id, ref: added.ref });
    // It has come back, and its host or its patterns may have changed meanwhile.
    if (added.index) await this.#engine.update(added.id);
    const repo = await this.#engine.settled(added.id);
    if (repo.index) Object.assign(state, { repoId: repo.id, ref: repo.ref, nextId: undefined });
    return repo;
  }

  /** A commit whose build fails is tried ever less often, since each try can be a large download. */
  #enqueue(state: State, queue: keyof typeof BUILDS_AT_ONCE, commit: string | null, build: () => Promise<Repo>): void {
    const { failures } = state;
    const count = failures?.commit === commit ? failures.count : 0;
    if (state.build === 'running') state.mayBeOvertaken = true;
    if (state.build || (count > 0 && Date.now() < (failures?.retryAt ?? 0))) return;
    state.build = 'waiting';
    void (queue === 'first' ? this.#first : this.#updates)(async () => {
      if (this.#states.get(state.remote.key) !== state) return;
      Object.assign(state, { build: 'running', mayBeOvertaken: false });
      const idBefore = state.repoId;
      const lastBuild = await build().then(
        (repo) => repo.lastBuild ?? undefined,
        (error) => void Object.assign(state, { error: toFailure(error) }),
      );
      const retryAt = Date.now() + this.#roster.checkEveryMs * (2 ** Math.min(count, MOST_DOUBLINGS) - 1);
      state.failures =
        lastBuild?.status === 'ok' ? undefined : { count: count + 1, retryAt, commit, cause: lastBuild?.error?.code };
      state.build = undefined;
      this.#onChange(state.remote, lastBuild);
      if (state.mayBeOvertaken && !state.failures) void this.#check(state);
      if (state.repoId !== idBefore || this.#states.get(state.remote.key) !== state) void this.reconcile();
    });
  }
}

/** With automatic updates on, the engine checks again after a build, and so catches a push that came during it. */
function settingsOf({
  exclude,
  key,
  org,
  place,
}: Remote): Pick<Required<RepoSettings>, 'autoUpdate' | 'exclude' | 'addresses' | 'place'> {
  return { autoUpdate: 'always', exclude, place, addresses: org ? [key, org] : [key] };
}

function changesTo({ settings }: Repo, remote: Remote): Partial<RepoSettings> | undefined {
  const { exclude, addresses, place } = settingsOf(remote);
  const all = [...new Set([...(settings.addresses ?? []), ...addresses])];
  const isSame =
    JSON.stringify([settings.exclude, settings.addresses, settings.place]) === JSON.stringify([exclude, all, place]);
  return isSame ? undefined : { exclude, addresses: all, place };
}
