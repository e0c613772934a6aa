/** Turns the ranked words of a query into terms. */
import type { Role } from '../inclusion/role';
import { identifiersIn, partsOf, queryTermsOf, termOf, wholeName } from '../keyword/terms';

const STOP_WORDS = new Set(
  `a about an and any are as at be been being by can could did do does for from has have how i if in into is it its me my of on or
  our should so that the their them then there these they this those to us was we were what when where which while who why will with
  would you your`.split(/\s+/),
);
const ROLE_WORDS: [Role, RegExp][] = [
  ['test', /\b(tests|specs|tested|test (for|of|that|case)|(unit|integration|e2e) test|fixtures?)\b/i],
  ['doc', /\b(docs|documentation|documented|readme|guide|tutorial|how (to|do i|can i))\b/i],
  ['example', /\b(examples?|samples?|demo|benchmarks?)\b/i],
  ['config', /\b(workflows?|ci|github actions?|dockerfile|makefile|config(uration)? file)\b/i],
];
/** This limit keeps a pasted file from making a search slow. */
const MOST_WORDS = 200;

export interface Words {
  text: string;
  terms: string[];
  /** The last word, in lower case and unstemmed, since the user may still be typing it. */
  last: string;
  /** The roles of file that the query asks for, as "tests for the parser" asks for tests. */
  roles: Role[];
  /** Each pair of neighbouring words as one term, so that "query string" finds `querystring`. */
  joined: string[];
  /** This is set if the query is a single name. For `Router::add` or `app.use`, it is the last part. */
  identifier: string | undefined;
  /** The qualifier before `identifier`, such as `router` in `Router::add`. */
  container: string | undefined;
  /** The compound names, such as `maxAge`, that occur in a query of several words. */
  mentioned: string[];
}

export const isStopWord = (word: string): boolean => STOP_WORDS.has(word.toLowerCase());

export function readWords(text: string): Words {
  const all = identifiersIn(text).slice(0, MOST_WORDS);
  const meaningful = all.filter((word) => !isStopWord(word));
  const isOneName = !/\s/.test(text.trim()) && all.length > 0;
  const kept = isOneName || meaningful.length === 0 ? all : meaningful;
  return {
    text,
    terms: [...new Set(kept.flatMap(queryTermsOf))],
    last: kept.flatMap(partsOf).at(-1) ?? '',
    roles: isOneName ? [] : ROLE_WORDS.filter(([, asking]) => asking.test(text)).map(([role]) => role),
    joined: all.slice(1).map((word, i) => termOf(wholeName(`${all[i]} ${word}`))),
    identifier: isOneName ? lastName(text) : undefined,
    container: isOneName && all.length > 1 ? wholeName(all[all.length - 2]) : undefined,
    mentioned: isOneName ? [] : all.filter((word) => partsOf(word).length > 1).map(wholeName),
  };
}

export function lastName(qualified: string): string {
  return wholeName(qualified.split(/::|->|[.#\\]/).findLast(wholeName) ?? '');
}
