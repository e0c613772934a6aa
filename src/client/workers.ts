/** The service in the page's two workers. One changes repos and one searches them, so a build never delays a search. */

import type { Engine } from '../engine/engine';
import type { Searcher } from '../engine/search/searcher';
import type { Service } from '../service/api';
import { createService } from '../service/service';
import { sharedModels } from '../threads/shared-models';
import { type Role, startWorker, webWorker } from '../threads/web-worker';
import { type Spawn, WorkerLink } from '../threads/worker-link';
import { bus } from './bus';

/** The bundler detects a worker only in this exact form: `new Worker(new URL(…))`. */
const WORKERS: Record<Role, () => Worker> = {
  engine: () => new Worker(new URL('../../workers/engine.ts', import.meta.url), { type: 'module', name: 'engine' }),
  search: () => new Worker(new URL('../../workers/search.ts', import.meta.url), { type: 'module', name: 'search' }),
  reader: () => new Worker(new URL('../../workers/reader.ts', import.meta.url), { type: 'module', name: 'reader' }),
  analyser: () =>
    new Worker(new URL('../../workers/analyser.ts', import.meta.url), { type: 'module', name: 'analyser' }),
  model: () => new Worker(new URL('../../workers/model.ts', import.meta.url), { type: 'module', name: 'model' }),
  regex: () => new Worker(new URL('../../workers/regex.ts', import.meta.url), { type: 'module', name: 'regex' }),
};

const spawn = (role: Role): Spawn =>
  webWorker(role, (request) => startWorker(request, { create: WORKERS, api: models }));
/** The page holds the models, since the engine and the searcher share them and either can be busy or die. */
const models = sharedModels(spawn('model'));

export function serviceInWorkers(): Service {
  const engine = new WorkerLink<Engine>(
    spawn('engine'),
    // A new engine takes over the builds of the one that died.
    () => void service.start(),
  );
  const searcher = new WorkerLink<Searcher>(spawn('search'));
  const service = createService({
    engine: (...call) => engine.call((remote) => remote.call(...call)),
    searcher: (...call) => searcher.call((remote) => remote.call(...call)),
    listen: bus.listen,
    close() {
      engine.close();
      searcher.close();
    },
  });
  // This call is only to start the worker early.
  searcher.call((remote) => remote.call({}, 'invalidate')).catch(() => {});
  return service;
}
