import { once } from 'node:events';
import { request } from 'node:http';
import { afterAll, expect, test } from 'vitest';
import { runGit, TestRepo, tempFolder, writeFiles } from '../../e2e/support/git';
import { gitHost, listen } from '../../e2e/support/servers';
import { serveApp } from './serve';

const host = await gitHost({ cors: false });
const site = tempFolder();
writeFiles(site, { 'index.html': 'the whole page' });
const server = await serveApp(site, 0);
const { port } = server.address();
const source = new TestRepo({ 'a.txt': 'a' });
const relayed = (url) => `/git-relay/${url.replace('://', '/')}`;
const repo = relayed(host.serve(source, 'team/app'));
const REFS = '/info/refs?service=git-upload-pack';
afterAll(() => {
  host.close();
  server.close();
});

async function ask(path, headers = {}, method = 'GET') {
  const [response] = await once(request({ host: '127.0.0.1', port, path, headers, method }).end(), 'response');
  return { status: response.statusCode, body: Buffer.concat(await response.toArray()).toString() };
}

test('listens on loopback and relays a listing of refs', async () => {
  expect(server.address().address).toBe('127.0.0.1');
  expect((await ask(repo + REFS)).body).toContain(runGit(source.dir, ['rev-parse', 'HEAD']));
});

test.each([
  ['another origin', repo + REFS, { origin: 'http://localhost:1' }],
  ['another site', repo + REFS, { 'sec-fetch-site': 'cross-site' }],
  ['a rebound name', repo + REFS, { host: 'rebound.example' }],
  ['a push', `${repo}/info/refs?service=git-receive-pack`, {}],
  ['any other page', `${repo}/config`, {}],
])('refuses %s without asking the host', async (_, path, headers) => {
  host.requests.length = 0;
  expect((await ask(path, headers)).status).toBe(403);
  expect(host.requests).toEqual([]);
});

test('follows a redirect, but takes no credentials to another origin', async () => {
  const old = await listen((_, response) =>
    response.writeHead(301, { location: `${host.origin}/team/app.git${REFS}` }).end(),
  );
  expect((await ask(relayed(`${old.origin}/old.git`) + REFS, { authorization: 'Basic eDp5' })).status).toBe(200);
  expect(host.requests.at(-1).headers.authorization).toBeUndefined();
  old.close();
});

test('a range that makes no sense gets the whole file', async () => {
  expect(await ask('/', { range: 'bytes=9-1' })).toEqual({ status: 200, body: 'the whole page' });
});

test('says so when the port is taken', async () => {
  await expect(serveApp(tempFolder(), port)).rejects.toThrow(`Port ${port} is already in use`);
});
