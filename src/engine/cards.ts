/** Makes file cards in the background, source files first. What is stored is the whole state, so any tab can go on. */

import { inGroupsOf } from '../core/collections';
import { type Failure, hasCode, toFailure, unlessCode } from '../core/errors';
import { ROLES, type Role, roleOf } from '../core/inclusion/role';
import type { RepoPath } from '../core/paths';
import type { StoredDoc } from '../core/segment/reader';
import { cardKey, cardText } from '../core/vector/card';
import type { IndexSummary } from './api';
import { isBuilding } from './build/record';
import { LOCK, type Needs } from './context';
import type { Write } from './ports';
import { readPreferences } from './storage/read';
import type { LiveIndex, RepoRecord } from './storage/records';

const CARDS_PER_WRITE = 16;

interface Card {
  key: string;
  path: RepoPath;
  role: Role;
  doc: StoredDoc;
}

/** Every file's card is looked for after each update. */
const lastCards = new WeakMap<StoredDoc, Card>();

export async function cardsToMake(
  { store, fingerprints }: Needs<'store' | 'fingerprints'>,
  files: readonly { path: RepoPath; doc: StoredDoc }[],
): Promise<Card[]> {
  const cards: Card[] = [];
  for (const { path, doc } of files) {
    let card = lastCards.get(doc);
    if (card?.path !== path) {
      card = { key: cardKey(fingerprints.cards, path, doc), path, doc, role: roleOf(path, doc.language) };
      lastCards.set(doc, card);
    }
    if (doc.chunkCount > 0) cards.push(card);
  }
  const keys = (): string[] => cards.map(({ key }) => key);
  const made = new Set(await (store.keysAmong?.('cards', keys()) ?? store.keys('cards')));
  return cards.filter(({ key }) => !made.has(key));
}

export function countPending(cards: readonly Card[]): Pick<IndexSummary, 'cardsPending' | 'sourceCardsPending'> {
  return { cardsPending: cards.length, sourceCardsPending: cards.filter(({ role }) => role === 'source').length };
}

type Context = Needs<
  'store' | 'repos' | 'locks' | 'bus' | 'catalog' | 'reader' | 'cardModel' | 'fingerprints' | 'isGuest'
>;

/** The repo whose cards were last waited for. Any engine of this thread may be the one that holds the lock. */
let awaitedRepoId: string | undefined;

export class CardMaker {
  readonly #context: Context;
  /** By repo id, when the index that has lost records was built. It is passed over until the next wake. */
  readonly #damaged = new Map<string, string>();
  /** Why the last try stopped. */
  #problem: Failure | undefined;
  #queued = false;
  /** Whether every repo's count has been compared with the cards that are stored. A guest leaves that to its host. */
  #hasRecounted: boolean;

  constructor(context: Context) {
    this.#context = context;
    this.#hasRecounted = context.isGuest ?? false;
    context.bus.listen(({ type }) => {
      if (type !== 'damage' || context.isGuest) return;
      this.#hasRecounted = false;
      this.wake();
    });
  }

  /** Whether waiting for the repo's cards would be in vain. */
  isStuckOn({ id, index }: RepoRecord): boolean {
    return this.#problem !== undefined || this.#damaged.get(id) === index?.builtAt;
  }

  wake(firstRepoId = awaitedRepoId): void {
    awaitedRepoId = firstRepoId;
    if (this.#queued) return;
    this.#queued = true;
    this.#problem = undefined;
    this.#damaged.clear();
    void this.#context.locks.hold(LOCK.cards, 'exclusive', async () => {
      this.#queued = false;
      try {
        while ((await this.#makeSome()) || (await this.#recountOnce()));
      } catch (error) {
        this.#problem = toFailure(error);
        this.#context.bus.send({ type: 'model', problem: this.#problem });
      }
    });
  }

  /** Counts the cards that storage has lost as pending, so that the next `wake` makes them again. */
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
    await repos.retryIfIndexMoves(repoId, count).catch(unlessCode('unknown-repo', 'storage-damaged'));
  }

  /** Returns whether to look again. */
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

  /** The repo to work on: none while paused, or while a build needs the cores. */
  async #nextRepo(): Promise<RepoRecord | undefined> {
    const [{ cardsPaused }, repos] = await Promise.all([
      readPreferences(this.#context.store),
      this.#context.repos.all(),
    ]);
    if (cardsPaused || repos.some(isBuilding)) return undefined;
    const whole = repos.filter((repo) => !this.isStuckOn(repo));
    return (
      whole.find(({ id, index }) => id === awaitedRepoId && index?.cardsPending) ??
      whole.find(({ index }) => index?.sourceCardsPending) ??
      whole.find(({ index }) => index?.cardsPending)
    );
  }

  /** Works on one repo for as long as it is the next one. Returns whether to look again. */
  async #makeSome(): Promise<boolean> {
    const repo = await this.#nextRepo();
    if (!repo?.index) return false;
    try {
      await this.#context.repos.retryIfIndexMoves(repo.id, async ({ id, index }) => index && this.#makeFor(id, index));
    } catch (error) {
      // It can also have been removed meanwhile.
      if (!hasCode(error, 'unknown-repo', 'storage-damaged')) throw error;
      this.#damaged.set(repo.id, repo.index.builtAt);
      this.#context.bus.send({ type: 'changed' });
    }
    return true;
  }

  async #makeFor(repoId: string, live: LiveIndex): Promise<void> {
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
      if (next?.id !== repoId || next.index?.snapshot !== snapshot) break;
    }
  }
}
