/** The ways by which a git host can be reached, in the order to try them. */
import { TidemarkError } from '../../core/errors';
import { isKnownToBlockCors, isPublic, PUBLIC_GIT_PROXY, type Relay, relayAllows } from '../../core/source/relay';
import type { Preferences, Via } from '../../engine/api';

export type Network = ProgramNetwork | PageNetwork;

/** The network of a Node process, where CORS does not apply. */
interface ProgramNetwork {
  send: typeof fetch;
}

interface PageNetwork {
  settings(): Promise<Pick<Preferences, 'gitProxy' | 'trustedRelay'>>;
  /** Resolves to undefined if the site has no relay. */
  relay(): Promise<Relay | undefined>;
}

export interface Route {
  kind: 'direct' | 'relay' | 'proxy';
  /** Maps a URL on the git host to the URL to request on this route. */
  to(url: string): string;
  /** Gitea's CORS policy allows web pages, but not the `git-protocol` header that asks for protocol 2. */
  asksForV2: boolean;
  /** The third party that can read the traffic, if there is one. */
  via?: Via;
  maxBytes?: number;
  send?: typeof fetch;
}

const DIRECT: Route = { kind: 'direct', to: (url) => url, asksForV2: true };

/** After the last route, this throws if it can explain why no further route is available. */
export async function* routesTo(url: string, network: Network, hasToken: boolean): AsyncGenerator<Route> {
  if ('send' in network) return yield { ...DIRECT, send: network.send };
  if (!isKnownToBlockCors(url)) {
    yield DIRECT;
    yield { ...DIRECT, asksForV2: false };
  }
  const { gitProxy: proxy, trustedRelay } = await network.settings();
  const isPublicProxy = proxy !== '' && new URL(proxy).hostname === new URL(PUBLIC_GIT_PROXY).hostname;
  const relay = proxy && !isPublicProxy ? undefined : await network.relay();
  const isRelayed = relay !== undefined && relayAllows(relay, url);
  // The public proxy is skipped for a request with a token, and for a host that the site's public relay serves.
  if (proxy && !(isPublicProxy && (hasToken || (isRelayed && isPublic(relay))))) return yield throughProxy(proxy);
  if (isRelayed) {
    const route = throughRelay(relay);
    if (!hasToken || !route.via || trustedRelay === relay.url) return yield route;
    throw new TidemarkError(
      'relay-not-trusted',
      `The token would have to pass through the relay at ${route.via.host}, whose owner could read it. It has not been sent there.`,
    );
  }
  if (isPublicProxy)
    throw new TidemarkError(
      'proxy-needed',
      'A token is never sent through the public proxy. Set a proxy of your own in Settings, or run Tidemark yourself with npm start.',
    );
  if (relay)
    throw new TidemarkError(
      'proxy-needed',
      `Cannot reach ${new URL(url).host} from a web page: it is down or does not allow that (CORS), and it is not on the list of this site’s relay.`,
    );
}

function throughProxy(proxy: string): Route {
  const to = (url: string): string =>
    proxy.endsWith('?') ? proxy + url : `${proxy.replace(/\/+$/, '')}/${url.replace(/^https?:\/\//, '')}`;
  return { kind: 'proxy', to, asksForV2: true, via: { kind: 'proxy', host: new URL(proxy).host } };
}

function throughRelay(relay: Relay): Route {
  return {
    kind: 'relay',
    to: (url) => relay.url + url.replace('://', '/'),
    asksForV2: true,
    maxBytes: relay.maxBytes,
    via: isPublic(relay) ? { kind: 'relay', host: new URL(relay.url).host } : undefined,
  };
}
