/** Where the page is shown, and which side holds the index: its own workers, the daemon, or a team's server. */
import { DAEMON_META } from '../core/daemon-page';
import { isOriginShared } from '../core/shared-origin';
import { type Call, callsThrough, type Service } from '../service/api';

export const isInEditor: boolean = 'acquireVsCodeApi' in window;
export const isInSidePanel: boolean = location.protocol === 'chrome-extension:';
const servedBy = document.querySelector<HTMLMetaElement>(`meta[name=${DAEMON_META}]`)?.content;
/** Whether the index is in another process: the daemon, or a team's server. */
export const isOnDaemon: boolean = isInEditor || servedBy !== undefined;
/** A page on a team's server is read-only, so it offers nothing that would change a repo. */
export const isOnTeam: boolean = servedBy === 'team';
/** Web Locks and hashing need a secure context. A page on a team's server uses neither. */
export const isSupported: boolean = window.isSecureContext || isOnTeam;
/** Whether this is the static site, where others can open the page's URL and CORS restricts requests to git hosts. */
export const isOnSite: boolean = !isOnDaemon && !isInSidePanel;
/** Whether other sites share this origin and so can read the index, as on a sub-path of GitHub Pages. */
export const isOnSharedOrigin: boolean = isOnSite && isOriginShared(new URL('.', location.href), __ORIGIN_SETTING__);

/** Where the index is stored, worded to complete a sentence such as "It is kept …". */
export const WHERE_KEPT: string = isOnTeam
  ? 'on the team’s server'
  : isOnDaemon
    ? 'in the daemon’s cache'
    : 'in this browser';

const TOKEN_KEY = 'tidemark.token.v1';

/** Moves the token from the URL to local storage, so that no copied link contains it. */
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
  const loading = import('./daemon').then(({ connectToDaemon }) => connectToDaemon(token, isOnTeam));
  const call: Call = async (name, args) => (await loading).call(name, args);
  return {
    ...callsThrough(call),
    call,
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
