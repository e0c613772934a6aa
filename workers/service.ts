/** The service worker. It never takes over from an older one unless a page tells it to. */
import { ASSET_CACHE, ASSET_NAMES, assetUrl, loadSiteAsset, SITE_ROOT } from '../src/adapters/assets/site-assets';
import { sleep } from '../src/core/async';
import { toFailure } from '../src/core/errors';

declare const __SHELL__: { version: string; files: string[] };

interface Lasting extends MessageEvent<'cache-all' | 'take-over'> {
  request: Request;
  waitUntil(work: Promise<unknown>): void;
  respondWith(response: Promise<Response>): void;
}

const worker = self as unknown as {
  addEventListener(type: string, listener: (event: Lasting) => void): void;
  skipWaiting(): Promise<void>;
  registration: ServiceWorkerRegistration;
  clients: { claim(): Promise<void>; matchAll(): Promise<unknown[]> };
};

const SHELL_PREFIX = `tidemark-shell ${SITE_ROOT.pathname} `;
const SHELL_CACHE = SHELL_PREFIX + __SHELL__.version;
const PAGE = new URL('index.html', SITE_ROOT).href;

async function cacheShell(): Promise<void> {
  const cache = await caches.open(SHELL_CACHE);
  const store = async (file: string): Promise<void> => {
    const url = new URL(file, SITE_ROOT).href;
    // A name with a hash never changes its content, so any copy that the browser has will do.
    const isFixed = file.startsWith('assets/');
    const response =
      (isFixed && (await caches.match(url))) ||
      (await fetch(url === PAGE ? SITE_ROOT : url, { cache: isFixed ? 'force-cache' : 'no-cache' }));
    const isPageInstead = isFixed && response.headers.get('content-type')?.startsWith('text/html');
    if (!response.ok || isPageInstead) throw new Error(`${file} could not be cached.`);
    await cache.put(url, response);
  };
  await Promise.all(__SHELL__.files.map(store));
}

/** Between files it gives way to builds, which need the same cores and the same line. */
async function cacheAssets(): Promise<void> {
  const isBuilding = async (): Promise<unknown> =>
    (await navigator.locks.query()).held?.some(({ name }) => name?.startsWith('tidemark/build/'));
  for (const name of ASSET_NAMES.filter((name) => !name.startsWith('webgpu/'))) {
    if (await caches.match(assetUrl(name))) continue;
    while (await isBuilding()) await sleep(300);
    await loadSiteAsset(name);
    if (!(await caches.match(assetUrl(name)))) throw new DOMException('', 'QuotaExceededError');
  }
}

/** Tabs of an older version load their parts from its cache, so that is kept for as long as any other tab is open. */
async function dropOldVersions(): Promise<void> {
  const { installing, waiting } = worker.registration;
  if (installing || waiting || (await worker.clients.matchAll()).length > 1) return;
  for (const name of await caches.keys())
    if (name.startsWith(SHELL_PREFIX) && name !== SHELL_CACHE) await caches.delete(name);
  const [cache, current] = [await caches.open(ASSET_CACHE), ASSET_NAMES.map(assetUrl)];
  for (const { url } of await cache.keys())
    if (url.startsWith(`${SITE_ROOT}runtime/`) && !current.includes(url)) await cache.delete(url);
}

// An update brings its assets with it, so that accepting it never costs the ability to work offline.
worker.addEventListener('install', (event) =>
  event.waitUntil(cacheShell().then(() => worker.registration.active && cacheAssets())),
);
worker.addEventListener('activate', (event) => event.waitUntil(worker.clients.claim()));

worker.addEventListener('message', (event) => {
  if (event.data === 'take-over') return event.waitUntil(worker.skipWaiting());
  const caching = caches
    .has(SHELL_CACHE)
    .then((isThere) => (isThere ? undefined : cacheShell()))
    .then(cacheAssets)
    .then(dropOldVersions);
  event.waitUntil(caching.then(() => null, toFailure).then((failure) => event.ports[0].postMessage(failure)));
});

worker.addEventListener('fetch', (event) => {
  const { request } = event;
  const path = request.url.startsWith(SITE_ROOT.href)
    ? request.url.slice(SITE_ROOT.href.length).replace(/[?#].*/, '') || 'index.html'
    : '';
  if (request.method !== 'GET' || !(/^(assets|runtime)\//.test(path) || __SHELL__.files.includes(path))) return;
  const url = new URL(path, SITE_ROOT).href;
  const find = async (): Promise<Response> =>
    (await caches.match(url, { cacheName: SHELL_CACHE, ignoreVary: true })) ??
    (await caches.match(url, { ignoreVary: true })) ??
    fetch(request);
  event.respondWith(find());
});
