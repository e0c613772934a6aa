/** The service worker. It never takes over from an older one unless a page tells it to. */
import {
  cacheAll,
  dropOtherVersions,
  gaps,
  isShellFile,
  PAGE,
  SHELL_CACHE,
} from '../src/adapters/assets/offline-cache';
import { SITE_ROOT } from '../src/adapters/assets/site-assets';
import { sleep } from '../src/core/async';

interface WorkerEvent extends MessageEvent<'cache-all' | 'take-over' | 'stay'> {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as {
  addEventListener(type: string, listener: (event: WorkerEvent) => void): void;
  skipWaiting(): Promise<void>;
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void>; matchAll(): Promise<unknown[]> };
};

const REPORT_AFTER_MS = 1000;

let round: Promise<void> | undefined;

async function cacheAndTidy(): Promise<void> {
  await cacheAll();
  // Tabs of an older version load their parts from its cache, so that is kept for as long as any other tab is open.
  const { installing, waiting } = worker.registration;
  if (!installing && !waiting && (await worker.clients.matchAll()).length <= 1) await dropOtherVersions();
}

/**
 * Browsers stop a service worker some time after its last event (Firefox after a minute). So this replies quickly, and
 * the page sends another message, which keeps this worker alive or starts a new one that resumes the caching.
 */
async function report(port: MessagePort): Promise<void> {
  round ??= cacheAndTidy().finally(() => {
    round = undefined;
  });
  const error = await Promise.race([round, sleep(REPORT_AFTER_MS)]).catch((error: unknown) => error);
  port.postMessage(await gaps(error));
}

// An update caches all its files while it installs, so that the app still works offline once it is accepted.
worker.addEventListener('install', (event) => worker.registration.active && event.waitUntil(cacheAll()));
worker.addEventListener('activate', (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener('message', (event) => {
  if (event.data === 'take-over') event.waitUntil(worker.skipWaiting());
  else if (event.data === 'cache-all') event.waitUntil(report(event.ports[0]));
});

worker.addEventListener('fetch', (event) => {
  const { request } = event;
  const path = request.url.startsWith(SITE_ROOT.href)
    ? request.url.slice(SITE_ROOT.href.length).replace(/[?#].*/, '') || PAGE
    : '';
  const isImmutable = /^(assets|runtime)\//.test(path);
  if (request.method !== 'GET' || !(isImmutable || isShellFile(path))) return;
  const url = new URL(path, SITE_ROOT).href;
  const find = async (): Promise<Response> =>
    (await caches.match(url, { cacheName: SHELL_CACHE, ignoreVary: true })) ??
    (await caches.match(url, { ignoreVary: true })) ??
    fetch(request);
  event.respondWith(find());
});
