/** Where the page is shown, and which side holds the index: its own workers, the daemon, or a team's server. */
import { DAEMON_META } from '../core/daemon-page';
import { isOriginShared } from '../core/shared-origin';
import { callsThrough, type Service } from '../service/api';

export const isInEditor: boolean = 'acquireVsCodeApi' in window;
export const isInSidePanel: boolean = location.protocol === 'chrome-extension:';
const servedBy = document.querySelector<HTMLMetaElement>(`meta[name=${DAEMON_META}]`)?.content;
/** The index is in another process. That holds on a team's server too. */
export const isOnDaemon: boolean = isInEditor || servedBy !== undefined;
/** There a page only reads, so it offers nothing that would change a repo. */
export const isOnTeam: boolean = servedBy === 'team';
/** Only an index in the browser needs storage locks and hashing. */
export const isSupported: boolean = window.isSecureContext || isOnTeam;
/** Only there has it an address that others can open, and do git hosts refuse it for CORS. */
export const isOnSite: boolean = !isOnDaemon && !isInSidePanel;
/** Other sites can then read the index, as on a sub-path of GitHub Pages. */
export const isOnSharedOrigin: boolean = isOnSite && isOriginShared(new URL('.', location.href), __ORIGIN_SETTING__);

/** Follows "kept". */
export const WHERE_KEPT: string = isOnTeam
  ? 'on the team’s server'
  : isOnDaemon
    ? 'in the daemon’s cache'
    : 'in this browser';

const TOKEN_KEY = 'tidemark.token.v1';

/** The token comes in the first address, and is taken out of it, so that no link that is copied holds it. */
function takeToken(): string {
  const [, given, view] = /^#token=(\w+)&?(.*)/.exec(location.hash) ?? [];
  if (given) {
    localStorage.setItem(TOKEN_KEY, given);
    history.replaceState(history.state, '', `#${view}`);
  }
  return localStorage.getItem(TOKEN_KEY) ?? '';
}

export function serviceOnDaemon(): Service {
  const token = isOnTeam ? '' : takeToken();
  // The static site never needs this code.
  const loading = import('./daemon').then(({ connectToDaemon }) => connectToDaemon(token));
  return {
    ...callsThrough(async (name, args) => (await loading).call(name, args)),
    listen(listener) {
      const listening = loading.then((connection) => connection.listen(listener));
      return () => void listening.then((stop) => stop());
    },
    close: async () => (await loading).close(),
  };
}

let connected: Service;

export const service = (): Service => connected;

export function setService(given: Service): void {
  connected = given;
}
