/** The jobs that need no source: merging, garbage collection, cards and vectors. A guest engine leaves them to its host's. */
import type { WantedCard } from '../build/pending-cards';
import { fillLiveVectors } from '../build/vectors';
import { type Context, LOCK } from '../context';
import { fillChosenModel } from '../models/filler';
import { collectGarbage } from '../storage/collect';
import { compact } from '../storage/compact';
import { CardMaker } from './cards';
import { type Job, MAX_DEFERRAL_MS } from './plan';
import { type JobControl, Scheduler } from './scheduler';

/** Collection reads every repo, so on a server it rests this many times as long as it took. */
const COLLECTION_COOLDOWN_FACTOR = 20;
const COLLECTION_RETRY_MS = 2000;
/** After a long build, the searcher needs the cores and the memory to open the index. A merge would make it start over. */
const REST_AFTER_BUILD = { share: 0.1, mostMs: 20_000 };

const isVectorJobOf =
  (id: string) =>
  ({ kind, repoId }: Job): boolean =>
    kind === 'chosen-vectors' && repoId === id;

export class Background {
  readonly scheduler: Scheduler;
  readonly cards: CardMaker;
  readonly #context: Context;
  #collectionRestsUntil = 0;
  /** Since when every collection has found the records locked, as by an export or another tab's merge. */
  #collectionFailsSince: number | undefined;

  constructor(context: Context) {
    this.#context = context;
    this.scheduler = new Scheduler(context);
    this.cards = new CardMaker(context);
    context.bus.listen(({ type }) => {
      if (type !== 'damage') return;
      this.cards.invalidateCounts();
      this.requestCards();
    });
  }

  /** Requests all that follows a build or an import, whether or not the pointer has moved. */
  afterBuild(repoId: string, buildMs = 0): void {
    const restMs = Math.min(REST_AFTER_BUILD.mostMs, REST_AFTER_BUILD.share * buildMs);
    const delayMs = Math.max(this.#context.upkeepDelayMs ?? 0, restMs);
    this.restartChosenModel(repoId);
    this.scheduler.request({ kind: 'merge', repoId, run: () => this.#merge(repoId) }, delayMs);
    this.requestCollection(delayMs);
    this.requestCards(delayMs);
  }

  /** A server collects only afterwards, since that reads every repo. */
  async #merge(repoId: string): Promise<void> {
    while (await compact(this.#context, repoId)) if (!this.#context.server) await collectGarbage(this.#context);
  }

  requestCollection(delayMs = 0): void {
    const run = async ({ isOverdue }: JobControl): Promise<void> => {
      const began = Date.now();
      const waits = isOverdue || began > (this.#collectionFailsSince ?? began) + MAX_DEFERRAL_MS;
      const hasRun = await collectGarbage(this.#context, { waits });
      this.#collectionFailsSince = hasRun ? undefined : (this.#collectionFailsSince ?? began);
      if (!hasRun) this.requestCollection(COLLECTION_RETRY_MS);
      else if (this.#context.server && !waits)
        this.#collectionRestsUntil = Date.now() + COLLECTION_COOLDOWN_FACTOR * (Date.now() - began);
    };
    this.scheduler.request({ kind: 'collect', run }, Math.max(delayMs, this.#collectionRestsUntil - Date.now()));
  }

  requestCards(delayMs = 0): void {
    this.cards.retry();
    this.#requestCardJob('cards', delayMs);
  }

  /** Has these cards made at once, unless their repos get all of theirs in a fixed order, as on a team's server. */
  requestWantedCards(cards: readonly WantedCard[]): void {
    if (this.#context.server) return;
    this.cards.want(cards);
    this.#requestCardJob('wanted-cards');
  }

  /** Has all of a repo's cards made, however many they are, for as long as `wait` runs. */
  async whileAwaitingCards<T>(repoId: string, wait: () => Promise<T>): Promise<T> {
    await this.cards.recount(repoId);
    const stopAwaiting = this.cards.await(repoId);
    // Another tab's build can add cards, and that tab does not know of the wait.
    const stopListening = this.#context.bus.listen(({ type }) => {
      if (type === 'changed') this.#requestCardJob('cards');
    });
    this.requestCards();
    return wait().finally(() => {
      stopListening();
      stopAwaiting();
    });
  }

  #requestCardJob(kind: 'cards' | 'wanted-cards', delayMs = 0): void {
    const run = async ({ mustYield }: JobControl): Promise<void> => {
      if (await this.cards.make(mustYield, { onlyWanted: kind === 'wanted-cards' })) this.#requestCardJob(kind);
      // The cards that are left may now be few enough to be made unasked.
      else if (kind === 'wanted-cards') this.#requestCardJob('cards');
    };
    this.scheduler.request({ kind, run }, delayMs);
  }

  /** For an index that was built while the built-in model could not be loaded. */
  requestBuiltInVectors(repoId: string): void {
    this.scheduler.request({ kind: 'built-in-vectors', repoId, run: () => fillLiveVectors(this.#context, repoId) });
  }

  /** Call it when the repo's index or its choice of model has changed. */
  restartChosenModel(repoId: string): void {
    this.stopChosenModel(repoId);
    const run = ({ signal }: JobControl): Promise<void> => fillChosenModel(this.#context, repoId, signal);
    this.scheduler.request({ kind: 'chosen-vectors', repoId, run });
  }

  stopChosenModel(repoId: string): void {
    this.scheduler.abort(isVectorJobOf(repoId));
  }

  /** Resolves when no tab is making the chosen model's vectors: they are all there, or trying has failed. */
  async chosenModelIdle(repoId: string): Promise<void> {
    await this.scheduler.idle(isVectorJobOf(repoId));
    await this.#context.locks.hold(LOCK.model(repoId), 'shared', async () => {});
  }

  /** Merges and collects at once. Resolves when the merges have ended, and the collection too unless it is held up. */
  async compactionIdle(): Promise<void> {
    const { waiting } = this.scheduler.state;
    for (const job of waiting) if (job.kind === 'merge') this.scheduler.request(job);
    if (waiting.some(({ kind }) => kind === 'collect')) this.requestCollection();
    await this.scheduler.idle(({ kind }) => kind === 'merge');
    await this.scheduler.reloadRepos();
    await this.scheduler.idle((job, { isBuilding, running }) => {
      const isHeldUp = (isBuilding || this.#collectionFailsSince !== undefined) && !running.includes(job);
      return job.kind === 'merge' || (job.kind === 'collect' && !isHeldUp);
    });
  }
}
