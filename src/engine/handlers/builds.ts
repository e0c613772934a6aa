/** The calls that check, update and repair indexes. */
import { isSameModel } from '../../core/models/choice';
import type { Build, Freshness, Missing, Repo, Verification } from '../api';
import type { WantedCard } from '../build/pending-cards';
import { isBuilding } from '../build/record';
import { freshnessOf, missingOf } from '../freshness/describe';
import { noteClient } from '../gate/scope';
import { readPreferences } from '../storage/read';
import { findDamage } from '../storage/verify';
import { type CallContext, repoOf } from './context';

export async function start({ upkeep, client }: CallContext): Promise<void> {
  await upkeep.includeFilesFor(client);
  await upkeep.start();
}

/** Follows one folder's edits, without `start`. */
export function watch({ upkeep }: CallContext, repoId: string): Promise<void> {
  return upkeep.watch(repoId);
}

export async function checkSoon({ upkeep, client }: CallContext): Promise<void> {
  await upkeep.includeFilesFor(client);
  await upkeep.checkSoon();
}

export async function check(
  context: CallContext,
  repoId: string,
  options: { onlyReports?: boolean },
): Promise<Freshness> {
  await noteClient(context, repoId);
  return freshnessOf(await context.upkeep.check(repoId, options));
}

export async function catchUp(context: CallContext, repoId: string): Promise<void> {
  await noteClient(context, repoId);
  await context.upkeep.catchUp(repoId);
}

export async function update({ upkeep }: CallContext, repoId: string): Promise<Build> {
  // It is queued before anything is awaited, so that a `settled` that follows finds it.
  const [, build] = await Promise.all([upkeep.requireFullScan(repoId), upkeep.builds.request(repoId).ended]);
  return build;
}

/** Analyses every file again, beside the old index, which answers until the new one is whole. */
export async function rebuild(context: CallContext, repoId: string): Promise<Build> {
  await context.upkeep.builds.idle(repoId);
  await context.repos.edit(repoId, (repo) =>
    Object.assign(repo, { redo: 'all', draft: repo.redo === 'all' ? repo.draft : null }),
  );
  return update(context, repoId);
}

export async function verify(context: CallContext, repoId: string): Promise<Verification> {
  await context.upkeep.builds.idle(repoId);
  const problems = await findDamage(context, repoId);
  return { problems, repair: problems.length > 0 ? await update(context, repoId) : null };
}

/** `isInterrupted` says that whoever asked for the build has gone, and did not choose to end it. */
export async function cancel(
  { bus, upkeep }: CallContext,
  repoId: string,
  { isInterrupted = false } = {},
): Promise<void> {
  bus.send({ type: 'cancel', repoId, isInterrupted });
  await upkeep.builds.idle(repoId);
}

export async function builds({ repos }: CallContext, repoId: string): Promise<Build[]> {
  return (await repos.get(repoId)).builds;
}

export async function missing({ repos, store }: CallContext, repoId: string): Promise<Missing> {
  return missingOf(await repos.get(repoId), await store.get('missing', repoId));
}

export async function makeCards({ upkeep }: CallContext, cards: WantedCard[]): Promise<void> {
  upkeep.background.requestWantedCards(cards);
}

/**
 * With `isUnattended`, it waits neither for the repo's chosen model nor for paused cards. With `defersTextStage`, a build
 * leaves that stage out until a question comes, and so ends sooner.
 */
export function settled(
  context: CallContext,
  repoId: string,
  { fully = false, isUnattended = false, defersTextStage = false } = {},
): Promise<Repo> {
  const wait = (): Promise<Repo> => untilSettled(context, repoId, fully, isUnattended);
  const { background, builds } = context.upkeep;
  const waiting = fully ? background.whileAwaitingCards(repoId, wait) : wait();
  return defersTextStage ? waiting.finally(builds.deferTextStage(repoId)) : waiting;
}

async function untilSettled(
  context: CallContext,
  repoId: string,
  fully: boolean,
  isUnattended: boolean,
): Promise<Repo> {
  const { repos, bus, store, upkeep, client } = context;
  const { background } = upkeep;
  await upkeep.includeFilesFor(client, repoId);
  for (;;) {
    let stopListening = (): void => {};
    const nextEvent = new Promise((resolve) => {
      stopListening = bus.listen(resolve);
    });
    try {
      await upkeep.idle(repoId);
      if (fully) await background.compactionIdle();
      const { servingModel, settings } = await repos.get(repoId);
      const isServing = servingModel && isSameModel(servingModel, settings.model);
      if (!isUnattended && (fully || isServing)) await background.chosenModelIdle(repoId);
      const repo = await repos.get(repoId);
      const mayWait = fully && !(isUnattended && (await readPreferences(store)).cardsPaused);
      const waitsForCards = mayWait && repo.index?.cardsPending && !background.cards.isStuckOn(repo);
      if (!isBuilding(repo) && !waitsForCards) return repoOf(context, repo);
      await nextEvent;
    } finally {
      stopListening();
    }
  }
}
