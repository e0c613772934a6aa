/** Makes file cards in the background, source files first. What is stored is the whole state, so any tab can go on. */
import { inGroupsOf } from '../core/collections';
import { type Failure, hasCode, toFailure } from '../core/errors';
import { ROLES, type Role, roleOf } from '../core/inclusion/role';
import type { RepoPath } from '../core/paths';
import type { Doc } from '../core/segment/segment';
import { cardKey, cardText } from '../core/vector/card';
import type { IndexSummary } from './api';
import { isBuilding } from './build/record';
import { type Context, LOCK } from './context';
import type { Write } from './ports';
import { readPreferences, readRecord } from './storage/read';
import type { RepoRecord } from './storage/records';

const CARDS_PER_WRITE = 16;

interface Card {
  key: string;
  path: RepoPath;
  role: Role;
  doc: Doc;
}

export async function cardsToMake(
  { store, fingerprints }: Context,
  files: readonly { path: RepoPath; doc: Doc }[],
): Promise<Card[]> {
  const made = new Set(await store.keys('cards'));
  const cards: Card[] = [];
  for (const { path, doc } of files) {
    const key = cardKey(fingerprints.cards, path, doc);
    if (doc.chunkCount > 0 && !made.has(key)) cards.push({ key, path, doc, role: roleOf(path, doc.language) });
  }
  return cards;
}

export function countPending(cards: readonly Card[]): Pick<IndexSummary, 'cardsPending' | 'sourceCardsPending'> {
  return { cardsPending: cards.length, sourceCardsPending: cards.filter(({ role }) => role === 'source').length };
}

export class CardMaker {
  /** Why the last try stopped. */
  problem: Failure | undefined;
  readonly #context: Context;
  #queued = false;

  constructor(context: Context) {
    this.#context = context;
  }

  wake(): void {
    if (this.#queued) return;
    this.#queued = true;
    this.problem = undefined;
    void this.#context.locks.hold(LOCK.cards, 'exclusive', async () => {
      this.#queued = false;
      try {
        while (await this.#makeSome());
      } catch (error) {
        // A repo can be removed or updated under it; whoever did that wakes it again.
        if (hasCode(error, 'unknown-repo', 'storage-damaged')) return;
        this.problem = toFailure(error);
        this.#context.bus.send({ type: 'model', problem: this.problem });
      }
    });
  }

  /** The repo to work on: none while paused, or while a build needs the cores. */
  async #nextRepo(): Promise<RepoRecord | undefined> {
    const [{ cardsPaused }, repos] = await Promise.all([
      readPreferences(this.#context.store),
      this.#context.repos.all(),
    ]);
    if (cardsPaused || repos.some(isBuilding)) return undefined;
    return repos.find(({ index }) => index?.sourceCardsPending) ?? repos.find(({ index }) => index?.cardsPending);
  }

  /** Works on one repo for as long as it is the next one. Returns whether to look again. */
  async #makeSome(): Promise<boolean> {
    const { store, repos, catalog, cardModel } = this.#context;
    const repo = await this.#nextRepo();
    if (!repo?.index) return false;
    const { snapshot } = repo.index;
    let pending = await cardsToMake(this.#context, await catalog.filesOf(repo.index));
    pending.sort((a, b) => ROLES.indexOf(a.role) - ROLES.indexOf(b.role) || b.doc.chunkCount - a.doc.chunkCount);
    const record = (writes: Write[]): Promise<unknown> =>
      repos.edit(repo.id, ({ index }, along) => {
        along.push(...writes);
        if (index?.snapshot === snapshot) Object.assign(index, countPending(pending));
      });
    if (pending.length === 0) await record([]);

    for (const group of inGroupsOf(CARDS_PER_WRITE, [...new Map(pending.map((card) => [card.key, card])).values()])) {
      const writes = await Promise.all(
        group.map(async ({ key, path, doc }): Promise<Write> => {
          const { summary } = await readRecord(store, 'texts', doc.key);
          return { table: 'cards', key, value: await cardModel.embed(cardText(path, summary)) };
        }),
      );
      const made = new Set(group.map(({ key }) => key));
      pending = pending.filter(({ key }) => !made.has(key));
      await record(writes);
      const next = await this.#nextRepo();
      if (next?.id !== repo.id || next.index?.snapshot !== snapshot) break;
    }
    return true;
  }
}
