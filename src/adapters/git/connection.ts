/** Smart HTTP to one repository, over whichever route works, with every failure named. */

import { getRemoteInfo2, type HttpClient, listServerRefs, type ServerRef } from 'isomorphic-git';
import { joinBytes } from '../../core/collections';
import { hasCode, TidemarkError } from '../../core/errors';
import { RELAY_HEADER } from '../../core/source/relay';
import { authorization } from '../../core/source/token';
import { type Download, type DownloadOptions, download } from '../http/download';
import { type Network, type Route, routesTo } from './routes';

const DISCOVERY = '/info/refs?service=git-upload-pack';
const ANSWER_PATIENCE_MS = 8000;
const LISTING_LIMIT = 64 * 2 ** 20;

interface Greeting {
  route: Route;
  advertisement: Uint8Array;
  version: 1 | 2;
  features: Set<string>;
}

/** Protocol 2 greets with its features alone. Remembering them makes a poll one tiny request. */
const greetings = new Map<string, Greeting>();

export class GitConnection {
  readonly host: string;
  readonly #url: string;
  readonly #network: Network;
  readonly #token: string | undefined;
  #greeting: Greeting | undefined;

  constructor(url: string, network: Network, token: string | undefined) {
    this.#token = token;
    this.host = new URL(url).host;
    this.#url = url;
    this.#network = network;
  }

  async greet(signal?: AbortSignal): Promise<Greeting> {
    this.#greeting ??= greetings.get(await this.#greetingKey()) ?? (await this.#discover(signal));
    return this.#greeting;
  }

  async listRefs(prefix: string, signal?: AbortSignal): Promise<ServerRef[]> {
    const { advertisement } = await this.greet(signal);
    const http = replaying(advertisement, (body) =>
      this.post(body, { signal, patienceMs: ANSWER_PATIENCE_MS, maxBytes: LISTING_LIMIT }),
    );
    return listServerRefs({ http, url: this.#url, prefix, symrefs: true, peelTags: true });
  }

  async post(body: BodyInit, options: Omit<DownloadOptions, 'host'>): Promise<Uint8Array<ArrayBuffer>> {
    const { route, version } = await this.greet(options.signal ?? undefined);
    const headers = {
      'content-type': 'application/x-git-upload-pack-request',
      ...(version === 2 && { 'git-protocol': 'version=2' }),
    };
    try {
      return await (
        await this.#request(route, '/git-upload-pack', { ...options, method: 'POST', body, headers })
      ).read();
    } catch (error) {
      greetings.delete(await this.#greetingKey());
      throw error;
    }
  }

  /** A change of proxy must take effect at once. */
  async #greetingKey(): Promise<string> {
    return `${this.#url} ${this.#network === 'direct' || (await this.#network.proxy())} ${Boolean(this.#token)}`;
  }

  async #discover(signal: AbortSignal | undefined): Promise<Greeting> {
    let unreachable: unknown;
    for await (const route of routesTo(this.#url, this.#network, Boolean(this.#token))) {
      try {
        const greeting = await this.#greetOver(route, signal);
        if (greeting.version === 2) greetings.set(await this.#greetingKey(), greeting);
        return greeting;
      } catch (error) {
        if (!hasCode(error, 'unreachable')) throw error;
        if (route.kind !== 'direct' || this.#network === 'direct') unreachable = error;
      }
    }
    throw (
      unreachable ??
      new TidemarkError(
        'proxy-needed',
        `Cannot reach ${this.host} from a web page: it is down or does not allow that (CORS). Set a git proxy in Settings, or run Tidemark yourself with npm start.`,
      )
    );
  }

  async #greetOver(route: Route, signal: AbortSignal | undefined): Promise<Greeting> {
    const headers: HeadersInit = route.asksForV2 ? { 'git-protocol': 'version=2' } : {};
    const { response, read } = await this.#request(route, DISCOVERY, {
      headers,
      signal,
      patienceMs: ANSWER_PATIENCE_MS,
      maxBytes: LISTING_LIMIT,
    });
    const advertisement = await read();
    if (new TextDecoder().decode(advertisement.subarray(0, 2000)).includes('object-format=sha256')) {
      throw new TidemarkError(
        'unsupported-git',
        'This repository uses SHA-256 object ids, which Tidemark cannot fetch. Open a clone of it as a folder.',
      );
    }
    const info = await getRemoteInfo2({ http: replaying(advertisement), url: this.#url }).catch(() => {
      const who = route.kind === 'proxy' ? `The proxy ${new URL(route.base).host}` : this.host;
      throw new TidemarkError(
        'not-git',
        `${who} answered with something other than a git repository, such as a web page. Check the URL${route.kind === 'proxy' ? ' and the proxy in Settings' : ''}.`,
      );
    });
    const features = Object.entries(info.capabilities).flatMap(([name, value]) =>
      name === 'fetch' ? String(value).split(' ') : [name],
    );
    // A browser would follow a redirected POST with a GET, so later requests go straight to where this one ended.
    const moved = route.kind === 'direct' && response.url.endsWith(DISCOVERY);
    const base = moved ? response.url.slice(0, -DISCOVERY.length) : route.base;
    return {
      route: { ...route, base, leftOrigin: new URL(base).origin !== new URL(route.base).origin },
      advertisement,
      version: info.protocolVersion,
      features: new Set(features),
    };
  }

  async #request(route: Route, path: string, options: Omit<DownloadOptions, 'host'>): Promise<Download> {
    const host = route.kind === 'proxy' ? `${this.host} through the proxy ${new URL(route.base).host}` : this.host;
    const headers = new Headers(options.headers);
    if (this.#token && !route.leftOrigin) headers.set('authorization', authorization(this.host, this.#token));
    const reply = await download(route.base + path, {
      ...options,
      headers,
      host,
      credentials: 'omit',
      cache: 'no-store',
    }).catch((error: unknown) => {
      if (globalThis.navigator?.onLine === false && hasCode(error, 'unreachable'))
        throw new TidemarkError('offline', 'You are offline. Try again when you are connected.');
      throw error;
    });
    if (reply.response.status !== 200) throw refusal(reply.response, host, route, this.#url, Boolean(this.#token));
    return reply;
  }
}

function refusal(
  { status, headers }: Response,
  host: string,
  route: Route,
  url: string,
  hasToken: boolean,
): TidemarkError {
  const relayProblem = headers.get(RELAY_HEADER) ?? 'ok';
  if (relayProblem !== 'ok')
    return new TidemarkError(
      'unreachable',
      `Cannot reach ${host} (${relayProblem}). Check the address and the connection.`,
    );
  if (status === 401 || status === 403 || status === 203) {
    return new TidemarkError(
      'auth-required',
      hasToken
        ? `${host} refused the token: it is wrong, has expired, or may not read this repository. Enter a new token.`
        : `${host} asks for a login: the repository is private, or it does not exist. Enter a token, or check the URL.`,
    );
  }
  if (status === 404 || status === 410)
    return new TidemarkError(
      'repo-not-found',
      `Repository not found at ${url}. Check the spelling${hasToken ? ', and that the token may read it' : ''}.`,
    );
  const wayOut = route.kind === 'proxy' ? 'Try again later, or choose another proxy in Settings.' : 'Try again later.';
  return new TidemarkError('host-error', `The request to ${host} failed with HTTP ${status}. ${wayOut}`);
}

/** An HTTP plugin for isomorphic-git that answers its discovery with the one already made. */
function replaying(
  advertisement: Uint8Array,
  post?: (body: Uint8Array<ArrayBuffer>) => Promise<Uint8Array>,
): HttpClient {
  return {
    async request({ url, method, body }) {
      const sent: Uint8Array[] = [];
      for await (const part of body ?? []) sent.push(part);
      const answer = method === 'POST' && post ? await post(joinBytes(sent)) : advertisement;
      const parts = async function* (): AsyncGenerator<Uint8Array> {
        yield answer;
      };
      return { url, statusCode: 200, statusMessage: 'OK', headers: {}, body: parts() };
    },
  };
}
