import { coalesced } from '../../core/async';
import type { Sources } from '../ports';
import type { RepoRecord } from '../storage/records';

const QUIET_MS = 80;
const LONGEST_WAIT_MS = 450;

/** Watches every folder that can be read. An event is only a hint to compare, never an edit. */
export class Watchers {
  readonly #sources: Sources;
  readonly #check: (repoId: string) => Promise<unknown>;
  readonly #stops = new Map<string, Promise<() => void>>();

  constructor(sources: Sources, check: (repoId: string) => Promise<unknown>) {
    this.#sources = sources;
    this.#check = check;
  }

  follow(repos: readonly RepoRecord[]): void {
    const wanted = repos.filter(({ source }) => source.kind === 'folder');
    for (const id of this.#stops.keys()) if (!wanted.some((repo) => repo.id === id)) this.#stop(id);
    for (const repo of wanted) if (!this.#stops.has(repo.id)) this.restart(repo);
  }

  restart(repo: RepoRecord): void {
    this.#stop(repo.id);
    const watching = this.#sources.open(repo).watch?.(merged(() => this.#check(repo.id)));
    if (watching) this.#stops.set(repo.id, watching);
  }

  #stop(repoId: string): void {
    void this.#stops.get(repoId)?.then((stop) => stop());
    this.#stops.delete(repoId);
  }
}

/** Runs once things are quiet, but a steady stream cannot put it off, and runs never overlap. */
function merged(run: () => Promise<unknown>): () => void {
  let timer: ReturnType<typeof setTimeout> | undefined;
  let deadline: number | undefined;
  const runNext = coalesced(run);
  return () => {
    deadline ??= Date.now() + LONGEST_WAIT_MS;
    clearTimeout(timer);
    timer = setTimeout(
      () => {
        deadline = undefined;
        runNext();
      },
      Math.min(QUIET_MS, deadline - Date.now()),
    );
  };
}
