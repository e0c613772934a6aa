/** The calls that a client on the socket has beside the service's. `hello` and `stop` are how any version ends another. */
import { homedir } from 'node:os';
import type { Proxies } from '../adapters/node/git-network';
import type { Environment } from '../engine/ports';
import { CALLS } from '../service/calls';

export const CALL_NAMES: string = Object.keys(CALLS).join();

export interface Hello {
  release: number[];
  /** The names of the calls that it knows. A daemon serves no older client that has others. */
  calls: string;
  /** The variables that decide which files are left out of its answers. */
  environment: Environment;
  /** Given by a client that asks about a URL. It gets an engine of its own, for its token and these proxies. */
  guest?: Proxies;
  /** Node reads these only when it starts, so a daemon with others makes way. Empty for Node's defaults. */
  certificates?: string;
}

export interface PageAddress {
  origin: string;
  token: string;
  /** A path that leads to the page once. Unlike the token, it may show in the list of processes. */
  ticket: string;
}

export interface OwnerCalls {
  hello(hello: Hello): Promise<void>;
  stop(): Promise<void>;
  /** `view` is the fragment that the ticket leads to. The page leaves out the files that this client does. */
  servePage(proxies: Proxies, view: string): Promise<PageAddress>;
}

export function certificateSettings({ env } = process): string {
  return [env.NODE_EXTRA_CA_CERTS, env.NODE_TLS_REJECT_UNAUTHORIZED].filter(Boolean).join(' ');
}

const PATTERN_VARIABLES = /^(CUSTOM_IGNORE_PATTERNS|PATH|XDG_CONFIG_HOME|GIT_CONFIG_\w+|HOME\w*|USERPROFILE)$/i;

/** What the daemon's `patternsIn` needs to know of this process. */
export function patternEnvironment({ env } = process): Environment {
  const needed = Object.entries(env).filter(([name]) => PATTERN_VARIABLES.test(name));
  return { ...Object.fromEntries(needed), homedir: homedir() };
}
