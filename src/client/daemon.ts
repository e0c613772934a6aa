/** The page's connection to the daemon or the team's server that served it. */
import { sleep } from '../core/async';
import { SERVICE_PATH } from '../core/daemon-page';
import { type Connection, connectOver } from '../service/wire';
import * as state from './state';

const ADVICE = 'Run tidemark open, and use the address that it gives.';
const TEAM_IS_GONE = 'The connection to the team’s server is lost. This page reloads when the server is back.';
const REFUSED =
  'The team’s server did not accept a WebSocket connection. It is down, or a proxy in front of it does not forward WebSockets.';
const RETRY_MS = 2000;

export function connectToDaemon(token: string, isOnTeam: boolean): Connection {
  const socket = new WebSocket(`${location.origin.replace('http', 'ws')}${SERVICE_PATH}${token && `?token=${token}`}`);
  socket.binaryType = 'arraybuffer';
  let hasOpened = false;
  const opened = new Promise<void>((resolve) =>
    socket.addEventListener('open', () => {
      hasOpened = true;
      resolve();
    }),
  );
  const connection = connectOver(
    {
      send: (message) =>
        void opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(message as Uint8Array<ArrayBuffer>)),
      receive(onMessage, onClose) {
        socket.addEventListener('message', ({ data }) => onMessage(new Uint8Array(data)));
        socket.addEventListener('close', onClose);
      },
      close: () => socket.close(),
    },
    isOnTeam ? 'The team’s server' : undefined,
  );
  void connection.closed.then(({ code, message }) => {
    const why = hasOpened ? message : 'This address lacks the daemon’s token, or the daemon has stopped.';
    // With the connection lost, the repos' freshness is no longer known.
    const unknown = {
      verdict: 'unknown',
      label: 'Freshness unknown',
      state: 'unknown',
      commitsAhead: null,
      commitsBehind: null,
      changedFiles: null,
      isStale: null,
    } as const;
    state.repos.set(state.repos.get()?.map((repo) => ({ ...repo, freshness: { ...repo.freshness, ...unknown } })));
    state.daemonProblem.set({ code, message: isOnTeam ? (hasOpened ? TEAM_IS_GONE : REFUSED) : `${why} ${ADVICE}` });
    if (isOnTeam && hasOpened && code !== 'cancelled') void reloadOnceBack();
  });
  return connection;
}

/** The server may return with another version or token, so the page reloads. The URL preserves the view. */
async function reloadOnceBack(): Promise<void> {
  const isBack = (): Promise<boolean> =>
    fetch('health').then(
      ({ status }) => status < 500,
      () => false,
    );
  do await sleep(RETRY_MS);
  while (!(await isBack()));
  location.reload();
}
