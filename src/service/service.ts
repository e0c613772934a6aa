/** Joins the engine and the searcher, wherever they run, into one client's service. */
import { cancelled } from '../core/errors';
import { isRemote } from '../core/models/choice';
import type { ClientBound } from '../engine/gate/client';
import type { Client } from '../engine/ports';
import { type Call, type Calls, callsThrough, type Service, signalIn } from './api';
import { ClientModel } from './client-model';
import type { Parts } from './parts';
import { questionsOver } from './questions';

export function createService(given: Parts): Service {
  // A reply can overtake the event about the same change, and a search that follows the reply must see that change.
  let reposMayHaveChanged = true;
  const noteChange = (): void => {
    reposMayHaveChanged = true;
  };
  const client: Client = { environment: given.environment };
  const parts: Parts = {
    ...given,
    engine: (use) => given.engine((engine) => use(boundTo(client, engine))).finally(noteChange),
    history: (use) => given.history((history) => use(boundTo(client, history))).finally(noteChange),
    searcher: (use) =>
      given.searcher((searcher) => {
        if (reposMayHaveChanged) void searcher.invalidate();
        reposMayHaveChanged = false;
        return use(boundTo(client, searcher));
      }),
  };
  const listeners = new Set<Parameters<Service['listen']>[0]>();
  const model = new ClientModel(parts);
  const stopListening = given.listen((event) => {
    if (event.type === 'changed') noteChange();
    model.follow(event);
    for (const listener of [...listeners]) listener(event);
  });
  const calls = callsOver(parts, model, client) as unknown as Record<string, (...args: unknown[]) => Promise<unknown>>;

  const underWay = new Set<() => void>();
  let isClosed = false;
  const call: Call = (name, args) =>
    new Promise((resolve, reject) => {
      const signal = signalIn(args);
      const cancel = (): void => reject(cancelled());
      if (isClosed || signal?.aborted) return cancel();
      signal?.addEventListener('abort', cancel);
      underWay.add(cancel);
      calls[name](...args)
        .then(resolve, reject)
        .finally(() => {
          signal?.removeEventListener('abort', cancel);
          underWay.delete(cancel);
        });
    });
  return {
    ...callsThrough(call),
    listen(listener) {
      listeners.add(listener);
      return () => listeners.delete(listener);
    },
    async close() {
      if (isClosed) return;
      isClosed = true;
      stopListening();
      model.close();
      for (const cancel of underWay) cancel();
      await given.close?.();
    },
  };
}

/** Every method is called for this client, so that none can answer without its patterns. */
function boundTo<Part extends Pick<ClientBound, 'callAs'>>(client: Client, part: Part): Part {
  const method =
    (name: string) =>
    (...args: unknown[]) =>
      part.callAs(client, name, ...args);
  return new Proxy({} as Part, { get: (_, name) => method(String(name)) });
}

function callsOver(parts: Parts, model: ClientModel, client: Client): Calls {
  const { engine, history, searcher } = parts;
  return {
    ...questionsOver(parts, model),
    addRemote: (options) => engine((part) => part.addRemote(options)).then(model.describe),
    addLocal: (input, options) => engine((part) => part.addLocal(input, options)).then(model.describe),
    addRef: (repoId, ref) => engine((part) => part.addRef(repoId, ref)),
    addSample: () => engine((part) => part.addSample()),
    refMeantBy: (options) => engine((part) => part.refMeantBy(options)),
    repos: async () => (await engine((part) => part.repos())).map(model.describe),
    settled: (repoId, options) => model.settled(repoId, Boolean(options?.fully)),
    async configure(repoId, settings) {
      const choice = settings?.model;
      const chosen = choice && (await engine((part) => part.checkedModel(choice)));
      const provider = chosen && isRemote(chosen) ? chosen : undefined;
      // The searcher reads a kept key from the store, which is about to lose it.
      if (provider?.rememberKey === false) await searcher((part) => part.holdKey(provider));
      const repo = await engine((part) => part.configure(repoId, settings));
      if (provider?.key !== undefined) await searcher((part) => part.holdKey(provider, provider.key));
      return model.describe(repo);
    },
    remove: (repoId) => engine((part) => part.remove(repoId)),
    storedBytes: (repoId) => engine((part) => part.storedBytes(repoId)),
    folderLocation: (repoId) => engine((part) => part.folderLocation(repoId)),

    check: (repoId, options) => engine((part) => part.check(repoId, options)),
    update: (repoId) => engine((part) => part.update(repoId)),
    rebuild: (repoId) => engine((part) => part.rebuild(repoId)),
    verify: (repoId) => engine((part) => part.verify(repoId)),
    cancel: (repoId) => engine((part) => part.cancel(repoId)),
    builds: (repoId) => engine((part) => part.builds(repoId)),
    missing: (repoId) => engine((part) => part.missing(repoId)),
    start: () => engine((part) => part.start()),
    watch: (repoId) => engine((part) => part.watch(repoId)),
    checkSoon: () => engine((part) => part.checkSoon()),

    setToken: (repoId, token, options) => engine((part) => part.setToken(repoId, token, options)),
    secrets: () => engine((part) => part.secrets()),
    forgetSecret: (id) => engine((part) => part.forgetSecret(id)),
    modelCost: (repoId, choice) => engine((part) => part.modelCost(repoId, choice)),
    testModel: (choice) => engine((part) => part.testModel(choice)),
    async bringModel(choice, exclude) {
      client.exclude = await engine((part) => part.checkedPatterns(exclude ?? []));
      await model.use(choice);
    },

    async prepare(repoId, options) {
      if (options?.waitsForModels) await searcher((part) => part.waitForModels());
      await searcher((part) => part.prepare(repoId, { readsAhead: options?.readsAhead }));
    },
    files: (repoId) => engine((part) => part.files(repoId)),
    readFile: (repoId, path) => searcher((part) => part.readFile(repoId, path)),
    outline: (repoId, path) => searcher((part) => part.outline(repoId, path)),
    symbol: (repoId, name, options) => searcher((part) => part.symbol(repoId, name, options)),
    overview: (repoId, options) => searcher((part) => part.overview(repoId, options)),
    findInText: (query, text) => searcher((part) => part.findInText(query, text)),
    findSymbols: (typed, options) => searcher((part) => part.findSymbols(String(typed), options)),
    definitionAt: (...place) => searcher((part) => part.definitionAt(...place)),
    neighbourhood: (repoId, path, line, options) => searcher((part) => part.neighbourhood(repoId, path, line, options)),
    callPath: (repoId, from, to, options) => searcher((part) => part.callPath(repoId, from, to, options)),
    folderMap: (repoId, folder, options) => searcher((part) => part.folderMap(repoId, folder, options)),
    exportGraph: (repoId, options) => searcher((part) => part.exportGraph(repoId, options)),

    history: (repoId, options) => history((part) => part.log(repoId, options)),
    blame: (repoId, path, options) => history((part) => part.blame(repoId, path, options)),
    textAt: (repoId, path, at, options) => history((part) => part.textAt(repoId, path, { ...options, at })),
    follow: (repoId, path, options) => history((part) => part.follow(repoId, path, options)),
    refs: (repoId, options) => history((part) => part.refs(repoId, options)),
    refsAt: (address) => history((part) => part.refsAt(address)),
    holdsHistory: (repoId) => history((part) => part.isHeld(repoId)),
    deepenHistory: (repoId, options) => history((part) => part.deepen(repoId, options)),
    cancelHistory: (repoId) => history((part) => part.cancel(repoId)),

    exportIndex: (repoId) => engine((part) => part.exportIndex(repoId)),
    importIndex: (file, options) => engine((part) => part.importIndex(file, options)),
    preferences: () => engine((part) => part.preferences()),
    setPreferences: (changes) => engine((part) => part.setPreferences(changes)),
  };
}
