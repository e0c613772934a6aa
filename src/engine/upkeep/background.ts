/** The jobs that need no source: merging, garbage collection, cards and vectors. A guest engine leaves them to its host's. */
import { fillLiveVectors } from '../build/vectors';
import { type Context, LOCK } from '../context';
import { fillChosenModel } from '../models/filler';
import { collectGarbage } from '../storage/collect';
import { compact } from '../storage/compact';
import { CardMaker } from './cards';
import type { Job } from './plan';
import { Scheduler, type Turn } from './scheduler';

/** Collection reads every repo, so on a server it rests this many times as long as it took. */
const SERVER_REST = 20;

const vectorsOf =
  (id: string) =>
  ({ kind, repoId }: Job): boolean =>
    kind === 'chosen-vectors' && repoId === id;

export class Background {
  readonly scheduler: Scheduler;
  readonly cards: CardMaker;
  readonly #context: Context;
  #collectionRestsUntil = 0;

  constructor(context: Context) {
    this.#context = context;
    this.scheduler = new Scheduler(context);
    this.cards = new CardMaker(context);
    context.bus.listen(({ type }) => {
      if (type !== 'damage') return;
      this.cards.distrustCounts();
      this.requestCards();
    });
  }

  /** Requests all that follows a build or an import, whether or not the pointer has moved. */
  afterBuild(repoId: string): void {
    this.restartChosenModel(repoId);
    this.scheduler.request(
      { kind: 'merge', repoId, run: () => compact(this.#context, repoId) },
      this.#context.upkeepDelayMs,
    );
    this.requestCollection();
    this.requestCards();
  }

  requestCollection(): void {
    const run = async ({ isOverdue }: Turn): Promise<void> => {
      const began = Date.now();
      await collectGarbage(this.#context, { waits: isOverdue });
      if (this.#context.server && !isOverdue)
        this.#collectionRestsUntil = Date.now() + SERVER_REST * (Date.now() - began);
    };
    this.scheduler.request({ kind: 'collect', run }, Math.max(0, this.#collectionRestsUntil - Date.now()));
  }

  /** `firstRepoId` is a repo whose cards someone is waiting for. */
  requestCards(firstRepoId?: string): void {
    this.cards.retry(firstRepoId);
    const run = async ({ mustYield }: Turn): Promise<void> => {
      if (await this.cards.make(mustYield)) this.scheduler.request({ kind: 'cards', run });
    };
    this.scheduler.request({ kind: 'cards', run });
  }

  /** For an index that was built while the built-in model could not be loaded. */
  requestBuiltInVectors(repoId: string): void {
    this.scheduler.request({ kind: 'built-in-vectors', repoId, run: () => fillLiveVectors(this.#context, repoId) });
  }

  /** Call it when the repo's index or its choice of model has changed. */
  restartChosenModel(repoId: string): void {
    this.stopChosenModel(repoId);
    const run = ({ signal }: Turn): Promise<void> => fillChosenModel(this.#context, repoId, signal);
    this.scheduler.request({ kind: 'chosen-vectors', repoId, run });
  }

  stopChosenModel(repoId: string): void {
    this.scheduler.abort(vectorsOf(repoId));
  }

  /** Resolves when no tab is making the chosen model's vectors: they are all there, or trying has failed. */
  async chosenModelIdle(repoId: string): Promise<void> {
    await this.scheduler.idle(vectorsOf(repoId));
    await this.#context.locks.hold(LOCK.model(repoId), 'shared', async () => {});
  }

  /** Resolves when the merges have ended, and the collection too unless it has to wait for a build. */
  async tidied(): Promise<void> {
    await this.scheduler.idle(({ kind }) => kind === 'merge');
    await this.scheduler.survey();
    await this.scheduler.idle(
      (job, { isBuilding, running }) =>
        job.kind === 'merge' || (job.kind === 'collect' && (!isBuilding || running.includes(job))),
    );
  }
}
