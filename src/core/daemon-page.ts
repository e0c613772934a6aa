/** The page shares these constants with the daemon or team server that serves it. */

/** The name of the meta tag that is added to the page. Its content says who serves it. */
export const DAEMON_META = 'tidemark-daemon';
export type PageHost = 'daemon' | 'team';
export const SERVICE_PATH = '/service';
