/** Keeps the engine's repos equal to the roster. It gets each its first index, and the engine's scheduler keeps it current. */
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

export interface Followed {
  remote: Remote;
  /** Undefined until its host has answered, and its first build has begun. */
  repoId?: string;
  /** Why it could not be added. Later failures are in its repo. */
  error?: Failure;
  /** The state of its first build. */
  build?: 'waiting' | 'running';
}

interface Entry extends Followed {
  /** The ref of its index. Undefined while it has none. */
  indexedRef?: string | null;
  /** The repo that is being built to replace its own, after a change of the default branch. */
  nextId?: string;
  /** When its first build may next be tried, and how many have failed in a row. */
  retryAt: number;
  failures: number;
  isResolving?: boolean;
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

  get followed(): Followed[] {
    return [...this.#entries.values()];
  }

  /** Takes up the roster as it is now. It resolves when the repos that are no longer on it are not served. */
  readonly reconcile: () => Promise<unknown> = coalesced(() => this.#reconcile().catch(report));

  /** Tries the entries that have no index yet. */
  addThoseDue(): void {
    for (const entry of this.#entries.values()) if (entry.indexedRef === undefined) void this.#resolve(entry);
  }

  /** After each check of a repo, an entry without a ref asks whether the default branch has changed. */
  noteChecked(repoId: string): void {
    for (const entry of this.#entries.values())
      if (entry.repoId === repoId && !entry.remote.ref) void this.#resolve(entry);
  }

  /** Deletes the repos that have not been served for as long as the settings keep them. */
  async deleteThoseDue(): Promise<void> {
    for (const { id, name, ref, retiredAt } of await this.#retired.all()) {
      if (Date.now() < retiredAt + this.#roster.keepRemovedMs) continue;
      await this.#retired.delete(id);
      log(`${name}: the index of ${ref} is deleted.`);
      this.#onDeleted();
    }
  }

  /** Answers a push to the repo with this path on its host. Returns how many entries name that repo. */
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
    for (const { id, name, ref, settings } of repos) {
      // The call that adds it may not have returned yet.
      const isBeingAdded = settings.addresses?.some((key) => this.#entries.get(key)?.build === 'running');
      if (wanted.has(id) || isBeingAdded) continue;
      await this.#retired.retire(id).catch(report);
      const until = dayOf((Date.now() + this.#roster.keepRemovedMs) / 1000);
      log(`${name}: ${ref} is no longer listed, so it is not served. Its index is kept until ${until}.`);
    }
    // Of two entries for one repo, the first gives its settings.
    for (const [id, [entry]] of groupBy(entries, ({ repoId }) => repoId ?? '')) {
      const repo = byId.get(id);
      if (repo && changesTo(repo, entry.remote)) void this.#firstBuilds(() => this.#configure(id, entry)).catch(report);
    }
    this.addThoseDue();
    await this.#service.start();
  }

  #newEntry(remote: Remote, repo: Repo | undefined): Entry {
    const check = coalesced(async () => {
      entry.retryAt = 0;
      if (entry.repoId && entry.indexedRef !== undefined) await this.#service.check(entry.repoId).catch(report);
      if (entry.indexedRef === undefined || !entry.remote.ref) await this.#resolve(entry);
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

  /** Asks the host which ref the entry means, and queues a first build if that ref has no index. */
  async #resolve(entry: Entry): Promise<void> {
    const { url, ref, identity, name } = entry.remote;
    if (entry.isResolving || entry.build || Date.now() < entry.retryAt) return;
    entry.isResolving = true;
    const inTurn = remembered(this.#requestsByHost, identity.split('/')[0], () => pLimit(RULES.check.atOnce));
    try {
      const meant = await inTurn(() => this.#service.refMeantBy({ url, ref }));
      entry.error = undefined;
      if (meant === entry.indexedRef) return;
      entry.build = 'waiting';
      void this.#firstBuilds(() => this.#buildFirst(entry));
    } catch (error) {
      if (entry.indexedRef !== undefined) return;
      const failure = toFailure(error);
      if (failure.message !== entry.error?.message) log(`${name}: ${failure.message}`);
      Object.assign(entry, { error: failure, retryAt: Date.now() + this.#roster.checkEveryMs });
    } finally {
      entry.isResolving = false;
    }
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
