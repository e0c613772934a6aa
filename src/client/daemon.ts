/** The page's connection to the daemon that served it. */
import { SERVICE_PATH } from '../core/daemon-page';
import { type Connection, connectOver } from '../service/wire';
import * as state from './state';

const WAY_OUT = 'Run tidemark open, and use the address that it gives.';

export function connectToDaemon(token: string): Connection {
  const socket = new WebSocket(`ws://${location.host}${SERVICE_PATH}?token=${token}`);
  socket.binaryType = 'arraybuffer';
  let hasOpened = false;
  const opened = new Promise<void>((resolve) =>
    socket.addEventListener('open', () => {
      hasOpened = true;
      resolve();
    }),
  );
  const connection = connectOver({
    send: (message) =>
      void opened.then(() => socket.readyState === WebSocket.OPEN && socket.send(message as Uint8Array<ArrayBuffer>)),
    receive(onMessage, onClose) {
      socket.addEventListener('message', ({ data }) => onMessage(new Uint8Array(data)));
      socket.addEventListener('close', onClose);
    },
    close: () => socket.close(),
  });
  void connection.closed.then(({ code, message }) => {
    const why = hasOpened ? message : 'This address lacks the daemon’s token, or the daemon has stopped.';
    // Nothing checks them any more.
    const unknown = {
      state: 'unknown',
      commitsAhead: null,
      commitsBehind: null,
      changedFiles: null,
      isStale: null,
    } as const;
    state.repos.set(state.repos.get()?.map((repo) => ({ ...repo, freshness: { ...repo.freshness, ...unknown } })));
    state.daemonProblem.set({ code, message: `${why} ${WAY_OUT}` });
  });
  return connection;
}
