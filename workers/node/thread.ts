/** The daemon's threads. Each loads only the code of its role. */
import { workerData } from 'node:worker_threads';
import { serveInThread } from '../../src/adapters/node/thread';
import type { Role, ThreadData } from '../../src/daemon/threads';

const ROLES: Record<Role, () => Promise<{ create(data: ThreadData): object }>> = {
  reader: () => import('./reader'),
  analyser: () => import('./analyser'),
  searcher: () => import('./searcher'),
  model: () => import('./model'),
  regex: () => import('../../src/core/query/matcher').then(({ REGEX_TASKS }) => ({ create: () => REGEX_TASKS })),
};

// Standard output can be a command's, which carries results or a protocol.
console.log = console.error;
console.info = console.error;

void ROLES[(workerData as ThreadData).role]().then(({ create }) => serveInThread(create(workerData)));
