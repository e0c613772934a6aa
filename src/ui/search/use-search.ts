import { startTransition, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { type Failure, toFailure } from '../../core/errors';
import type { SearchOptions, SearchResult } from '../../engine/api';
import { useObserved } from '../controls/hooks';

export interface Answer {
  query: string;
  result?: SearchResult;
  failure?: Failure;
}

/** One search is under way at a time; keystrokes that come meanwhile are answered together by the next. */
export function useSearch(query: string, { mode, limit }: SearchOptions): Answer | undefined {
  const epoch = useObserved(state.searchEpoch);
  const [answer, setAnswer] = useState<Answer>();
  const queue = useRef<Promise<void>>(Promise.resolve());
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new epoch asks for the same search again
  useEffect(() => {
    let overtaken = false;
    queue.current = queue.current.then(async () => {
      if (overtaken) return;
      try {
        const result = query.trim() ? await tidemark.search(query, { mode, limit, explain: true }) : undefined;
        // As a transition, so that React draws the results in slices between keystrokes.
        startTransition(() => setAnswer(result && { query, result }));
      } catch (error) {
        setAnswer({ query, failure: toFailure(error) });
      }
    });
    return () => {
      overtaken = true;
    };
  }, [query, mode, limit, epoch]);
  return answer;
}
