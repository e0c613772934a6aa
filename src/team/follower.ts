/** Keeps the engine's repos equal to the roster, and runs their first builds. The scheduler then keeps them current. */
import pLimit, { type LimitFunction } from 'p-limit';
import { backoff, coalesced } from '../core/async';
import { groupBy, remembered } from '../core/collections';
import { type Failure, toFailure } from '../core/errors';
import { dayOf } from '../core/wording';
import type { Repo, RepoSettings } from '../engine/api';
import type { RetiredRepos } from '../engine/repos/retired';
import { RULES } from '../engine/upkeep/plan';
import type { Service } from '../service/api';
import { log, report } from './log';
import { keysOf, type Remote, type Roster } from './roster';

/** First builds have a queue of their own, so that a push does not wait behind a thousand of them. */
const FIRST_BUILDS_AT_ONCE = 2;

export interface TrackedRemote {
  remote: Remote;
  /** Undefined until its host has answered, and its first build has begun. */
  repoId?: string;
  /** Why it could not be added. Later failures are in its repo. */
  error?: Failure;
  /** The state of its first build. */
  build?: 'waiting' | 'running';
}

interface Entry extends TrackedRemote {
  /** The ref of its index. Undefined while it has none. */
  indexedRef?: string | null;
  /** The repo that is being built to replace its own, after a change of the default branch. */
  nextId?: string;
  /** When its first build may next be tried, and how many have failed in a row. */
  retryAt: number;
  failures: number;
  /** The try that is under way, from asking the host to the end of the first build. */
  trying?: Promise<void>;
  check(): Promise<unknown>;
}

export class Follower {
  readonly #service: Service;
  readonly #retired: RetiredRepos;
  readonly #roster: Roster;
  readonly #onDeleted: () => void;
  readonly #firstBuilds = pLimit(FIRST_BUILDS_AT_ONCE);
  readonly #requestsByHost = new Map<string, LimitFunction>();
  #entries = new Map<string, Entry>();

  constructor(service: Service, retired: RetiredRepos, roster: Roster, onDeleted: () => void) {
    this.#service = service;
    this.#retired = retired;
    this.#roster = roster;
    this.#onDeleted = onDeleted;
  }

  get tracked(): TrackedRemote[] {
    return [...this.#entries.values()];
  }

  /** Applies the roster, and resolves once the repos that it no longer lists are retired. */
  readonly reconcile: () => Promise<unknown> = coalesced(() => this.#reconcile().catch(report));

  /** Tries the entries that have no index yet. */
  startDueFirstBuilds(): void {
    for (const entry of this.#entries.values()) if (entry.indexedRef === undefined) this.#tryIfDue(entry);
  }

  /** After each check of a repo, an entry without a ref asks whether the default branch has changed. */
  noteChecked(repoId: string): void {
    for (const entry of this.#entries.values()) if (entry.repoId === repoId && !entry.remote.ref) this.#tryIfDue(entry);
  }

  /** Deletes the repos that have not been served for as long as the settings keep them. */
  async deleteExpiredRepos(): Promise<void> {
    for (const { id, name, ref, retiredAt } of await this.#retired.all()) {
      if (Date.now() < retiredAt + this.#roster.keepRemovedMs) continue;
      // An entry can have restored it since the list was read.
      if (!(await this.#retired.all()).some((repo) => repo.id === id)) continue;
      await this.#retired.delete(id);
      log(`${name}: the index of ${ref} is deleted.`);
      this.#onDeleted();
    }
  }

  /** Checks the repos at this path on their host, after a push. Returns how many entries name them. */
  checkNow(path: string): number {
    const ending = `/${path.toLowerCase()}`;
    const pushed = [...this.#entries.values()].filter(({ remote }) => remote.identity.toLowerCase().endsWith(ending));
    for (const entry of pushed) void entry.check();
    return pushed.length;
  }

  /** Tries these repos again at once, since the cause of their failed builds has passed. */
  retry(repoIds: readonly string[]): void {
    for (const entry of this.#entries.values()) if (repoIds.includes(entry.repoId ?? '')) void entry.check();
  }

  async #reconcile(): Promise<void> {
    const repos = await this.#service.repos();
    // After a change of its default branch, the earlier repo answers until the later one has an index.
    const byKey = new Map(repos.toReversed().flatMap((repo) => keysOf(repo).map((key) => [key, repo])));
    const byId = new Map(repos.map((repo) => [repo.id, repo]));
    this.#entries = new Map(
      this.#roster.remotes.map((remote) => {
        const known = this.#entries.get(remote.key);
        // Storage can lose a repo's record.
        const isLost = known?.repoId && !known.build && !byId.has(known.repoId);
        const entry = known && !isLost ? known : this.#newEntry(remote, byKey.get(remote.key));
        const isAltered = JSON.stringify(remote) !== JSON.stringify(entry.remote);
        const retryAt = Math.min(entry.retryAt, Date.now() + backoff(this.#roster.checkEveryMs, entry.failures));
        return [remote.key, Object.assign(entry, { remote, retryAt }, isAltered && { retryAt: 0, failures: 0 })];
      }),
    );
    const entries = [...this.#entries.values()];
    const wanted = new Set(entries.flatMap(({ repoId, nextId }) => [repoId, nextId]));
    // The call that adds a repo may not have returned yet.
    const beingAdded = new Set(entries.flatMap(({ build, remote }) => (build === 'running' ? remote.key : [])));
    for (const { id, name, ref, settings } of repos) {
      if (wanted.has(id) || settings.addresses?.some((key) => beingAdded.has(key))) continue;
      await this.#retired.retire(id).catch(report);
      const until = dayOf((Date.now() + this.#roster.keepRemovedMs) / 1000);
      log(
        `${name}: ${ref} is no longer listed or the default branch, so it is not served. Its index is kept until ${until}.`,
      );
    }
    // Of two entries for one repo, the first gives its settings.
    for (const [id, [entry]] of groupBy(entries, ({ repoId }) => repoId ?? '')) {
      const repo = byId.get(id);
      if (repo && changesTo(repo, entry.remote)) void this.#firstBuilds(() => this.#configure(id, entry)).catch(report);
    }
    this.startDueFirstBuilds();
    await this.#service.start();
  }

  #newEntry(remote: Remote, repo: Repo | undefined): Entry {
    const check = coalesced(async () => {
      // A first build that began before the push cannot count for it.
      if (entry.indexedRef === undefined) await entry.trying;
      entry.retryAt = 0;
      if (entry.repoId && entry.indexedRef !== undefined) await this.#service.check(entry.repoId).catch(report);
      if (entry.indexedRef === undefined || !entry.remote.ref) this.#tryIfDue(entry);
    });
    const entry: Entry = {
      remote,
      repoId: repo?.id,
      indexedRef: repo?.index ? repo.ref : undefined,
      retryAt: 0,
      failures: 0,
      check,
    };
    return entry;
  }

  /** New patterns start a build, so this too waits in the queue. */
  async #configure(id: string, entry: Entry): Promise<void> {
    const changes = changesTo(await this.#service.settled(id), entry.remote);
    if (!changes) return;
    await this.#service.configure(id, changes);
    await this.#service.settled(id);
  }

  #tryIfDue(entry: Entry): void {
    if (Date.now() < entry.retryAt) return;
    entry.trying ??= this.#try(entry).finally(() => Object.assign(entry, { trying: undefined }));
  }

  /** Asks the host which ref the entry means, and runs a first build if that ref has no index. */
  async #try(entry: Entry): Promise<void> {
    const { url, ref, identity, name } = entry.remote;
    const limit = remembered(this.#requestsByHost, identity.split('/')[0], () => pLimit(RULES.check.atOnce));
    try {
      const currentRef = await limit(() => this.#service.refMeantBy({ url, ref }));
      entry.error = undefined;
      if (currentRef === entry.indexedRef) return this.#dropNext(entry);
    } catch (error) {
      // The checks of a repo that has an index report the same failure.
      if (entry.indexedRef !== undefined) return;
      const failure = toFailure(error);
      if (failure.message !== entry.error?.message) log(`${name}: ${failure.message}`);
      return void Object.assign(entry, { error: failure, retryAt: Date.now() + this.#roster.checkEveryMs });
    }
    entry.build = 'waiting';
    await this.#firstBuilds(() => this.#buildFirst(entry));
  }

  /** The default branch has changed back before the other branch could be built. */
  #dropNext(entry: Entry): void {
    if (entry.nextId === undefined) return;
    entry.nextId = undefined;
    void this.reconcile();
  }

  async #buildFirst(entry: Entry): Promise<void> {
    const { url, ref, key } = entry.remote;
    if (this.#entries.get(key) !== entry) return;
    entry.build = 'running';
    const idBefore = entry.repoId;
    let repo: Repo | undefined;
    try {
      const { id, index } = await this.#service.addByAddress({ url, ref }, key, settingsOf(entry.remote));
      entry[entry.indexedRef === undefined ? 'repoId' : 'nextId'] = id;
      // A repo that was retired comes back with its index, and its host or its patterns may have changed meanwhile.
      if (index) await this.#service.catchUp(id);
      repo = await this.#service.settled(id);
    } catch (error) {
      entry.error = toFailure(error);
    }
    if (repo?.index) Object.assign(entry, { repoId: repo.id, indexedRef: repo.ref, nextId: undefined, failures: 0 });
    // Each try can be a large download.
    else entry.retryAt = Date.now() + backoff(this.#roster.checkEveryMs, entry.failures++);
    entry.build = undefined;
    if (entry.repoId !== idBefore || this.#entries.get(key) !== entry) void this.reconcile();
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
