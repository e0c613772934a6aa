/** From a link to the first hits, with an empty cache, on a slow line, through the relay in workerd. */
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { request } from 'node:http';
import { connect, createServer } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { inWorkerd } from '../real/workerd';
import { LAUNCH } from '../support/browsers';
import { gitHost, listen } from '../support/servers';
import { percentile, report } from './session';

const BYTES_PER_MS = 20e6 / 8 / 1000;
const ROUND_TRIP_MS = 40;
const PACKET = 16_000;
const RUNS = 5;
const TYPES = { js: 'text/javascript', css: 'text/css', html: 'text/html', svg: 'image/svg+xml' };
const QUERY = 'where is the session cookie signed';

/** All connections share it, a packet each in turn. A browser's own throttling leaves out its workers. */
async function slowLine(port) {
  const line = { bytes: 0, freeAt: 0 };
  const server = createServer(async (near) => {
    const far = connect(port, '127.0.0.1');
    for (const socket of [near, far]) socket.setNoDelay().on('error', () => {});
    // A handshake for TCP and one for TLS.
    const opened = sleep(2 * ROUND_TRIP_MS);
    near.on('data', (part) => opened.then(() => sleep(ROUND_TRIP_MS)).then(() => far.write(part)));
    near.on('close', () => far.destroy());
    try {
      for await (const part of far) {
        for (let at = 0; at < part.length; at += PACKET) {
          const packet = part.subarray(at, at + PACKET);
          line.bytes += packet.length;
          // A timer is late by a millisecond or two, which must not slow the line.
          line.freeAt = Math.max(line.freeAt, performance.now() - 3) + packet.length / BYTES_PER_MS;
          await sleep(line.freeAt - performance.now());
          near.write(packet);
        }
      }
    } catch {}
    near.end();
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return Object.assign(line, { origin: `http://127.0.0.1:${server.address().port}`, close: () => server.close() });
}

/** As on Cloudflare, only the relay's requests reach the worker. */
function edge(relay, compresses) {
  const bodies = new Map();
  return listen((asked, response) => {
    const { url, method, headers } = asked;
    if (url.startsWith('/git-relay/'))
      return asked.pipe(
        request(relay.origin + url, { method, headers }, (reply) =>
          reply.pipe(response.writeHead(reply.statusCode, reply.headers)),
        ),
      );
    const file = `dist${url === '/' ? '/index.html' : url}`;
    if (!existsSync(file)) return response.writeHead(404).end();
    const isZipped = compresses && /\.(js|css|html|wasm|json|txt)$/.test(file);
    if (!bodies.has(file)) bodies.set(file, isZipped ? gzipSync(readFileSync(file)) : readFileSync(file));
    if (isZipped) response.setHeader('content-encoding', 'gzip');
    if (/^\/(assets|runtime)\//.test(url)) response.setHeader('cache-control', 'max-age=31536000, immutable');
    response
      .setHeader('content-type', TYPES[file.split('.').at(-1)] ?? 'application/octet-stream')
      .end(bodies.get(file));
  });
}

/** The time in which the visitor reads the question is left out. */
async function visit(line, readingMs, isToTheEnd) {
  const browser = await chromium.launch(LAUNCH);
  const page = await browser.newPage();
  await sleep(1500);
  const [began, bytesBefore] = [performance.now(), line.bytes];
  const since = () => (performance.now() - began - readingMs) / 1000;
  const seen = (selector) =>
    page.waitForFunction((selector) => document.querySelector(selector), selector, { timeout: 180_000 }).then(since);
  await page.goto(`${line.origin}/#repo=https://github.com/bench/repo&q=${QUERY}`, { waitUntil: 'commit' });
  const times = { question: (await seen('button.primary')) + readingMs / 1000 };
  await sleep(readingMs);
  await page.getByRole('button', { name: 'Index this repo' }).click();
  times.hits = await seen('.hit-code');
  times.megabytes = (line.bytes - bytesBefore) / 2 ** 20;
  if (isToTheEnd) {
    times.meaning = await seen('.repo .badge');
    times.offline = await seen('[aria-label="Ready offline"]');
  }
  await browser.close();
  return times;
}

export async function benchFirstVisit({ dir }) {
  const host = await gitHost({ cors: false });
  host.serve(dir, 'bench/repo');
  const relay = await inWorkerd({}, { everyHostAt: host.port });
  for (const [label, compresses, readingMs] of [
    ['a click at once', true, 0],
    ['a click after 5 s', true, 5000],
    ['a click at once, no compression', false, 0],
  ]) {
    const site = await edge(relay, compresses);
    const line = await slowLine(site.port);
    // It also has every file compressed, which a host has done before.
    await visit(site, 0, true);
    const runs = [];
    for (let run = 0; run < RUNS; run++) runs.push(await visit(line, readingMs, run === 0 && compresses && !readingMs));
    const all = (name) => runs.map((run) => run[name]);
    report(`${label}: the link’s question, median`, percentile(all('question'), 0.5), 's');
    report(`${label}: first hits, median`, percentile(all('hits'), 0.5), 's');
    report(`${label}: first hits, slowest`, percentile(all('hits'), 1), 's');
    report(`${label}: downloaded by then`, percentile(all('megabytes'), 0.5), 'MB');
    if (runs[0].offline) {
      report('every chunk has its vector', runs[0].meaning, 's');
      report('ready offline', runs[0].offline, 's');
    }
    for (const server of [line, site]) server.close();
  }
  for (const server of [relay, host]) server.close();
}
