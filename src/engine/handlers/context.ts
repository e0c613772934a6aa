import type { Repo } from '../api';
import { areCardsOnDemand } from '../build/pending-cards';
import { isBuilding } from '../build/record';
import type { Context } from '../context';
import type { SearchCaches } from '../history/search';
import { describeRepo } from '../repos/describe';
import type { RepoRecord } from '../storage/records';
import type { Upkeep } from '../upkeep/upkeep';

/** The first argument of every function in this folder. Each of them answers the call of its name. */
export interface CallContext extends Context {
  upkeep: Upkeep;
  historyCaches: SearchCaches;
}

/** Describes a stored repo as callers see it. */
export function repoOf(context: CallContext, repo: RepoRecord): Repo {
  const described = describeRepo(repo, isBuilding(repo) && !context.upkeep.builds.isRunning(repo.id));
  return areCardsOnDemand(context, repo.index) ? { ...described, cardsOnDemand: true } : described;
}
