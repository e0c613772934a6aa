/** Finds the file cards that an index lacks. */
import { type Role, roleOf } from '../../core/inclusion/role';
import type { RepoPath } from '../../core/paths';
import type { StoredDoc } from '../../core/segment/reader';
import { cardKey } from '../../core/vector/card';
import type { IndexSummary } from '../api';
import type { Needs } from '../context';
import type { CardPorts, EnginePorts } from '../ports';

export interface Card {
  key: string;
  path: RepoPath;
  role: Role;
  doc: StoredDoc;
}

/** Names a card that a search wants. It tells neither the query nor the path. */
export interface WantedCard {
  repoId: string;
  key: string;
}

/** This many cards take three or four minutes of one core. */
const MOST_CARDS_UNASKED = 6000;

/** Whether so many cards are pending that searches use only those of their best files. */
export function lacksManyCards(
  { mostCardsUnasked = MOST_CARDS_UNASKED }: CardPorts,
  index?: IndexSummary | null,
): boolean {
  return (index?.cardsPending ?? 0) > mostCardsUnasked;
}

/**
 * Whether only the cards that searches want are made. A team's server has the time to make them all, and its exports
 * must not show which files somebody's search has met.
 */
export function areCardsOnDemand(ports: CardPorts & Pick<EnginePorts, 'server'>, index?: IndexSummary | null): boolean {
  return !ports.server && lacksManyCards(ports, index);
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
