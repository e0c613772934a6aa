import { LRUCache } from 'lru-cache';
import type { RepoPath } from '../core/paths';
import type { SegmentReader } from '../core/segment/reader';
import type { Delta } from '../core/snapshot/merkle';
import { LIMITS } from './build/limits';
import type { WalkedFolder } from './build/walk';
import type { Client, EnginePorts, Job, Limits, Source } from './ports';
import { BlockCache } from './storage/block-cache';
import { Catalog } from './storage/catalog';
import type { RepoRecord } from './storage/records';
import { RepoTable } from './storage/repo-table';
import { Secrets } from './storage/secrets';
import { Snapshots } from './storage/snapshots';

/** What a build would change. */
export interface ContentComparison {
  files: Delta<RepoPath>;
  uncommittedFiles?: number;
  leftOutDiffers?: boolean;
}

/** Everything that the engine works with. A function declares the parts that it uses with `Needs`. */
export interface Context extends EnginePorts {
  /** The client that made the current call. It is empty for background work. */
  client: Client;
  repos: RepoTable;
  catalog: Catalog;
  snapshots: Snapshots;
  reader: SegmentReader;
  limits: Limits;
  /** The last walks over commits, by repo and scope, so that the next one reads only the folders that differ. */
  walks: LRUCache<string, WalkedFolder>;
  /** The last comparison of each folder with its index. It is valid while `stamp` is unchanged. */
  comparisons: LRUCache<string, { stamp: string; found: ContentComparison }>;
  /** The ids of the sources for which the user has agreed to large history downloads. */
  largeDownloadsAllowed: Set<string>;
  /** A git token is kept under its source's id. */
  secrets: Secrets;
}

export type Needs<Part extends keyof Context> = Pick<Context, Part>;

/** The cache is small, since the engine reads little text, mostly for cards and for a chosen model. */
const CACHED_BYTES = { terms: 2 ** 20, rest: 4 * 2 ** 20 };

export function createContext(ports: EnginePorts): Context {
  const reader = new BlockCache(ports.store, CACHED_BYTES).reader();
  const snapshots = new Snapshots(ports.store);
  return {
    limits: LIMITS,
    ...ports,
    client: {},
    walks: new LRUCache({ max: 4 }),
    comparisons: new LRUCache({ max: 100 }),
    largeDownloadsAllowed: new Set(),
    repos: new RepoTable(ports),
    reader,
    snapshots,
    catalog: new Catalog(ports.store, reader, snapshots),
    secrets: new Secrets(ports),
  };
}

/** The names of the locks. They are taken in this order to avoid deadlocks. */
export const LOCK = {
  /** One import at a time, so that each is compared with what the one before it added. */
  import: 'tidemark/import',
  /** One build a repo, across tabs. */
  build: (repoId: string): string => `tidemark/build/${repoId}`,
  /** One check a repo, so that a slow one cannot overwrite a newer one's answer. */
  check: (repoId: string): string => `tidemark/check/${repoId}`,
  /** One reader of a source's files at a time, so that its second ref finds the first one's work. */
  source: (sourceId: string): string => `tidemark/source/${sourceId}`,
  /** One download of a source's history at a time. */
  history: (sourceId: string): string => `tidemark/history/${sourceId}`,
  /** Writers of records that no repo points at yet hold this shared. Garbage collection holds it exclusively. */
  records: 'tidemark/records',
  cards: 'tidemark/cards',
  preferences: 'tidemark/preferences',
  model: (repoId: string): string => `tidemark/model-of/${repoId}`,
};

/** For work that nobody watches or cancels. */
export function quietJob(): Job {
  return { signal: new AbortController().signal, report: () => {} };
}

export async function openSource(
  { sources, secrets }: Needs<'sources' | 'secrets'>,
  repo: RepoRecord,
): Promise<Source> {
  return sources.open(repo, await secrets.get(repo.sourceId));
}
