/** Gives pages the service over WebSockets. */
import type { IncomingHttpHeaders, IncomingMessage } from 'node:http';
import type { Duplex } from 'node:stream';
import { WebSocketServer } from 'ws';
import { coalesced, sleep } from '../core/async';
import { channelOver } from '../daemon/hosted-page';
import type { EngineEvent } from '../engine/api';
import type { Call, Service } from '../service/api';
import { type Answering, answerCalls } from '../service/wire';
import { COMPRESSED_FROM_BYTES } from './replies';

const LARGEST_MESSAGE = 8 * 2 ** 20;
/** Change events are throttled: each makes every page ask what has changed, and a large server has many a second. */
const CHANGES_EVERY_MS = 1000;
/** Proxies close a connection that has been quiet for a minute. */
const PING_EVERY_MS = 25_000;
const FORWARDED_EVENTS: EngineEvent['type'][] = ['progress', 'history-progress', 'search-improved', 'model'];

interface PageSockets {
  /** The caller must have authenticated the request. */
  upgrade(request: IncomingMessage, socket: Duplex, head: Buffer): void;
  closeSignedOut(): void;
}

/** `isSignedOut` gets the headers that a socket was opened with. */
export function pageSockets(
  call: Call,
  listen: Service['listen'],
  isSignedOut: (headers: IncomingHttpHeaders) => boolean,
): PageSockets {
  const sockets = new WebSocketServer({
    noServer: true,
    maxPayload: LARGEST_MESSAGE,
    perMessageDeflate: {
      threshold: COMPRESSED_FROM_BYTES,
      serverNoContextTakeover: true,
      zlibDeflateOptions: { level: 1 },
    },
  });
  const pages = new Map<Answering, { headers: IncomingHttpHeaders; close(): void }>();
  const emit = (event: EngineEvent): void => {
    for (const page of pages.keys()) page.emit(event);
  };
  const emitChange = coalesced(() => {
    emit({ type: 'changed' });
    return sleep(CHANGES_EVERY_MS);
  });
  listen((event) => {
    if (event.type === 'changed') void emitChange();
    else if (FORWARDED_EVENTS.includes(event.type)) emit(event);
  });
  const closeSignedOut = (): void => {
    for (const { headers, close } of pages.values()) if (isSignedOut(headers)) close();
  };
  setInterval(() => {
    // A session also ends by expiring.
    closeSignedOut();
    for (const socket of sockets.clients) socket.ping();
  }, PING_EVERY_MS).unref();
  return {
    upgrade: (request, socket, head) =>
      sockets.handleUpgrade(request, socket, head, (opened) => {
        const page = answerCalls(channelOver(opened), call, () => pages.delete(page));
        pages.set(page, { headers: request.headers, close: () => opened.terminate() });
      }),
    closeSignedOut,
  };
}
