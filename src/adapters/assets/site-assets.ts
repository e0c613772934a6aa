/** Loads the site's assets in a worker: downloaded once for all threads, checked against their hash, then cached. */
import { bytesToHex } from '@noble/hashes/utils.js';
import { TidemarkError, toFailure } from '../../core/errors';
import { download } from '../http/download';
import { type AssetEntry, type AssetManifest, findAsset, type LoadAsset } from './manifest';

declare const __ASSETS__: AssetManifest;

/** Workers are served one folder below the site's root, in a build and in development alike; the service worker at it. */
export const SITE_ROOT: URL = new URL('registration' in self ? '.' : '..', self.location.href);
export const ASSET_CACHE = 'tidemark-assets';
export const ASSET_NAMES: string[] = Object.keys(__ASSETS__);

export function assetUrl(name: string): string {
  return new URL(findAsset(__ASSETS__, name).file, SITE_ROOT).href;
}

export const loadSiteAsset: LoadAsset = async (name) => {
  const url = assetUrl(name);
  const cache = await caches.open(ASSET_CACHE);
  const cached = async (): Promise<Blob | undefined> => (await cache.match(url))?.blob();
  const fetchOnce = async (): Promise<Blob> => {
    const { blob, headers } = await verifiedDownload(url, findAsset(__ASSETS__, name));
    // A full disk only means downloading it again next time.
    await cache.put(url, new Response(blob, { headers })).catch(() => {});
    return blob;
  };
  return (
    (await cached()) ?? navigator.locks.request(`tidemark/asset/${name}`, async () => (await cached()) ?? fetchOnce())
  );
};

async function verifiedDownload(url: string, { file, sha256 }: AssetEntry): Promise<{ blob: Blob; headers: Headers }> {
  try {
    const { response, read } = await download(url, { host: 'the site', patienceMs: 20_000, cache: 'no-store' });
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
