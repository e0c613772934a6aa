import { coalesced, sleep } from '../core/async';
import { hasCode, toFailure } from '../core/errors';
import type { Repo } from '../engine/api';
import type { Service } from '../service/api';
import { bus } from './bus';
import { isOnSite, setService } from './host';
import { saveKnownRepos } from './known-repos';
import { offlineGaps, prepareForOffline } from './offline';
import { tidemark } from './page-api';
import * as state from './state';
import { eraseVisits } from './visits';

const PARTIAL_RESULTS_EVERY_MS = 1000;
/** Loading and checking every repo waits this long, so that the first screen and the first search come first. */
const START_DELAY_MS = 400;

/** Sets `window.tidemark`, and keeps the page's state in step with the service's events. */
export function connect(service: Service): void {
  setService(service);
  window.tidemark = tidemark;
  const refresh = coalesced(() => readRepos().catch(reportStartProblem));
  tidemark.listen((event) => {
    if (event.type === 'changed') refresh();
    else if (event.type === 'progress') state.progress.set({ ...state.progress.get(), [event.repoId]: event.progress });
    else if (event.type === 'history-progress')
      state.historyProgress.set({ ...state.historyProgress.get(), [event.repoId]: event.progress });
    else if (event.type === 'model-download') state.modelDownload.set(event);
    else if (event.type === 'migration') state.migration.set(event);
    else if (event.type === 'migration-ended') state.migration.set(undefined);
    else if (event.type === 'search-improved') state.rankingEpoch.set(state.rankingEpoch.get() + 1);
    else if (event.type === 'model') state.modelProblem.set(event.problem ?? undefined);
  });
  bus.listen(({ type }) => {
    if (type === 'erasing') void tidemark.close();
    if (type !== 'erased') return;
    eraseVisits();
    location.replace(location.pathname);
  });
  for (const event of ['focus', 'online'])
    addEventListener(event, () => void tidemark.checkSoon().catch(reportStartProblem));
  if (isOnSite) prepareForOffline();
  // Once the offline cache is complete it holds the model, so a failed model load is retried.
  offlineGaps.subscribe(() => {
    if (offlineGaps.get() !== null || !state.modelProblem.get()) return;
    state.modelProblem.set(undefined);
    tidemark.checkSoon().catch(reportStartProblem);
    warmSearch();
  });
  const stopWaiting = state.repos.subscribe(() => {
    stopWaiting();
    setTimeout(() => {
      warmSearch();
      tidemark.start().catch(reportStartProblem);
    }, START_DELAY_MS);
  });
  refresh();
}

function reportStartProblem(error: unknown): void {
  // `cancelled` means that the service was closed on purpose.
  if (!hasCode(error, 'cancelled')) state.startProblem.set(toFailure(error));
}

/** A failure is ignored here, since the next search reports it to the user. */
function warmSearch(): void {
  tidemark.prepare(undefined, { readsAhead: true }).catch(() => {});
}

function searchAgain(): void {
  state.searchEpoch.set(state.searchEpoch.get() + 1);
}

/** Repeats the search during a first build: at once, then at most once a second, and once after the last change. */
const showPartialResults = coalesced(() => {
  searchAgain();
  return sleep(PARTIAL_RESULTS_EVERY_MS);
});

/** Changes whenever a first build has stored more of what a ranked search still misses. */
function partialWork({ index, lastBuild, building }: Repo): number | undefined {
  return index || building?.done === 'text'
    ? undefined
    : (lastBuild?.parsedFiles ?? 0) + (building?.progress?.done ?? 0);
}

/** The list as the service last gave it. */
let known: { cursor?: string; repos: Repo[] } = { repos: [] };

async function currentRepos(): Promise<Repo[]> {
  const { cursor, changed, ids = known.repos.map(({ id }) => id) } = await tidemark.repoChanges(known.cursor);
  const byId = new Map([...known.repos, ...changed].map((repo) => [repo.id, repo]));
  known = { cursor, repos: ids.flatMap((id) => byId.get(id) ?? []) };
  return known.repos;
}

async function readRepos(): Promise<void> {
  const before = state.repos.get();
  const [now, preferences, secrets] = await Promise.all([currentRepos(), tidemark.preferences(), tidemark.secrets()]);
  state.repos.set(now);
  state.preferences.set(preferences);
  state.secrets.set(secrets);
  const building = now.filter(({ lastBuild }) => lastBuild?.status === 'running');
  state.progress.set(
    Object.fromEntries(building.map(({ id, building }) => [id, state.progress.get()[id] ?? building?.progress])),
  );

  const differs = (facts: (repo: Repo) => unknown): boolean =>
    before !== undefined && JSON.stringify(before.map(facts)) !== JSON.stringify(now.map(facts));
  if (now.length > 0 && (!before || differs(({ name }) => name))) saveKnownRepos(now.map(({ name }) => name));
  if (differs(partialWork) && building.some(partialWork)) void showPartialResults();
  if (
    now.some(({ index }) => index) &&
    differs(({ index, modelWork }) => [index?.builtAt, index?.cardsPending === 0, !modelWork])
  )
    warmSearch();
  if (
    differs(({ id, index, lastBuild, freshness, servingModel, building }) => [
      servingModel,
      id,
      index?.builtAt,
      index?.embedded === index?.chunks,
      lastBuild?.status,
      building?.done,
      freshness.hint,
      freshness.isStale && freshness.checkedAt,
      freshness.headCommit,
    ])
  ) {
    searchAgain();
  }
}
