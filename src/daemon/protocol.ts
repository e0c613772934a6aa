/** The calls that the socket adds to the service's. Keep `hello` and `stop` stable: they end older daemons. */
import type { Proxies } from '../adapters/node/git-network';
import type { Environment } from '../engine/ports';
import { CALLS } from '../service/calls';

export const CALL_NAMES: string = Object.keys(CALLS).join();

export interface Hello {
  release: number[];
  /** The names of the client's calls. A daemon refuses an older client whose list differs from its own. */
  calls: string;
  /** The variables that decide which files are left out of this client's answers. */
  environment: Environment;
  /** A client that asks about a URL sends its proxies. It gets its own engine, which uses them and its token. */
  guest?: Proxies;
  /** The client's TLS settings, empty by default. Node reads them at start-up, so a daemon with others exits. */
  certificates?: string;
}

export interface PageAddress {
  origin: string;
  token: string;
  /** A single-use path that redirects to the page. Unlike the token, it is safe to show in the process list. */
  ticket: string;
}

export interface OwnerCalls {
  hello(hello: Hello): Promise<void>;
  stop(): Promise<void>;
  /** `view` is the URL fragment that the ticket redirects to. The page excludes the same files as this client. */
  servePage(proxies: Proxies, view: string): Promise<PageAddress>;
}

export function certificateSettings({ env } = process): string {
  return [env.NODE_EXTRA_CA_CERTS, env.NODE_TLS_REJECT_UNAUTHORIZED].filter(Boolean).join(' ');
}
