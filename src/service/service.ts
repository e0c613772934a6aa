/** Joins the engine and the searcher, wherever they run, into one client's service. */

import { cancelled } from '../core/errors';
import type { Client } from '../engine/ports';
import { assertCallName, type Call, callsThrough, type Service, signalIn } from './api';
import { parsed } from './arguments';
import { CALLS } from './calls';
import { ClientModel } from './client-model';
import { isInternal } from './events';
import * as handlers from './handlers';
import type { EngineCaller, Parts, SearcherCaller } from './parts';
import { RepoFeed } from './repo-feed';
import { untilAnswered } from './until-answered';

type AnyCaller = (name: string, ...args: unknown[]) => Promise<unknown>;

export function createService(parts: Parts): Service {
  const client: Client = { environment: parts.environment };
  // A reply can overtake the event about the same change, and a search that follows the reply must see that change.
  let reposMayHaveChanged = true;
  const noteChange = (): void => {
    reposMayHaveChanged = true;
  };
  const engine: AnyCaller = (name, ...args) => parts.engine(client, name, ...args).finally(noteChange);
  const askSearcher = (asking: Client, name: string, args: unknown[]): Promise<unknown> => {
    // A failure is ignored here, since the next call reports it.
    if (reposMayHaveChanged) parts.searcher(client, 'invalidate').catch(() => {});
    reposMayHaveChanged = false;
    return parts.searcher(asking, name, ...args);
  };
  const searcher: AnyCaller = (name, ...args) =>
    untilAnswered(engine as EngineCaller, client, signalIn(args), (asking) => askSearcher(asking, name, args));
  const searcherAtOnce: AnyCaller = (name, ...args) => askSearcher({ ...client, isOutOfPatience: true }, name, args);
  const model = new ClientModel(engine as EngineCaller);
  const context = {
    client,
    model,
    feed: new RepoFeed(),
    engine: engine as EngineCaller,
    searcher: searcher as SearcherCaller,
    searcherAtOnce: searcherAtOnce as SearcherCaller,
  };
  const service: AnyCaller = (name, ...args) => Reflect.get(handlers, name)(context, ...args);
  const callers = { engine, searcher, service };

  const listeners = new Set<Parameters<Service['listen']>[0]>();
  const stopListening = parts.listen((event) => {
    if (event.type === 'changed') noteChange();
    if (isInternal(event)) return;
    model.noteProgress(event);
    for (const listener of [...listeners]) listener(event);
  });

  const running = new Set<() => void>();
  let isClosed = false;
  const call: Call = (name, given) =>
    new Promise((resolve, reject) => {
      const signal = signalIn(given);
      const cancel = (): void => reject(cancelled());
      if (isClosed || signal?.aborted) return cancel();
      assertCallName(name);
      const { runsIn, args: schemas } = CALLS[name];
      const args = schemas.map((schema, place) => parsed(schema, given[place]));
      signal?.addEventListener('abort', cancel);
      running.add(cancel);
      callers[runsIn](name, ...args)
        .then(resolve, reject)
        .finally(() => {
          signal?.removeEventListener('abort', cancel);
          running.delete(cancel);
        });
    });
  return {
    ...callsThrough(call),
    call,
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      if (isClosed) return;
      isClosed = true;
      stopListening();
      model.close();
      for (const cancel of running) cancel();
      await parts.close?.();
    },
  };
}
