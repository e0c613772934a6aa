/** Expands a query's terms with the joined words and completions that occur in the corpus. */

import { FIELD } from '../keyword/fields';
import { termOf } from '../keyword/terms';
import { compareText } from '../paths';
import type { Words } from '../query/words';
import { inverseFrequency } from './bm25';
import { countChunks, type TermIndex, type TermLists } from './term-index';

const SHORTEST_PREFIX = 3;
/** This weights the terms that the user did not type: joined words and completions. `CHANGE_WORDS` get it too. */
const GUESS_WEIGHT = 0.5;
const COMPLETIONS = 4;

/** In a sentence, these words describe a change to make, and say little about which code is meant. */
const CHANGE_WORDS = new Set(
  'fix add support allow make ensure avoid improve use only now also instead not don t no bug issue properly correctly'
    .split(' ')
    .map(termOf),
);

export interface SoughtTerm {
  term: string;
  weight: number;
  idf: number;
  lists: TermLists;
}

function termWeight({ terms, identifier }: Words, term: string): number {
  return terms.includes(term) && (identifier || !CHANGE_WORDS.has(term)) ? 1 : GUESS_WEIGHT;
}

/** Terms that no live chunk contains are left out. */
export async function soughtTerms(index: TermIndex, words: Words): Promise<SoughtTerm[]> {
  const { terms, joined, last } = words;
  const sought = new Map<string, SoughtTerm>();
  const seek = (term: string, lists: TermLists): void => {
    const having = sought.has(term) ? 0 : countChunks(lists);
    if (having === 0) return;
    const weight = termWeight(words, term);
    sought.set(term, { term, weight, lists, idf: inverseFrequency(having, index.corpus.live.chunks) });
  };
  const asked = [...new Set([...terms, ...joined])];
  const lists = await Promise.all(asked.map((term) => index.listsOf(FIELD.body + term)));
  for (const [i, term] of asked.entries()) seek(term, lists[i]);
  if (last.length >= SHORTEST_PREFIX && !sought.has(termOf(last)))
    for (const { term, lists } of await completions(index, last)) seek(term, lists);
  return [...sought.values()];
}

/** Finds the most frequent terms that complete a word that is still being typed. */
async function completions(index: TermIndex, prefix: string): Promise<{ term: string; lists: TermLists }[]> {
  return [...(await index.startingWith(prefix))]
    .map(([term, lists]) => ({ term, lists, having: countChunks(lists) }))
    .sort((a, b) => b.having - a.having || compareText(a.term, b.term))
    .slice(0, COMPLETIONS);
}
