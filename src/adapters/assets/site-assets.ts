/** Loads the site's assets in a worker: downloaded once for all threads, checked against their hash, then cached. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { sleep } from '../../core/async';
import { TidemarkError, toFailure } from '../../core/errors';
import { download } from '../http/download';
import { type AssetEntry, type AssetManifest, findAsset, type LoadAsset } from './manifest';

declare const __ASSETS__: AssetManifest;

/** Workers are served from one folder below the site's root, also in development. The service worker is at the root. */
export const SITE_ROOT: URL = new URL('registration' in self ? '.' : '..', self.location.href);
/** The Chrome extension packages its assets. Chrome verifies them, and the Cache API rejects their URLs. */
export const IS_PACKAGED: boolean = SITE_ROOT.protocol === 'chrome-extension:';
export const ASSET_CACHE = 'tidemark-assets';
export const ASSET_NAMES: string[] = Object.keys(__ASSETS__);

export function assetUrl(name: string): string {
  return new URL(findAsset(__ASSETS__, name).file, SITE_ROOT).href;
}

export const assetBytes = (name: string): number => findAsset(__ASSETS__, name).bytes;

/** This is also true for an asset that the build lacks, since loading that fails at once. */
export async function needsNoDownload(name: string): Promise<boolean> {
  return IS_PACKAGED || !ASSET_NAMES.includes(name) || (await caches.match(assetUrl(name))) !== undefined;
}

/** Waits until no tab is building an index, which needs the network and CPU, or until `canStopWaiting` is true. */
export async function yieldToBuilds(canStopWaiting = async (): Promise<boolean> => false): Promise<void> {
  const isBuilding = async (): Promise<unknown> =>
    (await navigator.locks.query()).held?.some(({ name }) => name?.startsWith('tidemark/build/'));
  while (!(await canStopWaiting()) && (await isBuilding())) await sleep(300);
}

/** Loads an asset that can wait. A build downloads what it needs itself, once its first hits are available. */
export const loadAfterBuilds: LoadAsset = (name) =>
  yieldToBuilds(() => needsNoDownload(name)).then(() => loadSiteAsset(name));

export const loadSiteAsset: LoadAsset = async (name) => {
  const url = assetUrl(name);
  if (IS_PACKAGED) return (await fetch(url)).blob();
  const cache = await caches.open(ASSET_CACHE);
  const cached = async (): Promise<Blob | undefined> => (await cache.match(url))?.blob();
  const fetchOnce = async (): Promise<Blob> => {
    const get = (mode: RequestCache) => verifiedDownload(url, findAsset(__ASSETS__, name), mode);
    // A script is later imported by URL, so it must be in the HTTP cache. A bad copy there is retried with `reload`.
    const { blob, headers } = await (name.endsWith('.js')
      ? get('force-cache').catch(() => get('reload'))
      : get('no-store'));
    // A full disk only means downloading it again next time.
    await cache.put(url, new Response(blob, { headers })).catch(() => {});
    return blob;
  };
  return (
    (await cached()) ?? navigator.locks.request(`tidemark/asset/${name}`, async () => (await cached()) ?? fetchOnce())
  );
};

async function verifiedDownload(
  url: string,
  { file, sha256 }: AssetEntry,
  cache: RequestCache,
): Promise<{ blob: Blob; headers: Headers }> {
  try {
    const { response, read } = await download(url, { host: 'the site', idleTimeoutMs: 20_000, cache });
    if (!response.ok) throw new Error(`The site answered ${response.status}.`);
    const bytes = await read();
    if (bytesToHex(new Uint8Array(await crypto.subtle.digest('SHA-256', bytes))) !== sha256) {
      throw new Error(
        'The site sent something else in its place. Reload, or ask whoever hosts it to upload the whole build.',
      );
    }
    return { blob: new Blob([bytes]), headers: response.headers };
  } catch (error) {
    throw new TidemarkError('asset-unavailable', `Could not load ${file}. ${toFailure(error).message}`, {
      cause: error,
    });
  }
}
