/** Serves the app, and gives the service to a page that has the token. Any user of the machine can reach the port. */
import { randomBytes, timingSafeEqual } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { WebSocketServer } from 'ws';
import { type Handler, isLoopbackHost, siteHandler } from '../adapters/node/site';
import { remembered } from '../core/collections';
import { SERVICE_PATH } from '../core/daemon-page';
import type { Environment } from '../engine/ports';
import type { Channel } from '../service/wire';
import { channelOver, HTML_HEADERS, hostedPage, isAppPath } from './hosted-page';
import { SITE_FOLDER } from './installation';
import type { PageAddress } from './protocol';

const TICKET_MS = 60_000;
const LARGEST_MESSAGE = 2 ** 30;

export interface PageServer {
  addressOf(view: string, environment: Environment): PageAddress;
  close(): void;
}

const secret = (): string => randomBytes(24).toString('hex');

/** The port is new each time, so that no other program can have served its own scripts from this origin before. */
export async function servePage(onPage: (channel: Channel, environment: Environment) => void): Promise<PageServer> {
  /** Each environment that has opened the page has its own token. The key is the environment as JSON. */
  const openers = new Map<string, { token: string; environment: Environment }>();
  const tickets = new Map<string, string>();
  const page = hostedPage('daemon');
  const ownPaths: Handler = ({ url = '' }, response, next) => {
    const location = tickets.get(url);
    response.setHeader('x-frame-options', 'DENY');
    if (location && tickets.delete(url)) response.writeHead(302, { location }).end();
    else if (url.startsWith('/ticket/')) response.writeHead(302, { location: '/' }).end();
    else if (!isAppPath(url)) next();
    else response.writeHead(200, HTML_HEADERS).end(page);
  };
  const environmentOf = ({ url = '', headers: { host = '', origin } }: IncomingMessage): Environment | undefined => {
    if (!isLoopbackHost(host) || origin !== `http://${host}`) return undefined;
    return [...openers.values()].find(({ token }) => {
      const [given, wanted] = [url, `${SERVICE_PATH}?token=${token}`].map((text) => Buffer.from(text));
      return given.length === wanted.length && timingSafeEqual(given, wanted);
    })?.environment;
  };
  const server = createServer(siteHandler(SITE_FOLDER, ownPaths));
  const sockets = new WebSocketServer({ noServer: true, maxPayload: LARGEST_MESSAGE });
  server.on('upgrade', (request, socket, head) => {
    const environment = environmentOf(request);
    if (environment) sockets.handleUpgrade(request, socket, head, (opened) => onPage(channelOver(opened), environment));
    else socket.on('error', () => {}).end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    addressOf(view, environment) {
      const { token } = remembered(openers, JSON.stringify(environment), () => ({ token: secret(), environment }));
      const ticket = `/ticket/${secret()}`;
      tickets.set(ticket, `/#token=${token}${view && `&${view}`}`);
      setTimeout(() => tickets.delete(ticket), TICKET_MS).unref();
      return { origin: `http://127.0.0.1:${(server.address() as AddressInfo).port}`, token, ticket };
    },
    close: () => void server.close(),
  };
}
