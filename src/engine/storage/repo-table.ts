import { hasCode, TidemarkError } from '../../core/errors';
import type { EnginePorts, Store, Write } from '../ports';
import type { RepoRecord } from './records';

/** With `retiredAt`, a team's server has retired it (see `RetiredRepos`), and it counts as absent. */
type StoredRepo = RepoRecord & { retiredAt?: number };

/** Reads the repos, sorted by `place` and then by when they were added. */
export async function readRepos(store: Store, { withRetired = false } = {}): Promise<StoredRepo[]> {
  const stored: StoredRepo[] = await store.all('repos');
  return stored
    .filter(({ retiredAt }) => withRetired || !retiredAt)
    .sort((a, b) => (a.settings.place ?? 0) - (b.settings.place ?? 0) || a.addedAt - b.addedAt);
}

export function unknownRepo(repoId: string): TidemarkError {
  return new TidemarkError('unknown-repo', `There is no repo with the id “${repoId}”. It may have been removed.`);
}

/** Whether a merge or a build has given the repo other segments since this record of it was read. */
export async function hasIndexMoved(store: Pick<Store, 'get'>, { id, index }: RepoRecord): Promise<boolean> {
  const now = (await store.get('repos', id))?.index;
  return now?.builtAt !== index?.builtAt || String(now?.segments) !== String(index?.segments);
}

/** Changes repo records one at a time across tabs, and tells everyone. */
export class RepoTable {
  readonly #ports: Pick<EnginePorts, 'store' | 'locks' | 'bus'>;
  readonly #withRetired: boolean;

  constructor(ports: Pick<EnginePorts, 'store' | 'locks' | 'bus'>, { withRetired = false } = {}) {
    this.#withRetired = withRetired;
    this.#ports = ports;
  }

  all(): Promise<StoredRepo[]> {
    return readRepos(this.#ports.store, { withRetired: this.#withRetired });
  }

  async get(repoId: string): Promise<RepoRecord> {
    const repo: StoredRepo | undefined = await this.#ports.store.get('repos', repoId);
    if (!repo || (repo.retiredAt && !this.#withRetired)) throw unknownRepo(repoId);
    return repo;
  }

  /**
   * For work that reads the live index without the lock on records, and can be run again. A segment that is missing
   * after the pointer has moved was collected, not lost, so the work starts again from the new pointer.
   */
  async retryIfIndexMoves<T>(repoId: string, work: (repo: RepoRecord) => Promise<T>): Promise<T> {
    for (;;) {
      const repo = await this.get(repoId);
      try {
        return await work(repo);
      } catch (error) {
        if (!hasCode(error, 'storage-damaged') || !(await hasIndexMoved(this.#ports.store, repo))) throw error;
      }
    }
  }

  /** Returns the repo that is already there under that id, if there is one. A retired one comes back with its index. */
  add(repo: RepoRecord): Promise<RepoRecord> {
    return this.#changing(async () => {
      const existing: StoredRepo | undefined = await this.#ports.store.get('repos', repo.id);
      if (existing && !existing.retiredAt) return existing;
      // The new source is used: if the URL changed from HTTP to HTTPS, the token must not go to the old one.
      const value = existing
        ? { ...existing, retiredAt: undefined, source: repo.source, settings: repo.settings }
        : repo;
      await this.#ports.store.write([{ table: 'repos', key: repo.id, value }]);
      return value;
    });
  }

  /** `change` alters the record in place, and may add writes that must land with it. */
  edit(repoId: string, change: (repo: StoredRepo, along: Write[]) => void): Promise<RepoRecord> {
    return this.#changing(async () => {
      const repo = await this.get(repoId);
      const along: Write[] = [];
      change(repo, along);
      await this.#ports.store.write([...along, { table: 'repos', key: repoId, value: repo, isEdit: true }]);
      return repo;
    });
  }

  delete(repoId: string): Promise<void> {
    return this.#changing(() =>
      this.#ports.store.write([
        { table: 'repos', key: repoId },
        { table: 'missing', key: repoId },
      ]),
    );
  }

  async #changing<T>(work: () => Promise<T>): Promise<T> {
    const result = await this.#ports.locks.hold('tidemark/repo-table', 'exclusive', work);
    this.#ports.bus.send({ type: 'changed' });
    return result;
  }
}
