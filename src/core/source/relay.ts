/** What the page and the server behind `npm start` agree on. */

/** Followed by the git host's scheme, its name and the path: `git-relay/https/github.com/owner/repo.git/info/refs`. */
export const RELAY_PATH = 'git-relay/';
/** On every reply of the relay: 'ok', or why it could not reach the host. */
export const RELAY_HEADER = 'x-tidemark-relay';
/** Where the relay's redirects ended, by the name that isomorphic-git's CORS proxy has for it. */
export const REDIRECT_HEADER = 'x-redirected-url';

export const PUBLIC_GIT_PROXY = 'https://cors.isomorphic-git.org';
