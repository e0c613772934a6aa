/** Fills in a chosen model's vectors beside those that are serving, and switches the repo when all are there. */

import { sum } from '../../core/collections';
import { hasCode, toFailure, unlessCode } from '../../core/errors';
import {
  type ChosenModel,
  fingerprintOf,
  isRemote,
  isSameModel,
  keyName,
  type ModelChoice,
  type RemoteModel,
} from '../../core/models/choice';
import type { ModelCost } from '../api';
import { LOCK, type Needs } from '../context';
import { type RepoView, readSharedView } from '../gate/views';
import type { RepoRecord } from '../storage/records';
import { embedGaps, gaps } from './gaps';

const MODELS_KEPT = 2;
const CHARACTERS_PER_TOKEN = 3.5;

export async function costOf(
  context: Needs<'store' | 'repos' | 'catalog' | 'reader'>,
  repoId: string,
  model: ModelChoice,
): Promise<ModelCost> {
  const lacking = await context.repos.retryIfIndexMoves(repoId, async () => {
    const { index } = await readSharedView(context, repoId);
    return index && model.provider !== 'built-in' ? (await gaps(context, index, model)).lacking : [];
  });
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
    const used = key ?? present;
    if (used !== undefined) await secrets.set(keyName(model), used, rememberKey);
  }
  await repos.edit(repoId, (repo) => {
    repo.settings.model = model;
    if (given.provider === 'built-in') switchModel(repo, given);
    else repo.modelWork = { done: 0, total: 0 };
  });
}

/** Its vectors are then not collected. */
export function keepModel(repo: RepoRecord, model: ChosenModel | undefined, except?: ModelChoice): void {
  const others = (repo.keptModels ?? []).filter((kept) => !model || !isSameModel(kept, model));
  repo.keptModels = [model ?? [], others]
    .flat()
    .filter((kept) => !except || !isSameModel(kept, except))
    .slice(0, MODELS_KEPT);
}

function switchModel(repo: RepoRecord, model: ModelChoice): void {
  keepModel(repo, repo.servingModel, model);
  repo.servingModel = model.provider === 'built-in' ? undefined : model;
  repo.modelWork = undefined;
}

type Context = Needs<'store' | 'repos' | 'locks' | 'bus' | 'secrets' | 'catalog' | 'reader' | 'models' | 'isGuest'>;

interface Run {
  stop: AbortController;
  ended?: Promise<void>;
  /** While it embeds. */
  plan?: string;
}

export class ModelFiller {
  readonly #context: Context;
  readonly #runs = new Map<string, Run>();

  constructor(context: Context) {
    this.#context = context;
    // Another tab can choose another model, exclude files or remove the repo, even while a request waits for its retry.
    context.bus.listen((event) => {
      if (event.type === 'model-wanted' && !context.isGuest) this.restart(event.repoId);
      if (event.type === 'changed')
        for (const [repoId, run] of this.#runs) if (run.plan) void this.#follow(repoId, run);
    });
  }

  /** Starts again where the provider could not be reached. */
  async resumeUnreached(): Promise<void> {
    for (const { id, modelWork } of await this.#context.repos.all())
      if (modelWork?.error && ['unreachable', 'offline', 'timeout'].includes(modelWork.error.code)) this.restart(id);
  }

  /** Call it when the repo's index or its choice of model has changed. */
  restart(repoId: string): void {
    if (this.#context.isGuest) return this.#context.bus.send({ type: 'model-wanted', repoId });
    this.stop(repoId);
    const stop = new AbortController();
    const run: Run = { stop };
    const { locks, repos } = this.#context;
    run.ended = locks
      .hold(LOCK.model(repoId), 'exclusive', () =>
        repos
          .retryIfIndexMoves(repoId, () => this.#fill(repoId, run))
          .finally(() => Object.assign(run, { plan: undefined })),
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
  async #planFor(repo: RepoView | undefined): Promise<string> {
    const model = repo?.settings.model;
    if (!repo || !model || model.provider === 'built-in') return '';
    const { secrets } = this.#context;
    return JSON.stringify([fingerprintOf(model), repo.index?.snapshot, repo.gates, await secrets.get(keyName(model))]);
  }

  async #follow(repoId: string, run: Run): Promise<void> {
    const plan = await this.#planFor(await readSharedView(this.#context, repoId).catch(unlessCode('unknown-repo')));
    if (run.plan && plan !== run.plan && !run.stop.signal.aborted) this.restart(repoId);
  }

  async #fill(repoId: string, run: Run): Promise<void> {
    const { repos, models, secrets } = this.#context;
    const { signal } = run.stop;
    const repo = await readSharedView(this.#context, repoId);
    const [{ index }, { model }] = [repo, repo.settings];
    if (!index || model.provider === 'built-in') return;
    run.plan = await this.#planFor(repo);
    const record = (change: Parameters<typeof repos.edit>[1]): Promise<unknown> =>
      repos.edit(repoId, (repo, along) => (isSameModel(repo.settings.model, model) ? change(repo, along) : undefined));
    await embedGaps(this.#context, await gaps(this.#context, index, model), {
      embedder: models(model, await secrets.get(keyName(model))),
      signal,
      beforeBatch: () => this.#follow(repoId, run),
      report: (modelWork) => record((repo) => Object.assign(repo, { modelWork })),
    });
    await record((repo) => switchModel(repo, model));
  }
}
