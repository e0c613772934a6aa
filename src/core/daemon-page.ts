/** What the daemon or a team's server, and the page that it serves, agree on. */

/** The name of the meta tag that is added to the page. Its content says who serves it. */
export const DAEMON_META = 'tidemark-daemon';
export type PageHost = 'daemon' | 'team';
export const SERVICE_PATH = '/service';
