import { debounced } from '../../core/async';
import type { Sources } from '../ports';
import type { RepoRecord } from '../storage/records';

/** Debounce times: 'eager' while a person may be watching, 'lazy' while only commands ask, since they scan first. */
const WAIT_MS = { eager: { quiet: 80, longest: 450 }, lazy: { quiet: 2000, longest: 10_000 } };

/** Watches every folder that can be read. An event only triggers a check, and never changes the index itself. */
export class Watchers {
  pace: keyof typeof WAIT_MS = 'eager';
  readonly #sources: Sources;
  readonly #check: (repoId: string) => Promise<unknown>;
  readonly #stops = new Map<string, Promise<() => void>>();

  constructor(sources: Sources, check: (repoId: string) => Promise<unknown>) {
    this.#sources = sources;
    this.#check = check;
  }

  watchOnly(repos: readonly RepoRecord[]): void {
    const wanted = repos.filter(({ source }) => source.kind === 'folder');
    for (const id of this.#stops.keys()) if (!wanted.some((repo) => repo.id === id)) this.stop(id);
    for (const repo of wanted) this.watch(repo);
  }

  watch(repo: RepoRecord): void {
    if (!this.#stops.has(repo.id)) this.restart(repo);
  }

  restart(repo: RepoRecord): void {
    this.stop(repo.id);
    const watching = this.#sources.open(repo).watch?.(
      debounced(
        () => this.#check(repo.id),
        () => WAIT_MS[this.pace],
      ),
    );
    if (watching) this.#stops.set(repo.id, watching);
  }

  stop(repoId: string): void {
    void this.#stops.get(repoId)?.then((stop) => stop());
    this.#stops.delete(repoId);
  }
}
