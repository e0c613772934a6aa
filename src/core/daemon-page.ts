/** What the daemon and the page that it serves agree on. */

/** The name of the meta tag that the daemon adds to the page. */
export const DAEMON_META = 'tidemark-daemon';
export const SERVICE_PATH = '/service';
