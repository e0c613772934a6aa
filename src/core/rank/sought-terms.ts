/** Widens a query's terms to the ways in which this code spells them. */

import { FIELD } from '../keyword/postings';
import { termOf } from '../keyword/terms';
import { compareText } from '../paths';
import type { Words } from '../query/words';
import { inverseFrequency } from './bm25';
import type { Corpus, PartList } from './corpus';

const SHORTEST_STUMP = 3;
/** For what the user did not type as such. */
const GUESS_WEIGHT = 0.5;
const COMPLETIONS = 4;

export interface SoughtTerm {
  term: string;
  weight: number;
  idf: number;
  lists: PartList[];
}

/** Only those that the corpus has. */
export function soughtTerms(corpus: Corpus, words: Words): SoughtTerm[] {
  const sought = new Map<string, SoughtTerm>();
  const seek = (term: string, weight: number): void => {
    if (sought.has(term)) return;
    const lists = corpus.listsOf(FIELD.body + term);
    const having = corpus.countLive(lists);
    if (having > 0) sought.set(term, { term, weight, lists, idf: inverseFrequency(having, corpus.liveChunks) });
  };
  for (const term of words.terms) seek(term, 1);
  for (const term of words.joined) seek(term, GUESS_WEIGHT);
  const last = words.last;
  if (last.length >= SHORTEST_STUMP && !sought.has(termOf(last)))
    for (const term of completions(corpus, last)) seek(term, GUESS_WEIGHT);
  return [...sought.values()];
}

/** For a word that is still being typed. */
function completions(corpus: Corpus, stump: string): string[] {
  return [...corpus.termsStartingWith(stump)]
    .sort(([a, inA], [b, inB]) => inB - inA || compareText(a, b))
    .slice(0, COMPLETIONS)
    .map(([term]) => term);
}
