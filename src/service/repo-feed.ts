import type { Repo, RepoChanges } from '../engine/api';

/** Numbers the states of the list of repos, so that a client is sent only the repos that have changed since its own. */
export class RepoFeed {
  readonly #id = crypto.randomUUID();
  #version = 0;
  #last: readonly Repo[] | undefined;
  #repos = new Map<string, { json: string; version: number }>();
  #order = { json: '', version: 0 };

  /** A cursor that this feed did not give counts as none. */
  changes(repos: readonly Repo[], cursor = ''): RepoChanges {
    if (repos !== this.#last) this.#advance(repos);
    const [id, version] = cursor.split(' ');
    const since = (id === this.#id && Number(version)) || 0;
    return {
      cursor: `${this.#id} ${this.#version}`,
      changed: repos.filter(({ id }) => (this.#repos.get(id)?.version ?? 0) > since),
      ...(this.#order.version > since && { ids: repos.map(({ id }) => id) }),
    };
  }

  #advance(repos: readonly Repo[]): void {
    const version = ++this.#version;
    const noted = (value: unknown, before: { json: string; version: number } | undefined) => {
      const json = JSON.stringify(value);
      return before?.json === json ? before : { json, version };
    };
    this.#last = repos;
    this.#repos = new Map(repos.map((repo) => [repo.id, noted(repo, this.#repos.get(repo.id))]));
    this.#order = noted([...this.#repos.keys()], this.#order);
  }
}
