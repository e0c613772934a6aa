/** Runs one build per repo at a time, across tabs. Builds queue on a lock, so a dead tab leaves no stale entry. */

import { remembered } from '../../core/collections';
import { TidemarkError, toFailure } from '../../core/errors';
import { RECIPE, type Recipe, recipeNumber } from '../../core/segment/segment';
import type { Build, Progress } from '../api';
import { type Context, LOCK } from '../context';
import { needsUpdate } from '../freshness/auto-update';
import { noteUnfinishedBuild } from '../freshness/evidence';
import type { RepoRecord } from '../storage/records';
import { buildIndex } from './build';
import { throttled } from './progress';
import { endBuild, isBuilding, startBuild } from './record';

const INTERRUPTED = {
  code: 'interrupted',
  message: 'The build was interrupted: the tab or process that started it has ended.',
} as const;

export interface BuildTicket {
  /** Resolves once the build is recorded as running. */
  started: Promise<unknown>;
  ended: Promise<Build>;
}

/** A waiting build, which serves all the requests that arrive before it starts. */
interface Request extends BuildTicket {
  controller: AbortController;
  /** With 'update-if-needed', the build catches up only if the index is still out of date when its turn comes. */
  asked: Set<'update' | 'update-if-needed' | 'patterns'>;
}

/** Builds write only the current recipe. An imported index keeps its recipe's suffix until it is rebuilt. */
function recipeFor({ index, redo }: RepoRecord): Recipe {
  return index && redo !== 'all' && recipeNumber(index.recipe) === RECIPE ? index.recipe : RECIPE;
}

export class BuildQueue {
  readonly #context: Context;
  readonly #afterBuild: (repoId: string, build: Build) => Promise<void>;
  readonly #waiting = new Map<string, Request>();
  readonly #running = new Map<string, AbortController>();
  readonly #deferring = new Set<string>();

  constructor(context: Context, afterBuild: (repoId: string, build: Build) => Promise<void>) {
    this.#context = context;
    this.#afterBuild = afterBuild;
    context.bus.listen((event) => {
      if (event.type !== 'cancel') return;
      const reason = event.isInterrupted ? new TidemarkError(INTERRUPTED.code, INTERRUPTED.message) : undefined;
      this.#running.get(event.repoId)?.abort(reason);
      this.#waiting.get(event.repoId)?.controller.abort(reason);
      this.#waiting.delete(event.repoId);
    });
  }

  isRunning(repoId: string): boolean {
    return this.#running.has(repoId);
  }

  /** Returns how to end it. */
  deferTextStage(repoId: string): () => void {
    this.#deferring.add(repoId);
    return () => void this.#deferring.delete(repoId);
  }

  /** Resolves when this engine runs no build. */
  async allEnded(): Promise<void> {
    await Promise.allSettled([...this.#running.keys(), ...this.#waiting.keys()].map((repoId) => this.idle(repoId)));
  }

  /** Requests that arrive while a build runs share the one build that follows it. */
  request(repoId: string, { ifNeeded = false, patternsOnly = false } = {}): BuildTicket {
    const request = remembered(this.#waiting, repoId, () => this.#enqueue(repoId));
    request.asked.add(patternsOnly ? 'patterns' : ifNeeded ? 'update-if-needed' : 'update');
    return request;
  }

  /** Resolves when no tab is building the repo, and takes over a build whose tab has died. */
  async idle(repoId: string): Promise<void> {
    const { locks, repos } = this.#context;
    for (;;) {
      const repo = await locks.hold(LOCK.build(repoId), 'shared', () => repos.get(repoId));
      if (!isBuilding(repo) && !this.#waiting.has(repoId)) return;
      await (this.#waiting.get(repoId) ?? this.request(repoId, { patternsOnly: repo.builds[0].patternsOnly })).ended;
    }
  }

  #enqueue(repoId: string): Request {
    const [controller, asked]: [AbortController, Request['asked']] = [new AbortController(), new Set()];
    let onStart = (): void => {};
    const started = new Promise<void>((resolve) => {
      onStart = resolve;
    });
    const ended = this.#context.locks.hold(LOCK.build(repoId), 'exclusive', async () => {
      const repo = await this.#context.repos.get(repoId).finally(() => {
        if (this.#waiting.get(repoId)?.asked === asked) this.#waiting.delete(repoId);
      });
      const catchesUp = asked.has('update') || (asked.has('update-if-needed') && needsUpdate(repo));
      const isCancelled = controller.signal.aborted && repo.builds[0]?.status === 'cancelled';
      if (isCancelled || !(catchesUp || asked.has('patterns'))) return repo.builds[0];
      this.#running.set(repoId, controller);
      const running = this.#run(repo, !catchesUp && repo.index !== null, controller.signal, onStart);
      const build = await running.finally(() => this.#running.delete(repoId));
      if (build) await this.#afterBuild(repoId, build);
      return build ?? repo.builds[0];
    });
    const request = { started: Promise.race([started, ended]), ended, controller, asked };
    // Avoids an unhandled rejection: the repo may be removed meanwhile, and few callers await both promises.
    request.started.catch(() => {});
    return request;
  }

  /** Records that a build whose tab or process has died is over, and does not take it over. */
  async endIfAbandoned(repoId: string): Promise<void> {
    const { locks, repos } = this.#context;
    await locks.holdIfFree(LOCK.build(repoId), async () => {
      await repos.edit(repoId, (repo) => isBuilding(repo) && endBuild(repo, INTERRUPTED));
    });
  }

  /** Resolves with undefined, and leaves no record of the build, if it found nothing that it could do. */
  async #run(
    { id: repoId, updateError }: RepoRecord,
    patternsOnly: boolean,
    signal: AbortSignal,
    onStart: () => void,
  ): Promise<Build | undefined> {
    const { repos } = this.#context;
    const repo = await repos.edit(repoId, (repo) => {
      if (!patternsOnly) repo.awaitsConsent = false;
      if (isBuilding(repo)) endBuild(repo, INTERRUPTED);
      startBuild(repo, patternsOnly);
    });
    onStart();
    let knowsHead = false;
    let latest: Progress | undefined;
    try {
      signal.throwIfAborted();
      const hasBuilt = await buildIndex(this.#context, {
        repoId,
        patternsOnly,
        recipe: recipeFor(repo),
        signal,
        report: throttled((progress) => {
          latest = progress;
          this.#context.bus.send({ type: 'progress', repoId, progress });
        }),
        latestProgress: () => latest,
        defersTextStage: () => this.#deferring.has(repoId),
        onHead: () => {
          knowsHead = true;
        },
      });
      if (!hasBuilt)
        return void (await repos.edit(repoId, (now) =>
          Object.assign(now, { builds: now.builds.slice(1), updateError }),
        ));
    } catch (error) {
      await repos.edit(repoId, (repo) => {
        endBuild(repo, toFailure(signal.aborted ? signal.reason : error));
        noteUnfinishedBuild(repo, repo.builds[0].error, knowsHead);
      });
    }
    return (await repos.get(repoId)).builds[0];
  }
}
