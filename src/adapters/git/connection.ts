/** Speaks git's smart HTTP protocol to one repository, over the first route and login that work. */

import { getRemoteInfo2, listServerRefs, type ServerRef } from 'isomorphic-git';
import { remembered } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import { REDIRECT_HEADER } from '../../core/source/relay';
import { authorizations, type Login, withFirstAccepted } from '../../core/source/token';
import type { Via } from '../../engine/api';
import { type Download, type DownloadOptions, download } from '../http/download';
import { httpPlugin } from './http-plugin';
import { parseReplyEnd } from './pkt-line';
import { gitRefusal, httpRefusal, incompleteReply } from './refusals';
import { type Network, type Route, routesTo } from './routes';

const DISCOVERY = '/info/refs?service=git-upload-pack';
const LISTING = { idleTimeoutMs: 8000, maxBytes: 64 * 2 ** 20 };

/** How requests reach the repository. */
interface Channel {
  route: Route;
  /** The URL that requests use in place of the repository's, after any proxy, relay or redirect. */
  base: string;
  authorization: string | undefined;
}

interface Handshake extends Channel {
  advertisement: Uint8Array;
  version: 1 | 2;
  features: Set<string>;
}

type RequestOptions = Omit<DownloadOptions, 'host'>;

/** A protocol 2 handshake lists no refs, so it can be cached. A poll then takes one small request. */
const handshakesByNetwork = new WeakMap<Network, Map<string, Handshake>>();

export class GitConnection {
  readonly url: string;
  readonly host: string;
  readonly #network: Network;
  readonly #authorizations: string[];
  readonly #handshakes: Map<string, Handshake>;
  #handshake: Handshake | undefined;

  constructor(url: string, network: Network, login: Login) {
    this.url = url;
    this.host = new URL(url).host;
    this.#network = network;
    this.#handshakes = remembered(handshakesByNetwork, network, () => new Map());
    this.#authorizations = authorizations(url, login);
  }

  async handshake(signal?: AbortSignal): Promise<Handshake> {
    this.#handshake ??= this.#handshakes.get(await this.#handshakeKey()) ?? (await this.#discover(signal));
    return this.#handshake;
  }

  async listRefs(prefix: string, signal?: AbortSignal): Promise<ServerRef[]> {
    const { advertisement, features } = await this.handshake(signal);
    // In protocol 0, features come with the first ref, so an empty repository has none.
    if (features.size === 0) return [];
    const http = httpPlugin(advertisement, async (request) => [
      this.#checkedListing(await (await this.post(request, 2, { signal, ...LISTING })).read()),
    ]);
    return listServerRefs({ http, url: this.url, prefix, symrefs: true, peelTags: true });
  }

  async post(body: string, version: 1 | 2, options: RequestOptions): Promise<Download> {
    const channel = await this.handshake(options.signal ?? undefined);
    const headers = {
      'content-type': 'application/x-git-upload-pack-request',
      accept: 'application/x-git-upload-pack-result',
      ...(version === 2 && { 'git-protocol': 'version=2' }),
    };
    try {
      return await this.#request(channel, '/git-upload-pack', { ...options, method: 'POST', body, headers });
    } catch (error) {
      await this.forgetHandshake();
      throw error;
    }
  }

  /** Call this after a failure, which may mean that the host's settings have changed. */
  async forgetHandshake(): Promise<void> {
    this.#handshakes.delete(await this.#handshakeKey());
  }

  /** Returns the third party that can read the traffic. It is known only after the handshake. */
  async via(): Promise<Via | undefined> {
    return (this.#handshake ?? this.#handshakes.get(await this.#handshakeKey()))?.route.via;
  }

  /** The key includes the proxy, the trusted relay and the token, so that a change to any takes effect at once. */
  async #handshakeKey(): Promise<string> {
    const settings = 'send' in this.#network ? undefined : await this.#network.settings();
    return `${this.url} ${settings?.gitProxy} ${settings?.trustedRelay} ${this.#authorizations}`;
  }

  async #discover(signal: AbortSignal | undefined): Promise<Handshake> {
    let unreachable: unknown;
    for await (const route of routesTo(this.url, this.#network, this.#authorizations.length > 0)) {
      try {
        const handshake = await withFirstAccepted(this.#authorizations, (authorization: string | undefined) =>
          this.#handshakeOver({ route, base: route.to(this.url), authorization }, signal),
        );
        if (handshake.version === 2) this.#handshakes.set(await this.#handshakeKey(), handshake);
        return handshake;
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error;
        if (route.kind !== 'direct' || route.send) unreachable = error;
      }
    }
    throw (
      unreachable ??
      ifOffline() ??
      new TidemarkError(
        'proxy-needed',
        `Cannot reach ${this.host} from a web page: it is down or does not allow that (CORS), and no relay answers on this site. Set a git proxy, or run Tidemark yourself with npm start.`,
      )
    );
  }

  async #handshakeOver(channel: Channel, signal: AbortSignal | undefined): Promise<Handshake> {
    const { route } = channel;
    const headers: HeadersInit = route.asksForV2 ? { 'git-protocol': 'version=2' } : {};
    const { response, read } = await this.#request(channel, DISCOVERY, { headers, signal, ...LISTING });
    const advertisement = await read();
    const start = new TextDecoder().decode(advertisement.subarray(0, 2000));
    if (start.includes('object-format=sha256')) {
      throw new TidemarkError(
        'unsupported-git',
        'This repository uses SHA-256 object ids, which Tidemark cannot fetch. Open a clone of it as a folder.',
      );
    }
    if (/^[0-9a-f]{4}(# service|version|ERR)/.test(start)) this.#checkedListing(advertisement);
    const info = await getRemoteInfo2({ http: httpPlugin(advertisement), url: this.url }).catch(() => {
      const who = route.kind === 'proxy' ? `The proxy ${new URL(channel.base).host}` : this.host;
      throw new TidemarkError(
        'not-git',
        `${who} answered with something other than a git repository, such as a web page. Check the URL${route.kind === 'proxy' ? ' and the proxy in Settings' : ''}.`,
      );
    });
    const features = Object.entries(info.capabilities).flatMap(([name, value]) =>
      name === 'fetch' ? String(value).split(' ') : [name],
    );
    // A host may redirect only this request, and a browser follows a redirected POST with a GET.
    const base = redirectedBase(route, response) ?? channel.base;
    return {
      route,
      base,
      authorization: this.#isSameOrigin(route, base) ? channel.authorization : undefined,
      advertisement,
      version: info.protocolVersion,
      features: new Set(features),
    };
  }

  #isSameOrigin(route: Route, base: string): boolean {
    return base.startsWith(route.to(`${new URL(this.url).origin}/`));
  }

  /** isomorphic-git would parse an `ERR` line as a ref, and accept a truncated reply as a short list. */
  #checkedListing(listing: Uint8Array): Uint8Array {
    const { isWhole, refusal } = parseReplyEnd(listing);
    if (refusal !== undefined) throw gitRefusal(this.host, refusal);
    if (!isWhole) throw incompleteReply(this.host);
    return listing;
  }

  async #request({ route, base, authorization }: Channel, path: string, options: RequestOptions): Promise<Download> {
    const isProxied = route.kind === 'proxy';
    const host = route.via ? `${this.host} through the ${route.via.kind} ${route.via.host}` : this.host;
    const headers = new Headers(options.headers);
    if (authorization) headers.set('authorization', authorization);
    const reply = await download(base + path, {
      ...options,
      headers,
      host,
      send: route.send,
      maxBytes: Math.min(options.maxBytes ?? Number.POSITIVE_INFINITY, route.maxBytes ?? Number.POSITIVE_INFINITY),
      credentials: 'omit',
      cache: 'no-store',
    }).catch((error: unknown) => {
      throw (hasCode(error, 'unreachable') && ifOffline(error)) || error;
    });
    if (reply.response.status === 200) return reply;
    const moved = redirectedBase(route, reply.response);
    throw await httpRefusal(reply, {
      host,
      url: this.url,
      hasToken: this.#authorizations.length > 0,
      isProxied,
      movedTo: moved && !this.#isSameOrigin(route, moved) ? endOfRedirects(reply.response) : undefined,
    });
  }
}

function ifOffline(cause?: unknown): TidemarkError | undefined {
  if (globalThis.navigator?.onLine !== false) return undefined;
  return new TidemarkError('offline', 'You are offline. Try again when you are connected.', { cause });
}

function endOfRedirects({ headers, url }: Response): string {
  return (headers.get(REDIRECT_HEADER) ?? url).replace(DISCOVERY, '');
}

/** The relay and some proxies follow redirects themselves, and report the final URL in a header. */
function redirectedBase(route: Route, { headers, url }: Response): string | undefined {
  const followed = route.kind === 'direct' ? null : headers.get(REDIRECT_HEADER);
  const ended = followed ? route.to(followed) : url;
  return ended.endsWith(DISCOVERY) ? ended.slice(0, -DISCOVERY.length) : undefined;
}
