/** Makes file cards in the background. What is stored is the whole state, so any tab can go on. */

import { LRUCache } from 'lru-cache';
import { type Failure, hasCode, ignoringCodes, toFailure } from '../../core/errors';
import { cardText } from '../../core/vector/card';
import { areCardsOnDemand, type Card, cardsToMake, countPending, type WantedCard } from '../build/pending-cards';
import { LOCK, type Needs } from '../context';
import type { Write } from '../ports';
import { readPreferences } from '../storage/read';
import type { LiveIndex, RepoRecord } from '../storage/records';
import { CardQueue } from './card-queue';

const CARDS_PER_WRITE = 16;
/** Each key that is typed can start a search, so only the wishes of the last few are kept. */
const MOST_WANTED = 150;

type Context = Needs<
  | 'store'
  | 'repos'
  | 'locks'
  | 'bus'
  | 'catalog'
  | 'reader'
  | 'cardModel'
  | 'fingerprints'
  | 'mostCardsUnasked'
  | 'server'
>;

export class CardMaker {
  readonly #context: Context;
  /** By repo id, the `builtAt` of a damaged index, which is skipped until `retry`. */
  readonly #damaged = new Map<string, string>();
  /** Why the last try stopped. */
  #problem: Failure | undefined;
  /** The repos whose cards someone is waiting for, once for each wait. */
  readonly #awaited: string[] = [];
  /** The cards that searches want, with the last search's first. */
  #wanted: WantedCard[] = [];
  /** By repo id. Searches of one repo can interrupt the work on another. */
  readonly #queues = new LRUCache<string, CardQueue>({ max: 2 });
  /** Whether every repo's count has been compared with the cards that are stored. */
  #hasRecounted = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Whether waiting for the repo's cards would be in vain. */
  isStuckOn({ id, index }: RepoRecord): boolean {
    return this.#problem !== undefined || this.#damaged.get(id) === index?.builtAt;
  }

  /** Until the returned function is called, all of the repo's cards are due, and before those of other repos. */
  await(repoId: string): () => void {
    this.#awaited.unshift(repoId);
    return () => void this.#awaited.splice(this.#awaited.indexOf(repoId), 1);
  }

  want(cards: readonly WantedCard[]): void {
    const keys = new Set(cards.map(({ key }) => key));
    this.#wanted = [...cards, ...this.#wanted.filter(({ key }) => !keys.has(key))].slice(0, MOST_WANTED);
  }

  /** Forgets earlier failures. */
  retry(): void {
    this.#problem = undefined;
    this.#damaged.clear();
  }

  invalidateCounts(): void {
    this.#hasRecounted = false;
  }

  /** Makes cards until none is due. Resolves with true if it has stopped early because it must yield. */
  make(mustYield: () => boolean, { onlyWanted = false } = {}): Promise<boolean> {
    return this.#context.locks.hold(LOCK.cards, 'exclusive', async () => {
      try {
        while (!mustYield())
          if (!(await this.#makeSome(onlyWanted)) && (onlyWanted || !(await this.#recountOnce()))) return false;
        return true;
      } catch (error) {
        this.#problem = toFailure(error);
        this.#context.bus.send({ type: 'model', problem: this.#problem });
        return false;
      }
    });
  }

  /** Counts the cards that storage has lost as pending, so that they are made again. */
  async recount(repoId: string): Promise<void> {
    const { store, repos } = this.#context;
    if ((await readPreferences(store)).cardsPaused) return;
    const count = async ({ index }: RepoRecord): Promise<void> => {
      const counts = countPending(index ? await this.#cardsToMake(index) : []);
      if (!index || counts.cardsPending <= index.cardsPending) return;
      await repos.edit(repoId, ({ index: now }) => {
        if (now?.snapshot === index.snapshot) Object.assign(now, counts, { cardsLostAt: Date.now() });
      });
    };
    await repos.retryIfIndexMoves(repoId, count).catch(ignoringCodes('unknown-repo', 'storage-damaged'));
  }

  /** Returns whether more cards may be pending. */
  async #recountOnce(): Promise<boolean> {
    const { store, repos } = this.#context;
    if (this.#hasRecounted || (await readPreferences(store)).cardsPaused) return false;
    this.#hasRecounted = true;
    for (const { id } of await repos.all()) await this.recount(id);
    return true;
  }

  async #cardsToMake(index: LiveIndex): Promise<Card[]> {
    return cardsToMake(this.#context, await this.#context.catalog.allFilesOf(index));
  }

  /** The repo to work on: there is none while cards are paused. */
  async #nextRepo(onlyWanted: boolean): Promise<RepoRecord | undefined> {
    const [{ cardsPaused }, repos] = await Promise.all([
      readPreferences(this.#context.store),
      this.#context.repos.all(),
    ]);
    const lacking = cardsPaused ? [] : repos.filter((repo) => repo.index?.cardsPending && !this.isStuckOn(repo));
    const byId = new Map(lacking.map((repo) => [repo.id, repo]));
    for (const id of [...this.#queues.keys()]) if (!byId.has(id)) this.#queues.delete(id);
    this.#wanted = this.#wanted.filter(({ repoId }) => byId.has(repoId));
    if (this.#wanted.length > 0 || onlyWanted) return byId.get(this.#wanted[0]?.repoId);
    const due = lacking.filter(({ index }) => !areCardsOnDemand(this.#context, index));
    return (
      this.#awaited.map((id) => byId.get(id)).find(Boolean) ??
      due.find(({ index }) => index?.sourceCardsPending) ??
      due[0]
    );
  }

  /** Makes one group of cards. Returns whether more may be due. */
  async #makeSome(onlyWanted: boolean): Promise<boolean> {
    const repo = await this.#nextRepo(onlyWanted);
    if (!repo?.index) return false;
    try {
      await this.#context.repos.retryIfIndexMoves(
        repo.id,
        async ({ id, index }) => index && this.#makeGroup(id, index),
      );
    } catch (error) {
      // It can also have been removed meanwhile.
      if (!hasCode(error, 'unknown-repo', 'storage-damaged')) throw error;
      this.#damaged.set(repo.id, repo.index.builtAt);
      this.#context.bus.send({ type: 'changed' });
    }
    return true;
  }

  /** A count that differs means that another tab has made cards, or that some were lost. */
  async #queueOf(repoId: string, index: LiveIndex): Promise<CardQueue> {
    const last = this.#queues.get(repoId);
    if (last?.isOf(index) && last.counts.cardsPending === index.cardsPending) return last;
    const queue = new CardQueue(index, await this.#cardsToMake(index));
    this.#queues.set(repoId, queue);
    return queue;
  }

  async #makeGroup(repoId: string, live: LiveIndex): Promise<void> {
    const { reader, repos, cardModel } = this.#context;
    const queue = await this.#queueOf(repoId, live);
    const wanted = this.#wanted.filter((card) => card.repoId === repoId).slice(0, CARDS_PER_WRITE);
    const group = wanted.length > 0 ? queue.among(wanted.map(({ key }) => key)) : queue.next(CARDS_PER_WRITE);
    const writes = await Promise.all(
      group.map(async ({ key, path, doc }): Promise<Write> => {
        const { summary } = await reader.outline(doc);
        return { table: 'cards', key, value: await cardModel.embed(cardText(path, summary)) };
      }),
    );
    queue.remove(group);
    this.#wanted = this.#wanted.filter((card) => !wanted.includes(card));
    if (queue.counts.cardsPending === live.cardsPending && writes.length === 0) return;
    await repos.edit(repoId, ({ index }, along) => {
      along.push(...writes);
      if (index && queue.isOf(index)) Object.assign(index, queue.counts);
    });
  }
}
