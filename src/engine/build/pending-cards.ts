/** Finds the file cards that an index lacks. */
import { type Role, roleOf } from '../../core/inclusion/role';
import type { RepoPath } from '../../core/paths';
import type { StoredDoc } from '../../core/segment/reader';
import { cardKey } from '../../core/vector/card';
import type { IndexSummary } from '../api';
import type { Needs } from '../context';

export interface Card {
  key: string;
  path: RepoPath;
  role: Role;
  doc: StoredDoc;
}

/** Caches each doc's card, since the cards of all files are looked up after every update. */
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
