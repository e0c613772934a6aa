/** Runs one build a repo at a time across tabs. The queue is the lock's own, so a tab that dies leaves nothing behind in it. */

import { toFailure } from '../../core/errors';
import type { Build, Progress } from '../api';
import { type Context, LOCK } from '../context';
import { needsUpdate } from '../freshness/auto-update';
import { noteUnfinishedBuild } from '../freshness/evidence';
import { buildIndex, recipeFor } from './build';
import { endBuild, isBuilding, startBuild } from './record';

const PROGRESS_EVERY_MS = 150;
const INTERRUPTED = {
  code: 'interrupted',
  message: 'The tab or process that ran this build ended before it did.',
} as const;

export interface BuildTicket {
  /** The build is recorded as running. */
  started: Promise<unknown>;
  ended: Promise<Build>;
}

export class BuildQueue {
  readonly #context: Context;
  readonly #afterBuild: (repoId: string, build: Build) => Promise<void>;
  readonly #waiting = new Map<string, BuildTicket>();
  /** Repos whose waiting build somebody asked for. The others are built only if that is still needed when their turn comes. */
  readonly #insisted = new Set<string>();
  readonly #running = new Map<string, AbortController>();

  constructor(context: Context, afterBuild: (repoId: string, build: Build) => Promise<void>) {
    this.#context = context;
    this.#afterBuild = afterBuild;
    context.bus.listen((event) => {
      if (event.type === 'cancel') this.#running.get(event.repoId)?.abort();
    });
  }

  isRunning(repoId: string): boolean {
    return this.#running.has(repoId);
  }

  /** Requests that arrive while a build runs share the one build that follows it. */
  request(repoId: string, { ifNeeded = false } = {}): BuildTicket {
    if (!ifNeeded) this.#insisted.add(repoId);
    const waiting = this.#waiting.get(repoId);
    if (waiting) return waiting;
    let onStart = (): void => {};
    const started = new Promise<void>((resolve) => {
      onStart = resolve;
    });
    const ended = this.#context.locks.hold(LOCK.build(repoId), 'exclusive', async () => {
      const repo = await this.#context.repos.get(repoId).finally(() => this.#waiting.delete(repoId));
      if (!this.#insisted.delete(repoId) && !needsUpdate(repo)) return repo.builds[0];
      const controller = new AbortController();
      this.#running.set(repoId, controller);
      const build = await this.#run(repoId, controller.signal, onStart).finally(() => this.#running.delete(repoId));
      await this.#afterBuild(repoId, build);
      return build;
    });
    const ticket = { started: Promise.race([started, ended]), ended };
    // The repo may be removed while it waits, and few callers wait for both.
    ticket.started.catch(() => {});
    this.#waiting.set(repoId, ticket);
    return ticket;
  }

  /** Resolves when no tab is building the repo, and takes over a build whose tab has died. */
  async idle(repoId: string): Promise<void> {
    const { locks, repos } = this.#context;
    for (;;) {
      const abandoned = await locks.hold(LOCK.build(repoId), 'shared', async () => isBuilding(await repos.get(repoId)));
      if (!abandoned && !this.#waiting.has(repoId)) return;
      await (this.#waiting.get(repoId) ?? this.request(repoId)).ended;
    }
  }

  /** Records that a build whose tab or process has died is over, and does not take it over. */
  async endIfAbandoned(repoId: string): Promise<void> {
    const { locks, repos } = this.#context;
    await locks.holdIfFree(LOCK.build(repoId), async () => {
      await repos.edit(repoId, (repo) => isBuilding(repo) && endBuild(repo, INTERRUPTED));
    });
  }

  async #run(repoId: string, signal: AbortSignal, onStart: () => void): Promise<Build> {
    const { repos } = this.#context;
    const repo = await repos.edit(repoId, (repo) => {
      repo.awaitsConsent = false;
      if (isBuilding(repo)) endBuild(repo, INTERRUPTED);
      startBuild(repo);
    });
    onStart();
    // Also ends the batches that are still under way when one of them fails.
    const ending = new AbortController();
    let heardHead = false;
    try {
      await buildIndex(this.#context, {
        repoId,
        recipe: recipeFor(repo),
        signal: AbortSignal.any([signal, ending.signal]),
        report: this.#reporter(repoId),
        onHead: () => {
          heardHead = true;
        },
      });
    } catch (error) {
      ending.abort();
      await repos.edit(repoId, (repo) => {
        endBuild(repo, toFailure(signal.aborted ? signal.reason : error));
        noteUnfinishedBuild(repo, repo.builds[0].error, heardHead);
      });
    }
    return (await repos.get(repoId)).builds[0];
  }

  #reporter(repoId: string): (progress: Progress) => void {
    let last: { at: number; phase?: Progress['phase'] } = { at: 0 };
    return (progress) => {
      if (progress.phase === last.phase && Date.now() - last.at < PROGRESS_EVERY_MS) return;
      last = { at: Date.now(), phase: progress.phase };
      this.#context.bus.send({ type: 'progress', repoId, progress });
    };
  }
}
