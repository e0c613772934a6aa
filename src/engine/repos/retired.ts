/**
 * A retired repo is one that a team's server no longer serves, and still stores in case it comes back. No other part of
 * the engine sees it, except garbage collection. Adding it again restores it.
 */
import { cancelled, toFailure } from '../../core/errors';
import { endBuild, isBuilding } from '../build/record';
import { type Context, createContext } from '../context';
import { learn, unreached } from '../freshness/evidence';
import type { EnginePorts } from '../ports';
import { RepoTable } from '../storage/repo-table';
import { removeRepo } from './remove';

export interface RetiredRepo {
  id: string;
  name: string;
  ref: string | null;
  retiredAt: number;
}

export class RetiredRepos {
  readonly #context: Context;

  constructor(ports: EnginePorts) {
    this.#context = { ...createContext(ports), repos: new RepoTable(ports, { withRetired: true }) };
  }

  async all(): Promise<RetiredRepo[]> {
    const repos = await this.#context.repos.all();
    return repos.flatMap(({ id, name, ref, retiredAt }) => (retiredAt ? { id, name, ref, retiredAt } : []));
  }

  async retire(repoId: string): Promise<void> {
    const { repos, bus } = this.#context;
    await repos.edit(repoId, (repo) => {
      repo.retiredAt = Date.now();
      // Its build can no longer record its own end, and no check will keep its freshness true.
      if (isBuilding(repo)) endBuild(repo, toFailure(cancelled()));
      learn(repo, unreached(repo.check, undefined));
    });
    bus.send({ type: 'cancel', repoId });
    bus.send({ type: 'cancel-history', repoId });
  }

  delete(repoId: string): Promise<void> {
    return removeRepo(this.#context, repoId);
  }
}
