/** Fills the service worker's caches. They hold all of its state, so the browser may stop the worker at any time. */
import pMap from 'p-map';
import { sum } from '../../core/collections';
import { toFailure } from '../../core/errors';
import type { OfflineGaps } from '../../core/offline';
import { download } from '../http/download';
import { ASSET_CACHE, ASSET_NAMES, assetBytes, assetUrl, loadSiteAsset, SITE_ROOT, yieldToBuilds } from './site-assets';

/** `entry` is the script that this version's page loads. */
declare const __SHELL__: { version: string; entry: string; files: Record<string, number> };

const SHELL_PREFIX = `tidemark-shell ${SITE_ROOT.pathname} `;
export const SHELL_CACHE = SHELL_PREFIX + __SHELL__.version;
export const PAGE = 'index.html';
export const isShellFile = (file: string): boolean => Object.hasOwn(__SHELL__.files, file);

/** A browser opens six HTTP/1.1 connections to a site, and some must stay free for the user's own requests. */
const AT_ONCE = 3;

interface Part {
  /** The name that the user sees. */
  name: string;
  url: string;
  bytes: number;
  cache(): Promise<unknown>;
}

const shellPart = (file: string): Part => ({
  name: 'the app',
  url: new URL(file, SITE_ROOT).href,
  bytes: __SHELL__.files[file],
  cache: () => cacheShellFile(file),
});

function assetPart(asset: string): Part {
  const grammar = /^grammar\/(.+)\.wasm$/.exec(asset)?.[1];
  const other =
    asset === 'sample.bin' ? 'the sample' : asset === 'tree-sitter.wasm' ? 'the parser' : 'search by meaning';
  const cache = async (): Promise<void> => {
    await loadSiteAsset(asset);
    if (!(await caches.match(assetUrl(asset)))) throw new DOMException('', 'QuotaExceededError');
  };
  return { name: grammar ? `the ${grammar} grammar` : other, url: assetUrl(asset), bytes: assetBytes(asset), cache };
}

const SHELL = Object.keys(__SHELL__.files).map(shellPart);
/** The smallest come first: they finish quickly, so a build that starts meanwhile gets the bandwidth sooner. */
const ASSETS = ASSET_NAMES.filter((name) => !name.startsWith('webgpu/'))
  .map(assetPart)
  .sort((a, b) => a.bytes - b.bytes);

async function cacheShellFile(file: string): Promise<void> {
  const url = new URL(file, SITE_ROOT).href;
  // A name with a hash never changes its content, so any copy that the browser has will do.
  const isFixed = file.startsWith('assets/');
  const get = async (cache: RequestCache): Promise<Response> => {
    const { response, read } = await download(file === PAGE ? SITE_ROOT.href : url, {
      host: 'the site',
      idleTimeoutMs: 20_000,
      cache,
    });
    if (!response.ok) throw new Error(`Could not load ${file}. The site answered ${response.status}.`);
    const whole = new Response(await read(), { headers: response.headers });
    const isOther =
      file === PAGE
        ? !(await whole.clone().text()).includes(__SHELL__.entry)
        : isFixed && whole.headers.get('content-type')?.startsWith('text/html');
    if (isOther) throw new Error(`The site sent something else in place of ${file}. Reload the page.`);
    return whole;
  };
  // The HTTP cache can hold an earlier error response, so a failure is retried with `reload`.
  const response = isFixed
    ? ((await caches.match(url)) ?? (await get('force-cache').catch(() => get('reload'))))
    : await get('no-cache');
  await (await caches.open(SHELL_CACHE)).put(url, response);
}

async function lacking(parts: readonly Part[], cacheName: string): Promise<Part[]> {
  const held = new Set((await (await caches.open(cacheName)).keys()).map(({ url }) => url));
  return parts.filter(({ url }) => !held.has(url));
}

/** Tries every part even if some fail, and then rejects with the first failure. */
export async function cacheAll(): Promise<void> {
  const failures: unknown[] = [];
  const cache = async (part: Part): Promise<void> => {
    await yieldToBuilds();
    await part.cache().catch((error: unknown) => failures.push(error));
  };
  const shell = await lacking(SHELL, SHELL_CACHE);
  const page = shell.find(({ url }) => url === shellPart(PAGE).url);
  await pMap(
    shell.filter((part) => part !== page),
    cache,
    { concurrency: AT_ONCE },
  );
  // The page is cached after its scripts, because the site may no longer have them when the cached page is used.
  if (page && failures.length === 0) await cache(page);
  for (const part of await lacking(ASSETS, ASSET_CACHE)) await cache(part);
  if (failures.length > 0) throw failures[0];
}

/** Describes what is not yet cached for offline use, or returns null if everything is. */
export async function gaps(error?: unknown): Promise<OfflineGaps | null> {
  const parts = [...(await lacking(SHELL, SHELL_CACHE)), ...(await lacking(ASSETS, ASSET_CACHE)).reverse()];
  if (parts.length === 0) return null;
  return {
    missing: [...new Set(parts.map(({ name }) => name))],
    share: 1 - sum(parts.map(({ bytes }) => bytes)) / sum([...SHELL, ...ASSETS].map(({ bytes }) => bytes)),
    ...(error !== undefined && { message: toFailure(error).message }),
  };
}

export async function dropOtherVersions(): Promise<void> {
  for (const name of await caches.keys())
    if (name.startsWith(SHELL_PREFIX) && name !== SHELL_CACHE) await caches.delete(name);
  const [cache, current] = [await caches.open(ASSET_CACHE), ASSET_NAMES.map(assetUrl)];
  for (const { url } of await cache.keys())
    if (url.startsWith(`${SITE_ROOT}runtime/`) && !current.includes(url)) await cache.delete(url);
}
