/** The protocol between a page and a git relay. */

/** The git URL's scheme, host and path follow this: `git-relay/https/github.com/owner/repo.git/info/refs`. */
export const RELAY_PATH = 'git-relay/';
/** Every reply of the relay has this header. Its value is 'ok', or the reason why the host was unreachable. */
export const RELAY_HEADER = 'x-tidemark-relay';
/** This header has the final URL after redirects. isomorphic-git's CORS proxy uses the same name. */
export const REDIRECT_HEADER = 'x-redirected-url';

export const PUBLIC_GIT_PROXY = 'https://cors.isomorphic-git.org';

/** The relay returns this at `RELAY_PATH` itself. A relay on the user's own machine has no limits. */
export interface RelayLimits {
  /** The git hosts that it passes requests to. */
  origins?: string[];
  /** The size limit of one reply. */
  maxBytes?: number;
}

export interface Relay extends RelayLimits {
  url: string;
}

/** A public relay is run by someone other than the user, and only such a relay restricts its origins. */
export const isPublic = ({ origins }: RelayLimits): boolean => origins !== undefined;

export function relayAllows({ origins }: RelayLimits, url: string | URL): boolean {
  return origins?.includes(new URL(url).origin) ?? true;
}

const NO_CORS = new Set(['github.com', 'gitlab.com', 'bitbucket.org']);

/** Tests for hosts that are known to send no CORS headers. Other hosts may refuse a page's requests too. */
export const isKnownToBlockCors = (url: string | URL): boolean => NO_CORS.has(new URL(url).host);

/** A static host answers with a 404 or with its index page; only a relay sets the header. */
async function findRelay(site: string | URL): Promise<Relay | undefined> {
  const url = new URL(RELAY_PATH, site).href;
  try {
    const response = await fetch(url, { cache: 'no-store', signal: AbortSignal.timeout(5000) });
    return response.headers.has(RELAY_HEADER) ? { ...(await response.json()), url } : undefined;
  } catch {
    return undefined;
  }
}

/** The build sets this to the site that hosts the relay, or to '' for the app's own site. */
declare const __RELAY_SITE__: string;

/** Only success is cached, since a relay that was not found may just have been unreachable. */
export function siteRelay(siteRoot: string | URL): () => Promise<Relay | undefined> {
  let found: Relay | undefined;
  return async () => {
    found ??= await findRelay(__RELAY_SITE__ || siteRoot);
    return found;
  };
}
