import type { EnginePorts, Job } from './ports';
import { Catalog } from './storage/catalog';
import { RepoTable } from './storage/repo-table';

/** What every use case works with. */
export interface Context extends EnginePorts {
  repos: RepoTable;
  catalog: Catalog;
}

export function createContext(ports: EnginePorts): Context {
  return { ...ports, repos: new RepoTable(ports), catalog: new Catalog(ports.store) };
}

/** Taken in this order, so that no two holders can wait for each other. */
export const LOCK = {
  /** One build a repo, across tabs. */
  build: (repoId: string): string => `tidemark/build/${repoId}`,
  /** One reader of a source's files at a time, so that its second ref finds the first one's work. */
  source: (sourceId: string): string => `tidemark/source/${sourceId}`,
  /** Shared by all who write records that no repo points at yet; exclusive for collecting garbage. */
  records: 'tidemark/records',
  cards: 'tidemark/cards',
};

/** For work that nobody watches or cancels. */
export function quietJob(): Job {
  return { signal: new AbortController().signal, report: () => {} };
}
