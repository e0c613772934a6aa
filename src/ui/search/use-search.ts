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
import { readWords } from '../../core/query/words';
import type { SearchMode, SearchResult } from '../../engine/api';
import { useObserved } from '../controls/hooks';

/** A history search cannot be cancelled, so it waits for a pause in the typing. */
const HISTORY_PAUSE_MS = 120;
/** Hits by keywords are shown while a hybrid search takes longer than this. Meaning hardly changes those of a name. */
const EARLY_AFTER_MS = { name: 100, sentence: 3500 };
/** Once a list has been on screen for this long, a better order is only offered. A name's list hardly changes. */
const READ_AFTER_MS = { name: 400, sentence: 0 };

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
  /** Replaces the result with one that a model has ranked since. */
  showBetter?(): void;
  failure?: Failure;
}

const orderOf = ({ hits }: SearchResult): string =>
  JSON.stringify(hits.map(({ repoId, path, startLine }) => [repoId, path, startLine]));

/** A new request aborts the search before it. A search that is only repeated waits for that one. */
export function useSearch({ q, mode, readAs, on, alone, limit, weak }: SearchRequest): Answer | undefined {
  const epoch = useObserved(state.searchEpoch);
  const rankingEpoch = useObserved(state.rankingEpoch);
  const historyEpoch = useObserved(state.historyEpoch);
  const [answer, setAnswer] = useState<Answer>();
  const lastAsked = useRef('');
  /** The list on screen, what it answers, and since when it has had this order. */
  const shown = useRef<{ subject: string; result: SearchResult; since: number }>(undefined);
  const current = useRef({ signal: new AbortController().signal, queue: Promise.resolve() });
  // biome-ignore lint/correctness/useExhaustiveDependencies: it follows the request, and not the epochs
  useEffect(() => {
    const controller = new AbortController();
    current.current = { signal: controller.signal, queue: Promise.resolve() };
    return () => controller.abort();
  }, [q, mode, readAs, on, alone, limit, weak]);
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new epoch asks for the same search again
  useEffect(() => {
    let isSuperseded = false;
    const request = { q, mode, readAs, on, alone, limit, weak };
    const { signal, queue } = current.current;
    const reading = readingOf(q, readAs);
    const { type, expression, text } = parseSyntax(reading.syntax);
    const kind = readWords(text).identifier ? 'name' : 'sentence';
    // A history search may wait for a download, so it must not block the queue.
    const needsHistory = type !== undefined || conditionsIn(expression).some(({ name }) => name === 'changed');
    const ask = (mode: SearchMode, withHistory = false): Promise<SearchResult> =>
      tidemark.search(q, { mode, readAs, withHistory, ...searchScope(request), limit, weak, explain: true, signal });
    const subject = JSON.stringify([request, epoch, historyEpoch]);
    const show = (result: SearchResult, more?: Pick<Answer, 'isEarly' | 'showBetter'>): void => {
      const last = shown.current;
      const isSame = last?.subject === subject && orderOf(last.result) === orderOf(result);
      shown.current = { subject, result, since: isSame ? last.since : performance.now() };
      // A transition lets keystrokes interrupt the rendering of the results.
      startTransition(() => setAnswer({ ...request, result, ...more }));
    };
    const showUnlessRead = (result: SearchResult): void => {
      const last = shown.current;
      const isRead =
        last?.subject === subject &&
        last.result.hits.length > 0 &&
        performance.now() - last.since >= READ_AFTER_MS[kind];
      if (!isRead || orderOf(last.result) === orderOf(result)) return show(result);
      const notes = last.result.notes.filter((note) => note.kind !== 'meaning');
      show({ ...last.result, notes }, { showBetter: () => show(result) });
    };
    const search = async (): Promise<void> => {
      if (isSuperseded) return;
      const isNew = lastAsked.current !== q;
      lastAsked.current = q;
      const asking = ask(mode);
      if (needsHistory) return asking.then((result) => (isSuperseded ? undefined : show(result)));
      if (mode === 'hybrid' && isNew && reading.readAs === 'query') {
        const answered = new AbortController();
        const stop = (): void => answered.abort();
        asking.then(stop, stop);
        await sleep(EARLY_AFTER_MS[kind], answered.signal);
        // Meaning plays no part in the hits of a phrase or a regex.
        const isWorthAsking = !answered.signal.aborted && !conditionsIn(expression).some(({ name }) => name === 'text');
        const early = isWorthAsking ? await ask('keyword') : undefined;
        if (early?.hits.length && !answered.signal.aborted) show(early, { isEarly: true });
      }
      const result = await asking;
      if (!result.frames?.some(isPlaced)) return showUnlessRead(result);
      // Frames that history has corrected must not jump back while it is asked again.
      if (isNew) show(result);
      // This may take long, and must not block the queue.
      void sleep(HISTORY_PAUSE_MS).then(async () => {
        const later = isSuperseded ? result : await ask(mode, true).catch(() => result);
        if (!isSuperseded) show(later);
      });
    };
    const run = (): Promise<void> =>
      search().catch((error: unknown) => {
        if (signal.aborted || (needsHistory && isSuperseded)) return;
        shown.current = undefined;
        setAnswer({ ...request, failure: toFailure(error) });
      });
    if (needsHistory) void Promise.all([queue, sleep(HISTORY_PAUSE_MS)]).then(run);
    else current.current.queue = queue.then(run);
    return () => {
      isSuperseded = true;
    };
  }, [q, mode, readAs, on, alone, limit, weak, epoch, rankingEpoch, historyEpoch]);
  return answer;
}
