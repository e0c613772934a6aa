import { LRUCache } from 'lru-cache';
import { LIMITS, type Limits } from './build/limits';
import type { WalkedFolder } from './build/walk';
import type { EnginePorts, Job, Source } from './ports';
import { Catalog } from './storage/catalog';
import type { RepoRecord } from './storage/records';
import { RepoTable } from './storage/repo-table';
import { Secrets } from './storage/secrets';

/** What every use case works with. */
export interface Context extends EnginePorts {
  repos: RepoTable;
  catalog: Catalog;
  limits: Limits;
  /** The last walks over commits, by repo and scope, so that the next one reads only the folders that differ. */
  walks: LRUCache<string, WalkedFolder>;
  /** A git token is kept under its source's id. */
  secrets: Secrets;
}

export function createContext(ports: EnginePorts): Context {
  return {
    limits: LIMITS,
    ...ports,
    walks: new LRUCache({ max: 4 }),
    repos: new RepoTable(ports),
    catalog: new Catalog(ports.store),
    secrets: new Secrets(ports),
  };
}

/** Taken in this order, so that no two holders can wait for each other. */
export const LOCK = {
  /** One build a repo, across tabs. */
  build: (repoId: string): string => `tidemark/build/${repoId}`,
  /** One check a repo, so that a slow one cannot overwrite a newer one's answer. */
  check: (repoId: string): string => `tidemark/check/${repoId}`,
  /** One reader of a source's files at a time, so that its second ref finds the first one's work. */
  source: (sourceId: string): string => `tidemark/source/${sourceId}`,
  /** Shared by all who write records that no repo points at yet; exclusive for collecting garbage. */
  records: 'tidemark/records',
  cards: 'tidemark/cards',
  preferences: 'tidemark/preferences',
  model: (repoId: string): string => `tidemark/model-of/${repoId}`,
};

/** For work that nobody watches or cancels. */
export function quietJob(): Job {
  return { signal: new AbortController().signal, report: () => {} };
}

export async function openSource({ sources, secrets }: Context, repo: RepoRecord): Promise<Source> {
  return sources.open(repo, await secrets.get(repo.sourceId));
}
