/** What a page and a relay agree on. */

/** Followed by the git host's scheme, its name and the path: `git-relay/https/github.com/owner/repo.git/info/refs`. */
export const RELAY_PATH = 'git-relay/';
/** On every reply of the relay: 'ok', or why it could not reach the host. */
export const RELAY_HEADER = 'x-tidemark-relay';
/** Where the relay's redirects ended, by the name that isomorphic-git's CORS proxy has for it. */
export const REDIRECT_HEADER = 'x-redirected-url';

export const PUBLIC_GIT_PROXY = 'https://cors.isomorphic-git.org';

/** The answer at `RELAY_PATH` itself. The relay of the user's own machine has no limits. */
export interface RelayLimits {
  /** The git hosts that it passes requests to. */
  origins?: string[];
  /** Of one reply. */
  maxBytes?: number;
}

export interface Relay extends RelayLimits {
  url: string;
}

/** Someone other than the user runs it. */
export const isPublic = ({ origins }: RelayLimits): boolean => origins !== undefined;

export function passesTo({ origins }: RelayLimits, url: string | URL): boolean {
  return origins?.includes(new URL(url).origin) ?? true;
}

const NO_CORS = new Set(['github.com', 'gitlab.com', 'bitbucket.org']);

/** Any other host may or may not. */
export const refusesPages = (url: string | URL): boolean => NO_CORS.has(new URL(url).host);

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

/** The site that the build was told has the relay; '' for this one. */
declare const __RELAY_SITE__: string;

/** A relay that was found is not looked for again. One that was not may only have been out of reach. */
export function siteRelay(siteRoot: string | URL): () => Promise<Relay | undefined> {
  let found: Relay | undefined;
  return async () => {
    found ??= await findRelay(__RELAY_SITE__ || siteRoot);
    return found;
  };
}
