/** The ways by which a git host can be reached, in the order to try them. */
import { TidemarkError } from '../../core/errors';
import { PUBLIC_GIT_PROXY, RELAY_HEADER, RELAY_PATH } from '../../core/source/relay';

export type Network = ProgramNetwork | PageNetwork;

/** Outside a browser, where no host can refuse for CORS. */
interface ProgramNetwork {
  send: typeof fetch;
}

interface PageNetwork {
  /** The proxy in Settings; '' for none. */
  proxy(): Promise<string>;
  /** The relay's URL, where the site has one. */
  relay(): Promise<string | undefined>;
}

export interface Route {
  kind: 'direct' | 'relay' | 'proxy';
  /** Where to ask for a URL of the host. */
  to(url: string): string;
  /** Gitea allows pages, but not the header that asks for protocol 2. */
  asksForV2: boolean;
  send?: typeof fetch;
}

/** Trying them first would only cost time. */
const HOSTS_WITHOUT_CORS = new Set(['github.com', 'gitlab.com', 'bitbucket.org']);
const DIRECT: Route = { kind: 'direct', to: (url) => url, asksForV2: true };

export async function* routesTo(url: string, network: Network, hasToken: boolean): AsyncGenerator<Route> {
  if ('send' in network) return yield { ...DIRECT, send: network.send };
  if (!HOSTS_WITHOUT_CORS.has(new URL(url).host)) {
    yield DIRECT;
    yield { ...DIRECT, asksForV2: false };
  }
  const proxy = await network.proxy();
  const isPublic = proxy !== '' && new URL(proxy).hostname === new URL(PUBLIC_GIT_PROXY).hostname;
  if (proxy && !(hasToken && isPublic)) {
    const to = (url: string): string =>
      proxy.endsWith('?') ? proxy + url : `${proxy.replace(/\/+$/, '')}/${url.replace(/^https?:\/\//, '')}`;
    yield { kind: 'proxy', to, asksForV2: true };
    return;
  }
  const relay = await network.relay();
  if (relay) yield { kind: 'relay', to: (url) => relay + url.replace('://', '/'), asksForV2: true };
  else if (isPublic) {
    throw new TidemarkError(
      'proxy-needed',
      'A token is never sent through the public proxy. Set a proxy of your own in Settings, or run Tidemark yourself with npm start.',
    );
  }
}

/** A static host answers the probe with a 404 or with its index page; only the relay sets the header. */
export async function findRelay(siteRoot: URL): Promise<string | undefined> {
  const url = new URL(RELAY_PATH, siteRoot).href;
  const response = await fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(5000) }).catch(() => undefined);
  return response?.headers.has(RELAY_HEADER) ? url : undefined;
}
