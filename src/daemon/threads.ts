import { workerThread } from '../adapters/node/thread';
import type { ExternalReader } from '../engine/external/port';
import type { Store } from '../engine/ports';
import type { SharedModels } from '../threads/shared-models';
import type { Spawn } from '../threads/worker-link';
import { THREAD_SCRIPT } from './installation';

export type Role = 'reader' | 'analyser' | 'searcher' | 'model' | 'regex';

export interface ThreadData {
  role: Role;
  cache: string;
  busName: string;
  /** This is set only on a team's server, and only the searcher reads it. */
  team?: { hasExternal: boolean; viewBytes: number };
}

/** Read access to the database, which only the main thread opens. */
export type StoreReader = Pick<Store, 'get' | 'getMany' | 'all' | 'keys'>;

/** What the searcher's thread can ask of the main one. */
export type SearcherParent = StoreReader & { external?: ExternalReader; models: SharedModels };

export const threadFor = (data: ThreadData, parent?: object): Spawn => workerThread(THREAD_SCRIPT, data, parent);
