/** Serves the app for a daemon or a team's server, where the index is on the server and not in the browser. */
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { WebSocket } from 'ws';
import { DAEMON_META, type PageHost } from '../core/daemon-page';
import type { Channel } from '../service/wire';
import { SITE_FOLDER } from './installation';

export const HTML_HEADERS = { 'content-type': 'text/html; charset=utf-8', 'cache-control': 'no-store' };

export const isAppPath = (url: string): boolean => /^\/(index(\.html)?)?(\?|$)/.test(url);

export function hostedPage(host: PageHost): string {
  return readFileSync(join(SITE_FOLDER, 'index.html'), 'utf8')
    .replace(/<link rel="manifest"[^>]*>/, '')
    .replace('</head>', `<meta name="${DAEMON_META}" content="${host}"></head>`);
}

export function channelOver(socket: WebSocket): Channel {
  socket.on('error', () => {});
  return {
    send: (message) => socket.send(message, () => {}),
    receive: (onMessage, onClose) =>
      void socket.on('message', (data) => onMessage(data as Buffer)).on('close', onClose),
    close: () => socket.close(),
  };
}
