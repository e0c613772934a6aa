/** What a public relay must do, wherever it runs. Each is given `expect` and how to start one, and uses loopback servers only. */
import { once } from 'node:events';
import { request } from 'node:http';
import { TestRepo } from './git';
import { gitHost } from './servers';

const REFS = '/info/refs?service=git-upload-pack';
const OWN_PAGE = { 'sec-fetch-site': 'same-origin' };
const PACK = { 'content-type': 'application/x-git-upload-pack-result' };
const TOKEN = 'Basic dG9wOnNlY3JldA==';

/** Runs `steps` with a relay whose list has `listed` and `twin`, and not `unlisted`. */
const withRelay =
  (steps, variables = {}) =>
  async (expect, start) => {
    const source = new TestRepo({ 'a.txt': 'a' });
    const hosts = await Promise.all([0, 1, 2].map(() => gitHost({ cors: false })));
    const [listed, twin, unlisted] = hosts.map((host) => Object.assign(host, { url: host.serve(source) }));
    const relay = await start({ TIDEMARK_RELAY_HOSTS: `${listed.origin}, ${twin.origin}`, ...variables });
    const ask = async (url, { headers = OWN_PAGE, method = 'GET', body = undefined } = {}) => {
      const sent = request(`${relay.origin}/git-relay/${url.replace('://', '/')}`, { method, headers });
      const [response] = await once(sent.on('error', () => {}).end(body), 'response');
      const text = Buffer.concat(await response.toArray()).toString();
      return { status: response.statusCode, headers: response.headers, text };
    };
    try {
      await steps({ expect, ask, relay, listed, twin, unlisted, head: source.git('rev-parse', 'HEAD') });
    } finally {
      for (const server of [relay, ...hosts]) server.close();
    }
  };

const redirectTo = (location) => (_, response) => response.writeHead(302, { location }).end();

export const RELAY_GUARDS = {
  'passes on a fetch with its token, and no cookie either way': withRelay(async ({ expect, ask, listed, head }) => {
    listed.intercept = (_, response) => void response.setHeader('set-cookie', 'a=b');
    const reply = await ask(listed.url + REFS, { headers: { ...OWN_PAGE, authorization: TOKEN, cookie: 'site=1' } });
    expect(reply.text).toContain(head);
    expect(reply.headers['set-cookie']).toBeUndefined();
    expect(listed.requests[0].headers).toMatchObject({ authorization: TOKEN, 'user-agent': 'git/tidemark' });
    expect(listed.requests[0].headers.cookie).toBeUndefined();
  }),

  'passes on nothing but git’s two read requests': withRelay(async ({ expect, ask, listed }) => {
    for (const [method, path] of [
      ['GET', '/info/refs?service=git-receive-pack'],
      ['POST', '/git-receive-pack'],
      ['GET', '/git-upload-pack'],
      ['GET', `${REFS}&more`],
      ['GET', '/config'],
      ['PUT', '/git-upload-pack'],
      ['POST', REFS],
    ])
      expect((await ask(listed.url + path, { method })).status, `${method} ${path}`).toBe(403);
    expect(listed.requests).toEqual([]);
  }),

  'keeps to its list, also after a redirect': withRelay(async ({ expect, ask, listed, twin, unlisted, head }) => {
    expect((await ask(unlisted.url + REFS)).status).toBe(403);
    expect((await ask(unlisted.url.replace('//', `//127.0.0.1:${listed.port}@`) + REFS)).status).toBe(403);
    listed.intercept = redirectTo(unlisted.url + REFS);
    const refused = await ask(listed.url + REFS);
    expect([refused.status, refused.headers['x-tidemark-relay']]).toEqual([
      403,
      `it redirects to ${unlisted.origin}, which is not on the relay's list`,
    ]);
    expect(unlisted.requests).toEqual([]);

    listed.intercept = redirectTo(twin.url + REFS);
    const followed = await ask(listed.url + REFS, { headers: { ...OWN_PAGE, authorization: TOKEN } });
    expect(followed.text).toContain(head);
    expect(followed.headers['x-redirected-url']).toBe(twin.url + REFS);
    expect(twin.requests[0].headers.authorization).toBeUndefined();
    listed.intercept = redirectTo(listed.url + REFS);
    expect((await ask(listed.url + REFS)).headers['x-tidemark-relay']).toBe('too many redirects');
  }),

  'answers only its own site, and those that its owner names': withRelay(
    async ({ expect, ask, listed }) => {
      for (const headers of [
        {},
        { 'sec-fetch-site': 'none' },
        { 'sec-fetch-site': 'same-site', origin: 'http://127.0.0.1:1' },
        { 'sec-fetch-site': 'cross-site', origin: 'https://pages.example.other.example' },
        { 'sec-fetch-site': 'cross-site', origin: 'null' },
      ]) {
        const reply = await ask(listed.url + REFS, { headers });
        expect([reply.status, reply.headers['access-control-allow-origin']]).toEqual([403, undefined]);
      }
      expect(listed.requests).toEqual([]);
      const headers = { 'sec-fetch-site': 'cross-site', origin: 'https://pages.example' };
      for (const method of ['OPTIONS', 'GET']) {
        const reply = await ask(listed.url + REFS, { headers, method });
        expect([reply.status < 300, reply.headers['access-control-allow-origin']]).toEqual([true, headers.origin]);
      }
    },
    { TIDEMARK_RELAY_SITES: 'https://pages.example/tidemark/' },
  ),

  'gives back no page, and only the start of a refusal': withRelay(async ({ expect, ask, listed }) => {
    listed.intercept = (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end('<p>A page');
    expect((await ask(listed.url + REFS)).text).toBe('');
    listed.intercept = (_, response) =>
      response.writeHead(403, { 'content-type': 'text/plain' }).end('no'.repeat(9000));
    expect(await ask(listed.url + REFS)).toMatchObject({ status: 403, text: 'no'.repeat(500) });
  }),

  'streams, and ends a reply or a request that is too large': withRelay(
    async ({ expect, ask, relay, listed }) => {
      const [url, post] = [`${listed.url}/git-upload-pack`, { method: 'POST', body: '0000' }];
      let hasLeft;
      listed.intercept = (_, response) => {
        const writing = setInterval(() => response.write(Buffer.alloc(2 ** 16)), 1);
        hasLeft = once(response.writeHead(200, PACK), 'close').then(() => clearInterval(writing));
        return true;
      };
      expect((await ask(url, post)).text).toHaveLength(2 ** 20 + 1);
      await hasLeft;

      listed.intercept = (_, response) => response.writeHead(200, PACK).write('the start') || true;
      const sent = request(`${relay.origin}/git-relay/${url.replace('://', '/')}`, {
        method: 'POST',
        headers: OWN_PAGE,
      });
      const [response] = await once(sent.end('0000'), 'response');
      expect(String(await once(response, 'data'))).toBe('the start');
      response.destroy();

      listed.requests.length = 0;
      expect((await ask(url, { ...post, body: Buffer.alloc(2 ** 20 + 1) })).status).toBe(413);
      expect(listed.requests).toEqual([]);
    },
    { TIDEMARK_RELAY_MAX_MB: '1' },
  ),

  'logs no token, also when the host breaks off': withRelay(async ({ expect, ask, relay, listed }) => {
    const options = { headers: { ...OWN_PAGE, authorization: TOKEN } };
    listed.intercept = (_, response) => response.destroy();
    const reply = await ask(listed.url + REFS, options);
    expect(reply.status).toBe(502);
    listed.intercept = (_, response) => response.writeHead(200, PACK).write('half', () => response.destroy()) || true;
    await ask(listed.url + REFS, options).catch(() => {});
    await ask('');
    expect(JSON.stringify(reply) + relay.output()).not.toMatch(new RegExp(`${TOKEN.slice(6, 16)}|secret`));
  }),
};
