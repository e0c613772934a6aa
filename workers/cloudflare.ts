/** The relay on Cloudflare, as a Worker with static assets or as a Pages Function. */
import { publicPolicy, type Variables } from '../src/relay/policy';
import { isRelayPath, relay } from '../src/relay/relay';

type Environment = Variables & { ASSETS: { fetch(request: Request): Promise<Response> } };

export default {
  fetch(request: Request, environment: Environment): Promise<Response> {
    return isRelayPath(new URL(request.url).pathname)
      ? relay(request, publicPolicy(environment), (url, init) => fetch(url, init))
      : environment.ASSETS.fetch(request);
  },
};
