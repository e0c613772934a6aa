import { workerThread } from '../adapters/node/thread';
import type { Store } from '../engine/ports';
import type { Spawn } from '../threads/worker-link';
import { THREAD_SCRIPT } from './installation';

export type Role = 'analyser' | 'searcher' | 'model' | 'regex';

export interface ThreadData {
  role: Role;
  cache: string;
  busName: string;
}

/** The records, which only the main thread opens. */
export type StoreReader = Pick<Store, 'get' | 'getMany' | 'all' | 'keys'>;

export const threadFor = (data: ThreadData, parent?: object): Spawn => workerThread(THREAD_SCRIPT, data, parent);
