/** Describes to the user the relay or proxy between the page and a git host. */
import { isOnSite } from '../../client/host';
import * as state from '../../client/state';
import {
  isKnownToBlockCors,
  isPublic,
  PUBLIC_GIT_PROXY,
  type Relay,
  relayAllows,
  siteRelay,
} from '../../core/source/relay';
import { useLoaded, useObserved } from '../controls/hooks';

export const PUBLIC_PROXY_SEES =
  'isomorphic-git runs it, for light use. Whoever runs it can see your IP address, which repos you fetch, and all their code. It never gets a token.';

const findRelay = siteRelay(location.href);

export function useRelay(): Relay | undefined {
  return useLoaded(async () => (isOnSite ? findRelay() : undefined), []).value;
}

/** Names any third party that a download from `url`, or from any host, would pass, to complete "through …". */
export function useThirdParty(url?: string): string | undefined {
  const [relay, proxy] = [useRelay(), useObserved(state.preferences)?.gitProxy];
  const isRelayed = relay && isPublic(relay) && (!url || relayAllows(relay, url));
  const who =
    isRelayed && (!proxy || proxy === PUBLIC_GIT_PROXY)
      ? `the relay at ${new URL(relay.url).host}`
      : proxy && `the proxy at ${new URL(proxy).host}`;
  return who ? `${who}${url && isKnownToBlockCors(url) ? '' : ' if need be'}` : undefined;
}
