/** The page's side of the service worker: caching for offline use, and new versions. */
import { untilItWorks } from '../core/async';
import { type Failure, TidemarkError } from '../core/errors';
import { isOnDaemon } from './host';
import { Observable } from './observable';

const START_AFTER_MS = 2000;

export const isReadyOffline = new Observable(false);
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

async function activeWorker(): Promise<ServiceWorker> {
  if (isOnDaemon) throw unavailable('this page belongs to the daemon.');
  const registering = import.meta.env.PROD ? navigator.serviceWorker?.register('sw.js') : undefined;
  const registration = await registering?.catch(() =>
    Promise.reject(unavailable('its service worker could not be loaded.')),
  );
  if (!registration) throw unavailable('there is no service worker here.');
  const offer = async (): Promise<void> => {
    const next = registration.active && (registration.installing ?? registration.waiting);
    if (next && (await reaches(next, 'installed'))) newVersion.set(next);
  };
  registration.addEventListener('updatefound', offer);
  void offer();
  // A tab can stay open for weeks. Offline, the next look will do.
  addEventListener('focus', () => void registration.update().catch(() => {}));
  const worker = registration.active ?? registration.installing ?? registration.waiting;
  if (worker && (await reaches(worker, 'activated'))) return worker;
  throw unavailable('a part of it could not be downloaded. Reload to try again.');
}

export const offlineReady: () => Promise<void> = untilItWorks(async () => {
  const worker = await activeWorker();
  const { port1, port2 } = new MessageChannel();
  const failure = await new Promise<Failure | null>((resolve) => {
    port1.onmessage = ({ data }) => resolve(data);
    worker.postMessage('cache-all', [port2]);
  });
  if (failure) throw unavailable(failure.message);
  isReadyOffline.set(true);
});

/** After the first screen. A failure only means that the mark does not appear; `offlineReady` gives its cause. */
export function prepareForOffline(): void {
  setTimeout(() => void offlineReady().catch(() => {}), START_AFTER_MS);
}

export async function switchTo(version: ServiceWorker): Promise<void> {
  version.postMessage('take-over');
  await reaches(version, 'activated');
  location.reload();
}
