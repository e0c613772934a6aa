/** The embedding model and key that one client has chosen. No other client's searches or builds use them. */
import { type ChosenModel, fingerprintOf, type ModelChoice } from '../core/models/choice';
import { isMostlyDone, type OwnModel, withOwnModel } from '../core/models/own-model';
import type { EngineEvent, ModelWork, Repo } from '../engine/api';
import type { EngineCaller } from './parts';

/** `settled` waits if at most this many texts remain to be embedded, which takes a few requests. */
const MAX_TEXTS_TO_AWAIT = 1000;

interface Fill {
  builtAt: string;
  /** Resolves once the numbers of finished and total vectors are known. */
  counted: Promise<unknown>;
  onCount(): void;
  ended: Promise<unknown>;
  stop: AbortController;
}

export class ClientModel {
  /** This is undefined while the client uses the model in each repo's settings. */
  own: OwnModel<ModelWork> | undefined;
  readonly #engine: EngineCaller;
  readonly #fills = new Map<string, Fill>();

  constructor(engine: EngineCaller) {
    this.#engine = engine;
  }

  use(model: ModelChoice): void {
    this.close();
    // An empty key keeps a search from falling back on one that another client has given.
    this.own = { model: model.provider === 'built-in' ? model : ({ key: '', ...model } as ModelChoice), work: {} };
  }

  readonly describe = (repo: Repo): Repo => {
    if (!this.own) return repo;
    const { key: _, ...model } = this.own.model as ModelChoice & { key?: string };
    const seen = withOwnModel(repo, { ...this.own, model: model as ModelChoice });
    return { ...seen, servingModel: seen.servingModel ?? { provider: 'built-in' } };
  };

  noteProgress(event: EngineEvent): void {
    if (event.type !== 'embedding' || !this.own || this.own.model.provider === 'built-in') return;
    const fill = this.#fills.get(event.repoId);
    if (!fill || event.fingerprint !== fingerprintOf(this.own.model)) return;
    this.own.work[event.repoId] = event.work;
    fill.onCount();
  }

  /** Without `fully`, this waits for embedding only if little of it remains. Otherwise that runs in the background. */
  async settled(repoId: string, { fully = false, defersTextStage = false }): Promise<Repo> {
    const { own } = this;
    const wait = (fully: boolean): Promise<Repo> =>
      this.#engine('settled', repoId, { fully, defersTextStage, isUnattended: own !== undefined });
    if (!own || own.model.provider === 'built-in') return this.describe(await wait(fully));
    const repo = await wait(false);
    if (!repo.index) return this.describe(repo);
    const { counted, ended } = this.#fill(own, repoId, repo.index.builtAt);
    await counted;
    const { done = 0, total = 0 } = own.work[repoId] ?? {};
    if (fully || total - done <= MAX_TEXTS_TO_AWAIT || isMostlyDone({ done, total })) await ended;
    return this.describe(fully ? await wait(true) : repo);
  }

  close(): void {
    for (const { stop } of this.#fills.values()) stop.abort();
    this.#fills.clear();
  }

  #fill({ model, work }: OwnModel<ModelWork>, repoId: string, builtAt: string): Fill {
    const last = this.#fills.get(repoId);
    if (last?.builtAt === builtAt && !work[repoId]?.error) return last;
    last?.stop.abort();
    const stop = new AbortController();
    let onCount = (): void => {};
    const counted = new Promise<void>((resolve) => {
      onCount = resolve;
    });
    const options = { signal: stop.signal };
    const ended = this.#engine('fillWithOwnModel', repoId, model as ChosenModel, options).then((done) => {
      if (!stop.signal.aborted) work[repoId] = done;
    });
    const fill = { builtAt, counted: Promise.race([counted, ended]), onCount, ended, stop };
    this.#fills.set(repoId, fill);
    return fill;
  }
}
