/** Fills in a chosen model's vectors beside those that are serving, and switches the repo when all are there. */
import { sum } from '../../core/collections';
import { hasCode, toFailure } from '../../core/errors';
import {
  type ChosenModel,
  fingerprintOf,
  isRemote,
  isSameModel,
  keyName,
  type ModelChoice,
  type RemoteModel,
} from '../../core/models/choice';
import type { ModelCost, ModelWork } from '../api';
import { awaitsPatterns, scopeOf } from '../build/scan';
import { LOCK, type Needs } from '../context';
import type { LiveIndex, RepoRecord } from '../storage/records';
import { type WantedText, wantedTexts } from './wanted';

const MODELS_KEPT = 2;
const CHARACTERS_PER_TOKEN = 3.5;

async function gaps(
  context: Needs<'store' | 'catalog' | 'reader'>,
  index: LiveIndex,
  model: ChosenModel,
): Promise<{ total: number; lacking: [string, WantedText][] }> {
  const [wanted, made] = [await wantedTexts(context, index, model), new Set(await context.store.keys('cards'))];
  return { total: wanted.size, lacking: [...wanted].filter(([key]) => !made.has(key)) };
}

export async function costOf(
  context: Needs<'store' | 'repos' | 'catalog' | 'reader'>,
  repoId: string,
  model: ModelChoice,
): Promise<ModelCost> {
  const { index } = await context.repos.get(repoId);
  const lacking = index && model.provider !== 'built-in' ? (await gaps(context, index, model)).lacking : [];
  return {
    texts: lacking.length,
    tokens: Math.round(sum(lacking.map(([, { characters }]) => characters)) / CHARACTERS_PER_TOKEN),
  };
}

export async function chooseModel(
  { repos, secrets, models }: Needs<'repos' | 'secrets' | 'models'>,
  repoId: string,
  given: ModelChoice,
): Promise<void> {
  const { key, rememberKey, ...model } = given as RemoteModel;
  if (isRemote(given) && (key !== undefined || rememberKey !== undefined)) {
    const [kept, present] = [await secrets.kept(keyName(model)), await secrets.get(keyName(model))];
    // A mistyped key must not take the place of one that is kept.
    if (key && kept && key !== kept) await models(model, key).embed(['test'], 'query');
    await secrets.set(keyName(model), key ?? present ?? '', rememberKey);
  }
  await repos.edit(repoId, (repo) => {
    repo.settings.model = model;
    if (given.provider === 'built-in') switchModel(repo, given);
    else repo.modelWork = { done: 0, total: 0 };
  });
}

function switchModel(repo: RepoRecord, model: ModelChoice): void {
  const earlier = [repo.servingModel, ...(repo.keptModels ?? [])].filter(
    (kept): kept is ChosenModel => kept !== undefined && !isSameModel(kept, model),
  );
  repo.keptModels = earlier.slice(0, MODELS_KEPT);
  repo.servingModel = model.provider === 'built-in' ? undefined : model;
  repo.modelWork = undefined;
}

interface Run {
  stop: AbortController;
  ended?: Promise<void>;
  /** While it embeds. */
  plan?: string;
}

export class ModelFiller {
  readonly #context: Needs<'store' | 'repos' | 'locks' | 'bus' | 'secrets' | 'catalog' | 'reader' | 'models'>;
  readonly #runs = new Map<string, Run>();

  constructor(context: Needs<'store' | 'repos' | 'locks' | 'bus' | 'secrets' | 'catalog' | 'reader' | 'models'>) {
    this.#context = context;
    // Another tab can choose another model, exclude files or remove the repo, even while a request waits for its retry.
    context.bus.listen(({ type }) => {
      if (type === 'changed') for (const [repoId, run] of this.#runs) if (run.plan) void this.#follow(repoId, run);
    });
  }

  /** Starts again where the provider could not be reached. */
  async resumeUnreached(): Promise<void> {
    for (const { id, modelWork } of await this.#context.repos.all())
      if (modelWork?.error && ['unreachable', 'offline', 'timeout'].includes(modelWork.error.code)) this.restart(id);
  }

  /** Call it when the repo's index or its choice of model has changed. */
  restart(repoId: string): void {
    this.stop(repoId);
    const stop = new AbortController();
    const run: Run = { stop };
    const { locks, repos } = this.#context;
    run.ended = locks
      .hold(LOCK.model(repoId), 'exclusive', () =>
        this.#fill(repoId, run).finally(() => Object.assign(run, { plan: undefined })),
      )
      .catch(async (error: unknown) => {
        if (stop.signal.aborted || hasCode(error, 'unknown-repo')) return;
        const failed = (repo: RepoRecord): unknown =>
          Object.assign(repo, {
            modelWork: { done: 0, total: 0, ...repo.modelWork, waitingUntil: undefined, error: toFailure(error) },
          });
        // If even that cannot be stored, the switch simply has not happened.
        await repos.edit(repoId, failed).catch(() => {});
      });
    this.#runs.set(repoId, run);
  }

  stop(repoId: string): void {
    this.#runs.get(repoId)?.stop.abort();
  }

  /** Resolves when the vectors are all there, or when trying has failed. */
  async idle(repoId: string): Promise<void> {
    for (let run: unknown; run !== this.#runs.get(repoId); ) {
      run = this.#runs.get(repoId);
      await this.#runs.get(repoId)?.ended;
    }
    await this.#context.locks.hold(LOCK.model(repoId), 'shared', async () => {});
  }

  /** What a run's texts and their destination follow from. */
  async #planFor(repo: RepoRecord | undefined): Promise<string> {
    const model = repo?.settings.model;
    if (!repo || !model || model.provider === 'built-in') return '';
    const { store, secrets } = this.#context;
    return JSON.stringify([
      fingerprintOf(model),
      repo.index?.snapshot,
      await scopeOf(store, repo),
      await secrets.get(keyName(model)),
    ]);
  }

  async #follow(repoId: string, run: Run): Promise<void> {
    const plan = await this.#planFor(await this.#context.store.get('repos', repoId));
    if (run.plan && plan !== run.plan && !run.stop.signal.aborted) this.restart(repoId);
  }

  async #fill(repoId: string, run: Run): Promise<void> {
    const { store, reader, repos, models, secrets } = this.#context;
    const { signal } = run.stop;
    const repo = await repos.get(repoId);
    const [{ index }, { model }] = [repo, repo.settings];
    // The build that applies new patterns starts it again.
    if (!index || model.provider === 'built-in' || (await awaitsPatterns(store, repo))) return;
    run.plan = await this.#planFor(repo);
    const { total, lacking } = await gaps(this.#context, index, model);
    const embedder = models(model, await secrets.get(keyName(model)));
    let work: ModelWork = { done: total - lacking.length, total };
    const record = (change: Parameters<typeof repos.edit>[1]): Promise<unknown> =>
      repos.edit(repoId, (repo, along) => (isSameModel(repo.settings.model, model) ? change(repo, along) : undefined));
    const report = (more?: Partial<ModelWork>): Promise<unknown> =>
      record((repo) => Object.assign(repo, { modelWork: { ...work, ...more } }));

    // The first batch also pays for loading the model, so the pace is taken from the end of it.
    let paced: { at: number; done: number } | undefined;
    if (lacking.length > 0) await report();
    while (lacking.length > 0) {
      await this.#follow(repoId, run);
      signal.throwIfAborted();
      const batch = lacking.splice(0, embedder.batchSize);
      const texts = await Promise.all(batch.map(([, { read }]) => read(reader)));
      const onWait = (waitingUntil: number): void => void report({ waitingUntil }).catch(() => {});
      const vectors = await embedder.embed(texts, 'document', { signal, onWait });
      const done = work.done + batch.length;
      paced ??= { at: Date.now(), done };
      work = {
        done,
        total,
        secondsLeft:
          done > paced.done ? (lacking.length * (Date.now() - paced.at)) / 1000 / (done - paced.done) : undefined,
      };
      await store.write(batch.map(([key], i) => ({ table: 'cards', key, value: vectors[i] })));
      await report();
    }
    await record((repo) => switchModel(repo, model));
  }
}
