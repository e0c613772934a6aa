/** Where the page is shown, and which side holds the index: its own workers, or the daemon. */
import { DAEMON_META } from '../core/daemon-page';
import { callsThrough, type Service } from '../service/api';

export const isInEditor: boolean = 'acquireVsCodeApi' in window;
export const isInSidePanel: boolean = location.protocol === 'chrome-extension:';
export const isOnDaemon: boolean = isInEditor || document.querySelector(`meta[name=${DAEMON_META}]`) !== null;
/** Only there has it an address that others can open, and do git hosts refuse it for CORS. */
export const isOnSite: boolean = !isOnDaemon && !isInSidePanel;

/** Follows "kept". */
export const WHERE_KEPT: string = isOnDaemon ? 'in the daemon’s cache' : 'in this browser';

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
  const token = takeToken();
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
