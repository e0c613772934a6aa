/** Opens a repo's history for one call, which reports its progress and can be cancelled from any tab. */
import { hasCode, retryIfStorageDamaged, TidemarkError, toFailure } from '../../core/errors';
import type { Query } from '../../core/query/query';
import type { Abortable, Note, Progress } from '../api';
import { throttled } from '../build/progress';
import { LOCK, type Needs } from '../context';
import { gateHistory } from '../gate/history';
import { readView } from '../gate/views';
import { type Chosen, chosenIds, NO_SUCH_REPO, reposToSearch } from '../search/scope';
import type { RepoRecord } from '../storage/records';
import type { OpenedHistory } from './revisions';

const REPORT_WAIT_AFTER_MS = 300;

type Context = Needs<
  | 'limits'
  | 'bus'
  | 'locks'
  | 'repos'
  | 'sources'
  | 'secrets'
  | 'store'
  | 'snapshots'
  | 'patternsIn'
  | 'client'
  | 'largeDownloadsAllowed'
>;

export async function askHistory<T>(
  context: Context,
  repoId: string,
  given: AbortSignal | undefined,
  use: (opened: OpenedHistory) => Promise<T>,
): Promise<T> {
  const { bus, sources, secrets } = context;
  const cancelled = new AbortController();
  const signal = AbortSignal.any(given ? [cancelled.signal, given] : [cancelled.signal]);
  const stopListening = bus.listen(
    (event) => event.type === 'cancel-history' && event.repoId === repoId && cancelled.abort(),
  );
  let hasReported = false;
  const report = throttled((progress) => {
    hasReported = true;
    bus.send({ type: 'history-progress', repoId, progress });
  });
  const attempt = async (): Promise<T> => {
    signal.throwIfAborted();
    const repo = await readView(context, repoId);
    const exclusively = <R>(work: () => Promise<R>): Promise<R> =>
      withDownloadLock(context, repo, signal, report, work);
    const job = { signal, report, exclusively, allowsLargeDownload: context.largeDownloadsAllowed.has(repo.sourceId) };
    const history = await sources.history(repo, await secrets.get(repo.sourceId), job);
    return use({ history: await gateHistory(context, repo, history), repo });
  };
  try {
    // A retry downloads lost data again, and rereads an index that has been replaced.
    return await retryIfStorageDamaged(attempt);
  } catch (error) {
    if (error instanceof TidemarkError && error.limit === 'history') error.repoId = repoId;
    throw error;
  } finally {
    stopListening();
    if (hasReported) bus.send({ type: 'history-progress', repoId, progress: null });
  }
}

/** Runs `use` for each repo that a query searches. A repo that fails gets a note, unless it is the only one. */
export async function askEachHistory<T>(
  context: Context,
  query: Query,
  chosen: Chosen & Abortable,
  use: (opened: OpenedHistory, all: RepoRecord[]) => Promise<T>,
): Promise<{ answers: Map<string, T>; notes: Note[] }> {
  const all = await context.repos.all();
  const repos = reposToSearch(all, query, chosen);
  const { histories = repos.length } = context.limits;
  if (repos.length > histories)
    throw new TidemarkError(
      'too-large',
      `One search reads the history of at most ${histories} repos, and this one covers ${repos.length}. Narrow it with repo:.`,
    );
  const answers = new Map<string, T>();
  const notes: Note[] = repos.length === 0 && all.length > 0 ? [{ kind: 'query', message: NO_SUCH_REPO }] : [];
  for (const { id, name, awaitsConsent } of repos) {
    try {
      if (awaitsConsent && !chosenIds(chosen))
        throw new TidemarkError('no-permission', 'It was imported, and its host is not contacted until you check it.');
      answers.set(id, await askHistory(context, id, chosen.signal, (opened) => use(opened, all)));
    } catch (error) {
      if (repos.length === 1 || hasCode(error, 'cancelled')) throw error;
      const { message, repoId } = toFailure(error);
      notes.push({
        kind: 'history',
        message: `${name} was not searched. ${message}`,
        ...(repoId && { canDeepen: repoId }),
      });
    }
  }
  return { answers, notes };
}

function withDownloadLock<T>(
  context: Context,
  { id, sourceId }: RepoRecord,
  signal: AbortSignal,
  report: (progress: Progress) => void,
  work: () => Promise<T>,
): Promise<T> {
  const { locks, repos } = context;
  // While another tab holds the lock, progress is reported so that the user can cancel from this tab too.
  const waiting = setTimeout(() => report({ phase: 'connecting', done: 0 }), REPORT_WAIT_AFTER_MS);
  const locked = (): Promise<T> => {
    clearTimeout(waiting);
    // A write after the repo's removal would bring its clone back.
    return repos.get(id).then(work);
  };
  return locks.hold(LOCK.history(sourceId), 'exclusive', locked, signal).finally(() => clearTimeout(waiting));
}
