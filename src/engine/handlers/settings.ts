/** The calls about settings, models, tokens and keys. */
import { isRemote, keyName, type ModelChoice } from '../../core/models/choice';
import type { Freshness, Preferences, Repo, RepoSettings } from '../api';
import { LOCK } from '../context';
import { freshnessOf } from '../freshness/describe';
import { unreached } from '../freshness/evidence';
import { noteClient } from '../gate/scope';
import { chooseModel } from '../models/filler';
import { trySetToken } from '../repos/token';
import { readPreferences } from '../storage/read';
import { type CallContext, repoOf } from './context';

export { modelCost } from '../models/filler';
export { listSecrets as secrets } from '../repos/token';

export async function configure(
  context: CallContext,
  repoId: string,
  { model, ...changes }: Partial<RepoSettings>,
): Promise<Repo> {
  const { repos, upkeep } = context;
  await noteClient(context, repoId);
  if (model) await chooseModel(context, repoId, model);
  const repo = await repos.edit(repoId, (repo) => Object.assign(repo.settings, changes));
  // The model starts only now, so that a provider gets nothing that the same call excludes.
  if (model) upkeep.background.restartChosenModel(repoId);
  // New patterns may make a repo that was too large fit, so its build is retried.
  const refusal = repo.index ? repo.updateError : repo.builds[0]?.error;
  const mayNowFit =
    refusal?.code === 'too-large' && !repo.builds[0].patternsOnly && (changes.exclude || changes.include);
  if (mayNowFit) upkeep.builds.request(repoId);
  await upkeep.applySettings(repo);
  return repoOf(context, repo);
}

export function preferences({ store }: CallContext): Promise<Preferences> {
  return readPreferences(store);
}

export async function setPreferences(
  { store, bus, repos, locks, upkeep }: CallContext,
  changes: Partial<Preferences>,
): Promise<Preferences> {
  await locks.hold(LOCK.preferences, 'exclusive', async () => {
    const value = { ...(await store.get('preferences', 'all')), ...changes };
    await store.write([{ table: 'preferences', key: 'all', value }]);
  });
  for (const repo of await repos.all()) await upkeep.applySettings(repo);
  bus.send({ type: 'changed' });
  upkeep.background.requestCards();
  return readPreferences(store);
}

/** Sends one word and no code. Rejects with the cause if the model does not answer. */
export async function testModel({ secrets, models }: CallContext, model: ModelChoice): Promise<void> {
  if (model.provider === 'built-in') return;
  const key = (isRemote(model) && model.key) || (await secrets.get(keyName(model)));
  await models(model, key).embed(['test'], 'query');
}

/** An empty token forgets the one in use, and null means the one in use. A token that fails never replaces another. */
export async function setToken(
  context: CallContext,
  repoId: string,
  token: string | null,
  { remember = false }: { remember?: boolean },
): Promise<Freshness> {
  const { repos, upkeep } = context;
  const repo = await repos.get(repoId);
  const error = await trySetToken(context, repo, token, remember);
  if (error) return freshnessOf({ ...repo, check: unreached(repo.check, error) });
  for (const { id, index } of (await repos.all()).filter(({ sourceId }) => sourceId === repo.sourceId)) {
    if (index) await upkeep.check(id);
    else if (token) upkeep.builds.request(id);
  }
  return freshnessOf(await repos.get(repoId));
}

export function forgetSecret({ secrets }: CallContext, id: string): Promise<void> {
  return secrets.set(id, '');
}
