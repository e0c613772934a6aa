/** Makes file cards in the background, source files first. What is stored is the whole state, so any tab can go on. */

import { inGroupsOf } from '../../core/collections';
import { type Failure, hasCode, ignoringCodes, toFailure } from '../../core/errors';
import { ROLES } from '../../core/inclusion/role';
import { cardText } from '../../core/vector/card';
import { type Card, cardsToMake, countPending } from '../build/pending-cards';
import { LOCK, type Needs } from '../context';
import type { Write } from '../ports';
import { readPreferences } from '../storage/read';
import type { LiveIndex, RepoRecord } from '../storage/records';

const CARDS_PER_WRITE = 16;

type Context = Needs<'store' | 'repos' | 'locks' | 'bus' | 'catalog' | 'reader' | 'cardModel' | 'fingerprints'>;

export class CardMaker {
  readonly #context: Context;
  /** By repo id, the `builtAt` of a damaged index, which is skipped until `retry`. */
  readonly #damaged = new Map<string, string>();
  /** Why the last try stopped. */
  #problem: Failure | undefined;
  /** The repo whose cards were last waited for. */
  #awaitedRepoId: string | undefined;
  /** Whether every repo's count has been compared with the cards that are stored. */
  #hasRecounted = false;

  constructor(context: Context) {
    this.#context = context;
  }

  /** Whether waiting for the repo's cards would be in vain. */
  isStuckOn({ id, index }: RepoRecord): boolean {
    return this.#problem !== undefined || this.#damaged.get(id) === index?.builtAt;
  }

  /** Forgets earlier failures, and puts `firstRepoId` before the other repos. */
  retry(firstRepoId = this.#awaitedRepoId): void {
    this.#awaitedRepoId = firstRepoId;
    this.#problem = undefined;
    this.#damaged.clear();
  }

  invalidateCounts(): void {
    this.#hasRecounted = false;
  }

  /** Makes cards until none is left. Resolves with true if it has stopped early because it must yield. */
  make(mustYield: () => boolean): Promise<boolean> {
    return this.#context.locks.hold(LOCK.cards, 'exclusive', async () => {
      try {
        while (!mustYield()) if (!(await this.#makeSome(mustYield)) && !(await this.#recountOnce())) return false;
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
  async #nextRepo(): Promise<RepoRecord | undefined> {
    const [{ cardsPaused }, repos] = await Promise.all([
      readPreferences(this.#context.store),
      this.#context.repos.all(),
    ]);
    if (cardsPaused) return undefined;
    const whole = repos.filter((repo) => !this.isStuckOn(repo));
    return (
      whole.find(({ id, index }) => id === this.#awaitedRepoId && index?.cardsPending) ??
      whole.find(({ index }) => index?.sourceCardsPending) ??
      whole.find(({ index }) => index?.cardsPending)
    );
  }

  /** Works on one repo for as long as it is the next one. Returns whether more cards may be pending. */
  async #makeSome(mustYield: () => boolean): Promise<boolean> {
    const repo = await this.#nextRepo();
    if (!repo?.index) return false;
    try {
      await this.#context.repos.retryIfIndexMoves(
        repo.id,
        async ({ id, index }) => index && this.#makeFor(id, index, mustYield),
      );
    } catch (error) {
      // It can also have been removed meanwhile.
      if (!hasCode(error, 'unknown-repo', 'storage-damaged')) throw error;
      this.#damaged.set(repo.id, repo.index.builtAt);
      this.#context.bus.send({ type: 'changed' });
    }
    return true;
  }

  async #makeFor(repoId: string, live: LiveIndex, mustYield: () => boolean): Promise<void> {
    const { reader, repos, cardModel } = this.#context;
    const { snapshot } = live;
    let pending = await this.#cardsToMake(live);
    pending.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || b.doc.chunkCount - a.doc.chunkCount);
    const record = (writes: Write[]): Promise<unknown> =>
      repos.edit(repoId, ({ index }, along) => {
        along.push(...writes);
        if (index?.snapshot === snapshot) Object.assign(index, countPending(pending));
      });
    if (pending.length === 0) await record([]);

    for (const group of inGroupsOf(CARDS_PER_WRITE, [...new Map(pending.map((card) => [card.key, card])).values()])) {
      const writes = await Promise.all(
        group.map(async ({ key, path, doc }): Promise<Write> => {
          const { summary } = await reader.outline(doc);
          return { table: 'cards', key, value: await cardModel.embed(cardText(path, summary)) };
        }),
      );
      const made = new Set(group.map(({ key }) => key));
      pending = pending.filter(({ key }) => !made.has(key));
      await record(writes);
      const next = await this.#nextRepo();
      if (mustYield() || next?.id !== repoId || next.index?.snapshot !== snapshot) break;
    }
  }
}
