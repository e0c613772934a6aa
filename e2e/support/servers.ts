import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { GIT_ENV } from './git';

/** A server on a free loopback port. */
export async function listen(handler, port = 0) {
  const server = createServer(handler);
  await once(server.listen(port, '127.0.0.1'), 'listening');
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { origin: `http://127.0.0.1:${server.address().port}`, port: server.address().port, server, close };
}

export async function freePort() {
  const { port, server } = await listen();
  await once(server.close(), 'close');
  return port;
}

/** Answers a browser's requests that match from another URL. One that is cut off, as at a test's end, fails in the page alone. */
export const reroute = (context, pattern, toUrl) =>
  context.route(pattern, (route) =>
    route
      .fetch({ url: toUrl(route.request().url()) })
      .then((response) => route.fulfill({ response }))
      .catch(() => route.abort()),
  );

/** Whether a request's body asks for a pack. */
export const isFetch = (body) => body.includes('want ');

/** Ends the connection after that share of the first part that holds a pack. */
export function cutPack(response, share) {
  const write = response.write.bind(response);
  response.write = (part) => {
    const packAt = part.indexOf('PACK');
    if (packAt < 0) return write(part);
    write(part.subarray(0, packAt + Math.floor(share * (part.length - packAt))), () => response.destroy());
    response.write = response.end = () => {};
  };
}

/** `git http-backend` on loopback. Set `intercept` to answer a request in its place, by returning true. */
export async function gitHost({ cors = true, protocol = 2 } = {}) {
  const folders = new Map();
  const host = {
    requests: [],
    bytesSent: 0,
    intercept: undefined,
    serve(folder, name = `team/app${folders.size || ''}`) {
      folders.set(name, folder.dir ?? folder);
      return `${host.origin}/${name}.git`;
    },
  };
  const server = await listen(async (request, response) => {
    if (cors) {
      response.setHeader('access-control-allow-origin', '*');
      response.setHeader(
        'access-control-allow-headers',
        `content-type, authorization${protocol === 2 ? ', git-protocol' : ''}`,
      );
      response.setHeader('access-control-max-age', '600');
    }
    if (request.method === 'OPTIONS') return response.writeHead(204).end();
    const body = Buffer.concat(await request.toArray());
    host.requests.push({ method: request.method, url: request.url, headers: request.headers, body: body.toString() });
    if (await host.intercept?.(request, response, body.toString())) return;

    const url = new URL(request.url, host.origin);
    const [, name, path] = /^\/(.+?)(?:\.git)?(\/info\/refs|\/git-upload-pack)$/.exec(url.pathname) ?? [];
    if (!folders.has(name)) return response.writeHead(404).end();
    const backend = spawn('git', ['http-backend'], {
      stdio: ['pipe', 'pipe', 'ignore'],
      env: {
        ...GIT_ENV,
        GIT_PROJECT_ROOT: folders.get(name),
        GIT_HTTP_EXPORT_ALL: '1',
        GIT_PROTOCOL: protocol === 2 ? (request.headers['git-protocol'] ?? '') : '',
        PATH_INFO: path,
        QUERY_STRING: url.search.slice(1),
        REQUEST_METHOD: request.method,
        CONTENT_TYPE: request.headers['content-type'] ?? '',
      },
    });
    response.on('close', () => backend.kill());
    backend.stdin.on('error', () => {}).end(body);
    let head = Buffer.alloc(0);
    for await (let part of backend.stdout) {
      if (!response.headersSent) {
        head = Buffer.concat([head, part]);
        const end = head.indexOf('\r\n\r\n');
        if (end === -1) continue;
        const { Status = '200', ...headers } = Object.fromEntries(
          head
            .toString('utf8', 0, end)
            .split('\r\n')
            .map((line) => line.split(': ')),
        );
        response.writeHead(Number.parseInt(Status, 10), headers);
        part = head.subarray(end + 4);
      }
      host.bytesSent += part.length;
      response.write(part);
    }
    response.end();
  });
  return Object.assign(host, server);
}
