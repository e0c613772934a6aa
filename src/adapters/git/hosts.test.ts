import { randomBytes } from 'node:crypto';
import { afterAll, afterEach, describe, expect, test, vi } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo, tempFolder } from '../../../e2e/support/git';
import { mainJourney, realHistory } from '../../../e2e/support/history';
import { functionsFile, WEB_APP } from '../../../e2e/support/samples';
import { gitHost, isFetch, listen } from '../../../e2e/support/servers';
import { acceptsOnly, azure, basic, gitLab, refuse } from '../../../e2e/support/stand-ins';
import { serveApp } from '../../cli/serve';
import { pktLines } from './pkt-line';

const [host, oldHost, site] = await Promise.all([gitHost(), gitHost({ protocol: 0 }), serveApp(tempFolder(), 0)]);
afterAll(() => {
  for (const server of [host, oldHost, site]) server.close();
});
afterEach(() => {
  for (const server of [host, oldHost]) Object.assign(server, { intercept: undefined, requests: [], bytesSent: 0 });
  vi.unstubAllEnvs();
  vi.unstubAllGlobals();
});

const small = new TestRepo({ 'a.txt': 'a' });
const withLogin = (url, login) => url.replace('://', `://${login}@`);
const noise = (bytes) => Buffer.concat([Buffer.of(0), randomBytes(bytes)]);

/** Imitates a web page's network: the host sends no CORS headers, so only the relay gets through. */
function throughTheRelay() {
  const [real, relay] = [fetch, `http://127.0.0.1:${site.address().port}/git-relay/`];
  vi.stubGlobal('fetch', (url, init) =>
    String(url).startsWith(relay) || init.redirect ? real(url, init) : Promise.reject(new TypeError('CORS')),
  );
  return startEngine({ network: { settings: async () => ({ gitProxy: '' }), relay: async () => ({ url: relay }) } });
}

describe('the main journey', () => {
  const journey = async ({ app }, server, address, options = {}) => {
    const repo = realHistory();
    await mainJourney(app, { repo, url: address(server.serve(repo, options.path)), publish() {}, ...options });
  };

  test('on git with its default settings, where isomorphic-git asks for the packs', async () => {
    await journey(await startEngine(), host, (url) => url);
    const fetches = host.requests.filter(({ body }) => isFetch(body));
    expect(fetches[0].body).toContain('agent=git/isomorphic-git');
    expect(new Set(host.requests.map(({ headers }) => headers['user-agent']))).toEqual(new Set(['git/tidemark']));
  });

  test('on Azure DevOps, from the address that it hands out', async () => {
    oldHost.intercept = azure('pat');
    const address = (url) => withLogin(url.replace(/\.git$/, ''), 'org');
    await journey(await startEngine(), oldHost, address, { path: 'org/project/_git/app', token: 'pat' });
  });

  test('on GitLab through the relay, from an address without .git', async () => {
    host.intercept = gitLab;
    await journey(await throughTheRelay(), host, (url) => url.replace(/\.git$/, ''));
  });
});

test('without partial clone, commits that arrive beside deltas are counted, and an update stays small', async () => {
  let text = randomBytes(3000).toString('hex').replace(/.{60}/g, '$&\n');
  const source = new TestRepo({ 'a.txt': text, 'cart.js': functionsFile('cart', 200) }, { filters: false });
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  for (const line of ['one', 'two', 'three']) source.commit({ 'a.txt': (text += `${line}\n`) });
  host.bytesSent = 0;
  expect(await engine.check(id)).toMatchObject({ state: 'behind', commitsBehind: 3, changedFiles: 1 });
  expect(host.bytesSent).toBeLessThan(3000);
});

test('a commit that arrives as a delta against the indexed one is counted', async () => {
  const subject = randomBytes(900).toString('hex');
  const source = new TestRepo(undefined, { filters: false });
  source.commit({ 'a.txt': 'a' }, `${subject} ${'so long that it is the base '.repeat(9)}`);
  const { engine, index } = await startEngine();
  const { id } = await index(host.serve(source));
  for (const n of [1, 2]) source.commit({ 'a.txt': `${n}` }, subject);
  source.git('repack', '-adfq', '--write-bitmap-index');
  host.requests.length = 0;
  expect(await engine.check(id)).toMatchObject({ state: 'behind', commitsBehind: 2 });
  expect(host.requests.filter(({ body }) => isFetch(body) && !body.includes('have '))).toHaveLength(1);
});

describe('a login', () => {
  const TOKEN = 'ghp_0123456789abcdefghijklmnop';
  test.each([
    ['a token before the @', TOKEN, undefined, basic(`${TOKEN}:`)],
    ['a short one there', 'secret', undefined, basic('secret:')],
    ['one there, for a host that wants it as the password', TOKEN, undefined, basic(`oauth2:${TOKEN}`)],
    ['TOKEN:x-oauth-basic', `${TOKEN}:x-oauth-basic`, undefined, basic(`${TOKEN}:x-oauth-basic`)],
    ['a user in the address and a token in the field', 'ada%40example.com', 'secret', basic('ada@example.com:secret')],
    ['the same, with a colon in the password', 'ada', 'se:cret', basic('ada:se:cret')],
    ['a token that works only as Bearer', '', 'secret', 'Bearer secret'],
    ['the same, with a user in the address', 'ada', 'secret', 'Bearer secret'],
    ['a user in the address of a public repo', 'ada', undefined, undefined],
  ])('works as %s, and no secret is stored', async (_, login, token, authorization) => {
    host.intercept = acceptsOnly(authorization);
    const { engine, index, ports } = await startEngine();
    const { id } = await index(withLogin(host.serve(small), login), { token });
    expect((await engine.check(id)).state).toBe('current');
    expect(JSON.stringify([await ports.store.all('repos'), await ports.store.all('secrets')])).not.toMatch(
      /secret|ghp_/,
    );
  });

  test('keeps its user for the next token', async () => {
    host.intercept = acceptsOnly(basic('ada:first'));
    const { engine, index } = await startEngine();
    const { id } = await index(withLogin(host.serve(small), 'ada'), { token: 'first' });
    host.intercept = acceptsOnly(basic('ada:second'));
    expect((await engine.check(id)).error.code).toBe('auth-required');
    expect((await engine.setToken(id, 'second')).state).toBe('current');
  });

  test('is offered when an anonymous user is told that there is no such repo', async () => {
    host.intercept = acceptsOnly(basic('oauth2:secret'), 404);
    const [{ index }, url] = [await startEngine(), host.serve(small)];
    await expect(index(url)).rejects.toMatchObject({
      code: 'repo-not-found',
      message: expect.stringMatching(/enter a token/),
    });
    expect((await index(url, { token: 'secret' })).index.files).toBe(1);
  });

  test('does not follow the relay to another origin, and the error says where to go', async () => {
    const url = oldHost.serve(small, 'moved/app');
    oldHost.intercept = acceptsOnly(basic('oauth2:secret'));
    host.intercept = (request, response) => response.writeHead(301, { location: oldHost.origin + request.url }).end();
    const { index } = await throughTheRelay();
    await expect(index(`${host.origin}/moved/app.git`, { token: 'secret' })).rejects.toThrow(`redirects to ${url}`);
    oldHost.intercept = undefined;
    expect((await index(`${host.origin}/moved/app.git`, { token: 'secret' })).index.files).toBe(1);
    expect(oldHost.requests.filter(({ headers }) => headers.authorization)).toEqual([]);
  });
});

describe.each([
  ['directly', startEngine],
  ['through the relay', throughTheRelay],
])('a refusal met %s', (_, start) => {
  const gitReply = (response, text) =>
    response.writeHead(200, { 'content-type': 'application/x-git-upload-pack-result' }).end(text);
  const ERR = pktLines(['ERR access denied by \x1b[2Jpolicy']);
  const [greeting, listing] = [(body) => body === '', (body) => body.includes('ls-refs')];
  test.each([
    [
      'plain text',
      greeting,
      (response) => refuse(response, 403, 'SSO is\nrequired'),
      'auth-required',
      /“SSO is required”/,
    ],
    [
      'a web page',
      greeting,
      (response) => response.writeHead(500, { 'content-type': 'text/html' }).end('<p>'),
      'host-error',
      /later\.$/,
    ],
    [
      'ERR in the greeting',
      greeting,
      (response) => gitReply(response, `${pktLines(['# service=git-upload-pack'])}0000${ERR}`),
      'host-error',
      /denied by \[2Jpolicy/,
    ],
    ['ERR for the refs', listing, (response) => gitReply(response, ERR), 'host-error', /access denied/],
    ['nothing for the refs', listing, (response) => gitReply(response, ''), 'unreachable', /empty/],
    ['ERR for the pack', isFetch, (response) => gitReply(response, ERR), 'host-error', /access denied/],
    [
      'an error on the side band',
      isFetch,
      (response) => gitReply(response, pktLines(['NAK', '\x03disk on fire'])),
      'host-error',
      /disk on fire/,
    ],
    ['no pack', isFetch, (response) => gitReply(response, `${pktLines(['NAK'])}0000`), 'unreachable', /empty/],
    ['garbage for the pack', isFetch, (response) => gitReply(response, 'not git at all'), 'unreachable', /garbled/],
  ])('as %s is named with the host’s reason', async (_, meets, answer, code, message) => {
    host.intercept = (_request, response, body) => meets(body) && answer(response);
    const failure = await (await start()).index(host.serve(small)).then(
      ({ lastBuild }) => lastBuild.error,
      (error) => error,
    );
    expect(failure).toMatchObject({ code, message: expect.stringMatching(message) });
  });
});

test('requests go through the proxy that the environment names, unless NO_PROXY says otherwise', async () => {
  const seen = [];
  const proxy = await listen(async (request, response) => {
    seen.push(request.url);
    const body = request.method === 'POST' ? Buffer.concat(await request.toArray()) : undefined;
    const { 'content-type': type = '', 'git-protocol': protocol = '' } = request.headers;
    const reply = await fetch(request.url, {
      method: request.method,
      body,
      headers: { 'content-type': type, 'git-protocol': protocol },
    });
    response.writeHead(reply.status).end(Buffer.from(await reply.arrayBuffer()));
  });
  proxy.server.on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url}`);
    socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
  });
  const { index } = await startEngine();
  for (const name of ['HTTP_PROXY', 'HTTPS_PROXY']) vi.stubEnv(name, proxy.origin.replace('http://', ''));
  expect((await index(host.serve(small))).index.files).toBe(1);
  expect(seen.splice(0)).toHaveLength(host.requests.length);
  await expect(index(`https://127.0.0.1:${host.port}/a/b.git`)).rejects.toMatchObject({ code: 'unreachable' });
  expect(seen.splice(0)).toEqual([`CONNECT 127.0.0.1:${host.port}`]);
  vi.stubEnv('NO_PROXY', '127.0.0.1');
  expect([(await index(host.serve(small))).index.files, seen]).toEqual([1, []]);
  proxy.close();
});

describe.each([
  [2, host],
  [0, oldHost],
])('over protocol %i', (_, host) => {
  test('large files are not downloaded, and one that shrinks is indexed', async () => {
    const long = functionsFile('cart', 3600);
    const source = new TestRepo({ 'a.txt': 'a', 'film.bin': noise(3e6), 'long.js': long });
    const { engine, index } = await startEngine();
    const { id } = await index(host.serve(source));
    expect(host.bytesSent).toBeLessThan(5000);
    expect((await engine.files(id)).map(({ reason }) => reason)).toEqual([
      undefined,
      ...Array(2).fill('Too large: over the limit of 1 MB'),
    ]);
    // Git sends the shorter file as a delta against the one that was never downloaded.
    source.commit({ 'long.js': long.slice(0, 100_000) });
    expect(await engine.update(id)).toMatchObject({ status: 'ok', parsedFiles: 1 });
  });

  test('a host that forbids the filters it offers is asked without them', async () => {
    const source = new TestRepo(WEB_APP);
    source.git('config', 'uploadpackfilter.allow', 'false');
    const { engine, index } = await startEngine();
    const { id } = await index(host.serve(source));
    for (const n of [1, 2, 3]) source.commit({ 'n.txt': `${n}` });
    expect(await engine.check(id)).toMatchObject({ commitsBehind: 3, changedFiles: 1 });
  });

  test('a host that stops offering filters is greeted again', async () => {
    const source = new TestRepo(WEB_APP);
    const { engine, index } = await startEngine();
    const { id } = await index(host.serve(source));
    source.git('config', 'uploadpack.allowFilter', 'false');
    source.commit({ 'n.txt': 'n' });
    await engine.check(id);
    expect(await engine.update(id)).toMatchObject({ status: 'ok', commit: source.head });
  });

  test('a short commit id, a file’s page, and a tag and a branch of one name', async () => {
    const source = new TestRepo(WEB_APP);
    const first = source.head;
    source.git('tag', 'v1');
    for (let n = 0; n < 6; n++) source.commit({ 'n.txt': `${n}` });
    const middle = source.git('rev-parse', 'HEAD~5');
    source.git('branch', 'v1');
    const [{ index, paths }, url] = [await startEngine(), host.serve(source).replace(/\.git$/, '')];
    expect((await index(url, { ref: 'v1' })).index.commit).toBe(source.head);
    expect((await index(`${url}/src/tag/v1`)).index.commit).toBe(first);
    expect([await paths('path:n.txt rev:refs/heads/v1'), await paths('path:n.txt rev:refs/tags/v1')]).toEqual([
      ['n.txt'],
      [],
    ]);
    expect((await index(url, { ref: middle.slice(0, 7).toUpperCase() })).ref).toBe(middle);
    await expect(index(url, { ref: 'abcdef0' })).rejects.toMatchObject({ code: 'ref-not-found' });
    expect(await index(`${url}/src/branch/main/src/crypto.js`)).toMatchObject({
      root: 'src',
      name: expect.stringMatching(/\/src$/),
      index: { files: 4 },
    });
  });
});

test('a remote’s submodules are offered, at the commits that it pins', async () => {
  const library = new TestRepo({ 'lib.js': 'export const shared = 1;' });
  const pinned = library.head;
  library.commit({ 'later.js': 'later' });
  const libraryUrl = host.serve(library, 'team/library');
  const modules = { 'vendor/lib': '../library.git', other: 'git@example.com:a/b.git', local: '/home/me/c' };
  const source = new TestRepo({
    '.gitmodules': Object.entries(modules)
      .map(([path, url]) => `[submodule "${path}"]\n\tpath = ${path}\n\turl = ${url}\n`)
      .join(''),
  });
  for (const path of Object.keys(modules))
    source.git('update-index', '--add', '--cacheinfo', `160000,${pinned},${path}`);
  source.git('commit', '-qm', 'submodules');
  const { index } = await startEngine();
  const { submodules } = (await index(host.serve(source, 'team/main'))).index;
  expect(submodules).toEqual([
    { path: 'other', url: 'https://example.com/a/b.git', commit: pinned },
    { path: 'vendor/lib', url: libraryUrl, commit: pinned },
  ]);
  expect((await index(`${submodules[1].url}/commit/${pinned}`)).index).toMatchObject({ commit: pinned, files: 1 });
});
