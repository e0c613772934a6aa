import { startTransition, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import * as state from '../../client/state';
import { searchScope } from '../../client/view';
import { sleep } from '../../core/async';
import { type Failure, toFailure } from '../../core/errors';
import { isPlaced } from '../../core/paste/frame-list';
import { conditionsIn } from '../../core/query/expression';
import { parseSyntax } from '../../core/query/query';
import { type ReadAs, readingOf } from '../../core/query/reading';
import type { SearchMode, SearchResult } from '../../engine/api';
import { useObserved } from '../controls/hooks';

/** A history search cannot be cancelled, so it waits for a pause in the typing. */
const HISTORY_PAUSE_MS = 120;

export interface SearchRequest {
  q: string;
  mode: SearchMode;
  readAs?: ReadAs;
  on?: string;
  alone?: boolean;
  limit: number;
  weak: boolean;
}

/** An answer includes its request, since it stays on screen until the next request has been answered. */
export interface Answer extends SearchRequest {
  result?: SearchResult;
  /** The result has only keyword hits, and the hybrid search is still running. */
  isEarly?: boolean;
  failure?: Failure;
}

/** Runs one search at a time. Of the requests made meanwhile, only the latest runs. */
export function useSearch({ q, mode, readAs, on, alone, limit, weak }: SearchRequest): Answer | undefined {
  const epoch = useObserved(state.searchEpoch);
  const historyEpoch = useObserved(state.historyEpoch);
  const [answer, setAnswer] = useState<Answer>();
  const lastAsked = useRef('');
  const queue = useRef<Promise<void>>(Promise.resolve());
  const replaced = useRef(new AbortController());
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows the request, and not the epochs
  useEffect(() => {
    const controller = new AbortController();
    replaced.current = controller;
    // During a build a search can wait for files to be read, and must then not hold up the next one.
    return () => void (state.repos.get()?.some(({ building }) => building) && controller.abort());
  }, [q, mode, readAs, on, alone, limit, weak]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new epoch asks for the same search again
  useEffect(() => {
    let isSuperseded = false;
    const request = { q, mode, readAs, on, alone, limit, weak };
    const { signal } = replaced.current;
    const reading = readingOf(q, readAs);
    const { type, expression } = parseSyntax(reading.syntax);
    // A history search may wait for a download, so it must not block the queue.
    const needsHistory = type !== undefined || conditionsIn(expression).some(({ name }) => name === 'changed');
    const search = async (): Promise<void> => {
      if (isSuperseded) return;
      try {
        const ask = (mode: SearchMode, withHistory = false): Promise<SearchResult> =>
          tidemark.search(q, {
            mode,
            readAs,
            withHistory,
            ...searchScope(request),
            limit,
            weak,
            explain: true,
            signal,
          });
        // A transition lets keystrokes interrupt the rendering of the results.
        const show = (shown: Omit<Answer, keyof SearchRequest>): void =>
          startTransition(() => setAnswer({ ...request, ...shown }));
        const isNew = lastAsked.current !== q;
        lastAsked.current = q;
        if (needsHistory) {
          const result = await ask(mode);
          return isSuperseded ? undefined : show({ result });
        }
        if (mode === 'hybrid' && isNew && reading.readAs === 'query') {
          const result = await ask('keyword');
          // Meaning plays no part in the hits of a phrase or a regex.
          if (result.patterns.length > 0) return show({ result });
          if (result.hits.length > 0) show({ result, isEarly: true });
          if (isSuperseded && result.hits.length > 0) return;
        }
        const result = await ask(mode);
        const hasFrames = result.frames?.some(isPlaced);
        // Frames that history has corrected must not jump back while it is asked again.
        if (isNew || !hasFrames) show({ result });
        if (!hasFrames) return;
        // This may take long, and must not block the queue.
        void sleep(HISTORY_PAUSE_MS).then(async () => {
          const later = isSuperseded ? result : await ask(mode, true).catch(() => result);
          if (!isSuperseded) show({ result: later });
        });
      } catch (error) {
        if (!signal.aborted && !(needsHistory && isSuperseded)) setAnswer({ ...request, failure: toFailure(error) });
      }
    };
    if (needsHistory) void Promise.all([queue.current, sleep(HISTORY_PAUSE_MS)]).then(search);
    else queue.current = queue.current.then(search);
    return () => {
      isSuperseded = true;
    };
  }, [q, mode, readAs, on, alone, limit, weak, epoch, historyEpoch]);
  return answer;
}
