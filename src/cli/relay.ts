/** The relay in a Node server. */
import { createRequestListener } from '@remix-run/node-fetch-server';
import { gitFetch } from '../adapters/node/git-network';
import { type Handler, isLoopbackHost } from '../adapters/node/site';
import type { Policy } from '../relay/policy';
import { isRelayPath, relay } from '../relay/relay';

/** The user's own page may reach any host. The Host check stops DNS rebinding; the others stop other sites and other ports. */
const OWN_MACHINE: Policy = {
  admits({ url, headers }) {
    const { host, origin } = new URL(url);
    return (
      isLoopbackHost(host) &&
      (headers.get('origin') ?? origin) === origin &&
      (headers.get('sec-fetch-site') ?? 'same-origin') === 'same-origin'
    );
  },
};

/** Connect-style middleware. */
export function gitRelay(policy: Policy = OWN_MACHINE): Handler {
  // Errors are not logged, since they can quote a request.
  const listener = createRequestListener((request) => relay(request, policy, gitFetch()), { onError: () => {} });
  return (request, response, next) => (isRelayPath(request.url ?? '') ? void listener(request, response) : next());
}
