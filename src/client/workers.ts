/** The page's two workers. One changes repos and one searches them, so a build never delays a search. */
import type { Remote } from 'comlink';
import type { Engine } from '../engine/engine';
import type { Histories } from '../engine/history/histories';
import type { Bus } from '../engine/ports';
import type { Searcher } from '../engine/search/searcher';
import { broadcastBus } from '../threads/bus';
import { WorkerLink } from '../threads/worker-link';

export const bus: Bus = broadcastBus();

const engineLink = new WorkerLink<Engine>(
  () => new Worker(new URL('../../workers/engine.ts', import.meta.url), { type: 'module', name: 'engine' }),
  // A new engine takes over the builds of the one that died.
  () => void startEngine(),
);
const searchLink = new WorkerLink<Searcher>(
  () => new Worker(new URL('../../workers/search.ts', import.meta.url), { type: 'module', name: 'search' }),
);

let reposMayHaveChanged = false;
bus.listen(({ type }) => {
  reposMayHaveChanged ||= type === 'changed';
});

let isStopped = false;

/** For good: later calls never answer, since the page is about to reload. */
export function stopWorkers(): void {
  isStopped = true;
  engineLink.stop();
  searchLink.stop();
}

export function startEngine(): Promise<void> {
  return askEngine((engine) => engine.start());
}

/** A reply can overtake the event about the same change, and a search that follows the reply must see that change. */
export function askEngine<T>(use: (engine: Remote<Engine>) => Promise<T>): Promise<T> {
  if (isStopped) return new Promise(() => {});
  return engineLink.call(use).finally(() => {
    reposMayHaveChanged = true;
  });
}

export function askHistory<T>(use: (history: Remote<Histories>) => Promise<T>): Promise<T> {
  // Comlink reaches a property's methods, though its types say that the property is copied.
  return askEngine((engine) => use(engine.history as unknown as Remote<Histories>));
}

export function askSearcher<T>(use: (searcher: Remote<Searcher>) => Promise<T>): Promise<T> {
  if (isStopped) return new Promise(() => {});
  return searchLink.call((searcher) => {
    if (reposMayHaveChanged) void searcher.invalidate();
    reposMayHaveChanged = false;
    return use(searcher);
  });
}
