import { startTransition, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { searchScope } from '../../client/view';
import { sleep } from '../../core/async';
import { type Failure, toFailure } from '../../core/errors';
import { conditionsIn } from '../../core/query/expression';
import { parseQuery } from '../../core/query/query';
import type { SearchMode, SearchResult } from '../../engine/api';
import { useObserved } from '../controls/hooks';

/** A search of the history cannot be taken back, so it waits for a pause in the typing. */
const HISTORY_PAUSE_MS = 120;

export interface Question {
  q: string;
  mode: SearchMode;
  on?: string;
  alone?: boolean;
  limit: number;
  weak: boolean;
}

/** It carries its question, since it stays on screen until the next one has been answered. */
export interface Answer extends Question {
  result?: SearchResult;
  /** These are the hits by keywords, and those by meaning are on their way. */
  isEarly?: boolean;
  failure?: Failure;
}

/** One search is under way at a time; keystrokes that come meanwhile are answered together by the next. */
export function useSearch({ q, mode, on, alone, limit, weak }: Question): Answer | undefined {
  const epoch = useObserved(state.searchEpoch);
  const historyEpoch = useObserved(state.historyEpoch);
  const [answer, setAnswer] = useState<Answer>();
  const lastAsked = useRef('');
  const queue = useRef<Promise<void>>(Promise.resolve());
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new epoch asks for the same search again
  useEffect(() => {
    let overtaken = false;
    const question = { q, mode, on, alone, limit, weak };
    const { type, expression } = parseQuery(q);
    // It may wait for a download, which the next query must not.
    const needsHistory = type !== undefined || conditionsIn(expression).some(({ name }) => name === 'changed');
    const search = async (): Promise<void> => {
      if (overtaken) return;
      try {
        const ask = (mode: SearchMode): Promise<SearchResult> =>
          tidemark.search(q, { mode, ...searchScope(question), limit, weak, explain: true });
        // As transitions, so that React draws the results in slices between keystrokes.
        const show = (shown: Omit<Answer, keyof Question>): void =>
          startTransition(() => setAnswer({ ...question, ...shown }));
        const isNew = lastAsked.current !== q;
        lastAsked.current = q;
        if (needsHistory) {
          const result = await ask(mode);
          return overtaken ? undefined : show({ result });
        }
        if (mode === 'hybrid' && isNew) {
          const result = await ask('keyword');
          // Meaning plays no part in the hits of a phrase or a regex.
          if (result.patterns.length > 0) return show({ result });
          if (result.hits.length > 0) show({ result, isEarly: true });
          if (overtaken && result.hits.length > 0) return;
        }
        show({ result: await ask(mode) });
      } catch (error) {
        if (!(needsHistory && overtaken)) setAnswer({ ...question, failure: toFailure(error) });
      }
    };
    if (needsHistory) void Promise.all([queue.current, sleep(HISTORY_PAUSE_MS)]).then(search);
    else queue.current = queue.current.then(search);
    return () => {
      overtaken = true;
    };
  }, [q, mode, on, alone, limit, weak, epoch, historyEpoch]);
  return answer;
}
