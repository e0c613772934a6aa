/** The page's side of the service worker: caching for offline use, and new versions. */
import { memoiseAsync, sleep } from '../core/async';
import { TidemarkError, toFailure } from '../core/errors';
import type { OfflineGaps } from '../core/offline';
import { listed } from '../core/wording';
import { isOnDaemon, isOnSite } from './host';
import { Observable } from './observable';

const START_AFTER_MS = 2000;

/** A worker that the browser has ended never answers. */
const REPLY_TIMEOUT_MS = 5000;
/** `rounds` are the delays before the quick retries within one attempt. `tries` is the delay between attempts. */
const RETRY_DELAYS_MS = { rounds: [500, 2000], tries: 60_000 };

/** What the offline cache lacks: null if nothing, undefined until a service worker has reported. */
export const offlineGaps = new Observable<OfflineGaps | null | undefined>(undefined);
export const newVersion = new Observable<ServiceWorker | undefined>(undefined);

const unavailable = (why: string): TidemarkError =>
  new TidemarkError('offline-unavailable', `Tidemark cannot be kept for offline use: ${why}`);

function reaches(worker: ServiceWorker, state: ServiceWorkerState): Promise<boolean> {
  return new Promise((resolve) => {
    const look = (): void =>
      void ((worker.state === state || worker.state === 'redundant') && resolve(worker.state === state));
    worker.addEventListener('statechange', look);
    look();
  });
}

const register = memoiseAsync(async (): Promise<ServiceWorkerRegistration> => {
  if (isOnDaemon) throw unavailable('this page belongs to the daemon.');
  if (!isOnSite) throw unavailable('an extension is already installed in full, so it needs no offline copy.');
  const registering = import.meta.env.PROD ? navigator.serviceWorker?.register('sw.js') : undefined;
  const registration = await registering?.catch(() =>
    Promise.reject(unavailable('its service worker could not be loaded.')),
  );
  if (!registration) throw unavailable('there is no service worker here.');
  const offer = async (): Promise<void> => {
    const next = registration.active && (registration.installing ?? registration.waiting);
    if (!next) return;
    // Each message keeps the browser from ending the worker during a long download.
    const keepAlive = setInterval(() => next.postMessage('stay'), REPLY_TIMEOUT_MS);
    if (await reaches(next, 'installed')) newVersion.set(next);
    clearInterval(keepAlive);
  };
  registration.addEventListener('updatefound', offer);
  void offer();
  // A tab can stay open for weeks, so each focus checks for an update. A failed check waits for the next.
  addEventListener('focus', () => void registration.update().catch(() => {}));
  const worker = registration.active ?? registration.installing ?? registration.waiting;
  if (worker && (await reaches(worker, 'activated'))) return registration;
  throw unavailable('its service worker could not be started.');
});

/** Asks the service worker to cache files until it finishes or fails. Returns null if the cache is complete. */
async function cacheRound(): Promise<OfflineGaps | null> {
  for (;;) {
    const { port1, port2 } = new MessageChannel();
    const worker = (await register()).active;
    if (!worker) throw unavailable('its service worker has been removed. Reload the page.');
    const gaps = await new Promise<OfflineGaps | null | undefined>((resolve) => {
      port1.onmessage = ({ data }) => resolve(data && { missing: [], share: 0, ...data });
      worker.postMessage('cache-all', [port2]);
      setTimeout(resolve, REPLY_TIMEOUT_MS);
    });
    port1.close();
    if (gaps === null || gaps?.message) return gaps;
    if (gaps) offlineGaps.set(gaps);
  }
}

export const offlineReady: () => Promise<void> = memoiseAsync(async () => {
  let gaps = await cacheRound();
  for (const pause of RETRY_DELAYS_MS.rounds) gaps &&= await sleep(pause).then(cacheRound);
  offlineGaps.set(gaps);
  if (gaps) throw unavailable(`it lacks ${missingParts(gaps)}. ${gaps.message}`);
});

export function missingParts({ missing }: OfflineGaps): string {
  return listed(missing.length > 4 ? [...missing.slice(0, 3), `${missing.length - 3} more parts`] : missing);
}

/** Starts caching shortly after the first screen, and retries until it succeeds. */
export function prepareForOffline(): void {
  if (!import.meta.env.PROD || !navigator.serviceWorker) return;
  let timer = setTimeout(attempt, START_AFTER_MS);
  addEventListener('online', attempt);
  function attempt(): void {
    offlineReady().catch((error: unknown) => {
      if (!offlineGaps.get()?.message)
        offlineGaps.set({ missing: ['the app'], share: 0, message: toFailure(error).message });
      clearTimeout(timer);
      timer = setTimeout(attempt, RETRY_DELAYS_MS.tries);
    });
  }
}

export async function switchTo(version: ServiceWorker): Promise<void> {
  version.postMessage('take-over');
  await reaches(version, 'activated');
  location.reload();
}
