/** Which side holds the index: this tab's workers, or the daemon that served the page. */
import { DAEMON_META } from '../core/daemon-page';
import { callsThrough, type Service } from '../service/api';
import { serviceInWorkers } from './workers';

export const isOnDaemon: boolean = document.querySelector(`meta[name=${DAEMON_META}]`) !== null;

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

function serviceOnDaemon(): Service {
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

let connected: Service | undefined;

/** It starts at the first use, since a page in an insecure context cannot run workers. */
export function service(): Service {
  connected ??= isOnDaemon ? serviceOnDaemon() : serviceInWorkers();
  return connected;
}
