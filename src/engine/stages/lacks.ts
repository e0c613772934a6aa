/** The searcher's side of a want. A call reads a running build's draft, and notes what it lacks there. */
import { remembered } from '../../core/collections';
import type { RepoPath } from '../../core/paths';
import { isBuilding } from '../build/record';
import type { Client } from '../ports';
import type { RepoRecord } from '../storage/records';
import { isMet, Unmet, type Want } from './want';

/** A repo whose draft answers in place of its index, which then counts as the previous one. Others stay as they are. */
export function withDraft<Repo extends RepoRecord>(repo: Repo): Repo {
  const drafted = { ...repo, index: null, previous: repo.index ?? undefined, check: null };
  return repo.index && isDrafted(drafted) ? drafted : repo;
}

/** It lasts for one attempt at a call. */
export class Lacks {
  readonly #client: Client;
  readonly #wants = new Map<string, Map<string, Want>>();
  readonly #paths = new Map<string, Set<RepoPath>>();

  constructor(client: Client) {
    this.#client = client;
  }

  /** Notes the want, unless the repo has met it or is not read from a running draft. */
  want(repo: RepoRecord, want: Want): void {
    if (!hasMet(repo, want)) remembered(this.#wants, repo.id, () => new Map()).set(JSON.stringify(want), want);
  }

  /** Notes files that are not parsed yet. */
  wantParsed(repo: RepoRecord, paths: Iterable<RepoPath>): void {
    if (!isDrafted(repo)) return;
    for (const path of paths) remembered(this.#paths, repo.id, () => new Set()).add(path);
  }

  /** Whether an answer about the repo is partial. */
  has({ id }: RepoRecord): boolean {
    return this.#wants.has(id) || this.#paths.has(id);
  }

  /** Throws what is lacking, unless the client would now rather have a partial answer. */
  require(): void {
    const ids = new Set([...this.#wants.keys(), ...this.#paths.keys()]);
    if (ids.size === 0 || this.#client.isOutOfPatience) return;
    const wantsOf = (id: string): Want[] => [
      ...(this.#paths.has(id) ? [{ kind: 'files' as const, paths: [...(this.#paths.get(id) ?? [])] }] : []),
      ...(this.#wants.get(id)?.values() ?? []),
    ];
    throw new Unmet([...ids].map((id) => [id, wantsOf(id)]));
  }
}

export const isDrafted = (repo: RepoRecord): boolean =>
  !repo.index && repo.draft?.running !== undefined && isBuilding(repo);

export function hasMet(repo: RepoRecord, want: Want): boolean {
  const running = repo.draft?.running;
  return !isDrafted(repo) || !running || isMet(running, want);
}

export function noticesOnUnfinished(repo: RepoRecord, lacks: Lacks | undefined): string[] {
  const isWhole = repo.index || (lacks && isDrafted(repo) && !lacks.has(repo));
  const cause = isBuilding(repo) ? 'is still being indexed' : 'has no finished index';
  return isWhole ? [] : [`${repo.name} ${cause}, so this answer is partial.`];
}

export function lacksVectors({ draft }: RepoRecord): boolean {
  return Boolean(draft?.running?.hasTextStage) && draft?.running?.done !== 'syntax';
}
