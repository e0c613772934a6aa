/** Fills in a chosen model's vectors beside those that are serving, and switches the repo when all are there. */

import { sum } from '../../core/collections';
import { hasCode, ignoringCodes, toFailure } from '../../core/errors';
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

export async function modelCost(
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

/** Puts the model first in `keptModels`, whose vectors are safe from garbage collection, and drops `except`. */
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

type Context = Needs<'store' | 'repos' | 'locks' | 'bus' | 'secrets' | 'catalog' | 'reader' | 'models'>;

/** Embeds what the repo's chosen model lacks. A failure is recorded in the repo's `modelWork`. */
export async function fillChosenModel(context: Context, repoId: string, signal: AbortSignal): Promise<void> {
  const { locks, repos } = context;
  const outdated = new AbortController();
  try {
    await locks.hold(LOCK.model(repoId), 'exclusive', () =>
      repos.retryIfIndexMoves(repoId, () =>
        fill(context, repoId, AbortSignal.any([signal, outdated.signal]), () => outdated.abort()),
      ),
    );
  } catch (error) {
    if (signal.aborted || hasCode(error, 'unknown-repo')) return;
    if (outdated.signal.aborted) return fillChosenModel(context, repoId, signal);
    const recordFailure = (repo: RepoRecord): unknown =>
      Object.assign(repo, {
        modelWork: { done: 0, total: 0, ...repo.modelWork, waitingUntil: undefined, error: toFailure(error) },
      });
    // If the failure cannot be stored either, the repo simply stays on its current model.
    await repos.edit(repoId, recordFailure).catch(() => {});
  }
}

/** Returns a key for everything that decides which texts are sent, and where. */
async function inputsOf({ secrets }: Context, repo: RepoView | undefined): Promise<string> {
  const model = repo?.settings.model;
  if (!repo || !model || model.provider === 'built-in') return '';
  return JSON.stringify([fingerprintOf(model), repo.index?.snapshot, repo.gates, await secrets.get(keyName(model))]);
}

async function fill(context: Context, repoId: string, signal: AbortSignal, onOutdated: () => void): Promise<void> {
  const { repos, models, secrets, bus } = context;
  const repo = await readSharedView(context, repoId);
  const [{ index }, { model }] = [repo, repo.settings];
  if (!index || model.provider === 'built-in') return;
  const inputs = await inputsOf(context, repo);
  const stopIfOutdated = async (): Promise<void> => {
    if (
      inputs !== (await inputsOf(context, await readSharedView(context, repoId).catch(ignoringCodes('unknown-repo'))))
    )
      onOutdated();
  };
  // Another tab can choose another model, exclude files or remove the repo, even while a request waits for its retry.
  const stopListening = bus.listen(({ type }) => type === 'changed' && void stopIfOutdated());
  const record = (change: Parameters<typeof repos.edit>[1]): Promise<unknown> =>
    repos.edit(repoId, (repo, along) => (isSameModel(repo.settings.model, model) ? change(repo, along) : undefined));
  try {
    await embedGaps(context, await gaps(context, index, model), {
      embedder: models(model, await secrets.get(keyName(model))),
      signal,
      beforeBatch: stopIfOutdated,
      report: (modelWork) => record((repo) => Object.assign(repo, { modelWork })),
    });
  } finally {
    stopListening();
  }
  await record((repo) => switchModel(repo, model));
}
