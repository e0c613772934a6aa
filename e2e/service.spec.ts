/** One contract, against every transport. Each must give the expected values, and all that one thread gives. */
import { once } from 'node:events';
import { realpathSync } from 'node:fs';
import WebSocket from 'ws';
import { diskFolders } from '../src/adapters/node/disk-folder';
import { gitFetch } from '../src/adapters/node/git-network';
import { DaemonClient } from '../src/daemon/client';
import { channelOver } from '../src/daemon/hosted-page';
import { callsThrough } from '../src/service/api';
import { connectOver } from '../src/service/wire';
import { commandLine } from './support/command';
import { CONTRACT_SOURCE, connection, contract, reading, tracked } from './support/contract';
import { startEngine } from './support/engine';
import { test as base, expect } from './support/fixtures';
import { TestRepo, tempFolder, writeFiles } from './support/git';
import { providerServer } from './support/provider';
import { gitHost, isFetch } from './support/servers';
import { story } from './support/story';
import { ACCESS_TOKEN, startTeam } from './support/team';

/** Calls `run` with the contract's arguments, over servers and a folder of its own. */
async function withServers(run) {
  const [host, provider] = [await gitHost(), await providerServer('openai')];
  const [held, location] = [new TestRepo({ 'a.txt': 'a' }), realpathSync(tempFolder())];
  let download;
  const actions = {
    push: () => held.commit({ 'a.txt': `pushed onto ${held.head}` }),
    stopHolding() {
      host.intercept = undefined;
    },
    holdDownloads() {
      download = new Promise((begin) => {
        host.intercept = ({ url }, _response, body) => {
          const isHeld = url.startsWith('/team/held') && isFetch(body);
          if (isHeld) begin();
          return isHeld;
        };
      });
    },
    downloadBegun: () => download,
    takeEmbedded: () => provider.embedded.splice(0),
  };
  const given = { url: host.serve(story()), heldUrl: host.serve(held, 'team/held'), model: provider.model };
  const folder = { location, write: (text) => writeFiles(location, { 'note.txt': text }) };
  try {
    return await run(given, (name) => actions[name](), folder);
  } finally {
    host.close();
    provider.close();
  }
}

const test = base.extend({
  onOneThread: [
    // biome-ignore lint/correctness/noEmptyPattern: Playwright reads a fixture's needs from this pattern
    async ({}, use) => {
      const { service } = await startEngine({ network: { send: gitFetch() }, folders: diskFolders({ watches: true }) });
      await use(await withServers((...args) => contract(service, ...args)));
    },
    { scope: 'worker' },
  ],
});

/** Runs in a page. Its private file system gives a handle without a picker. */
async function browserFolder() {
  const location = await (await navigator.storage.getDirectory()).getDirectoryHandle('notes', { create: true });
  const write = async (text) => {
    const stream = await (await location.getFileHandle('note.txt', { create: true })).createWritable();
    await stream.write(text);
    await stream.close();
  };
  return { location, write };
}

const inPage = (page, { isOnDaemon }) =>
  withServers(async (given, outside, { location, write }) => {
    await page.exposeFunction('outside', outside);
    await page.exposeFunction('writeNote', write);
    const folder = isOnDaemon
      ? `{ location: ${JSON.stringify(location)}, write: writeNote }`
      : `await (${browserFolder})()`;
    return page.evaluate(
      `(async () => { ${CONTRACT_SOURCE}; return contract(window.tidemark, ${JSON.stringify(given)}, outside, ${folder}); })()`,
    );
  });

function expectedReading() {
  const source = story();
  const matching = source
    .git('grep', '-c', 'items')
    .split('\n')
    .map((line) => Number(line.split(':')[1]));
  return {
    index: [4, expect.any(String), 4, true],
    records: [['team/app'], ['team/app'], ['ok'], [], [], [], 'TIDEMARK'],
    search: [
      { lines: matching.reduce((a, b) => a + b), files: matching.length, isCapped: false },
      expect.arrayContaining(matching),
      { length: 2 },
    ],
    ranked: expect.stringMatching(/^src\/cart.js:/),
    pasted: [['src/cart.js:2', 'checkout.js:4'], true],
    graph: [
      ['checkout.js:4', 'checkout.js:1'],
      [[{ line: 4, text: 'return total(items);' }]],
      'file',
      ['src/cart.js:1'],
      ['src/cart.js:6'],
      ['checkout.js:3', 'src/cart.js:1'],
      ['export function total(items)', 'export function isEmpty(items)'],
      'By lorry.\n',
      2,
      expect.arrayContaining(['src/cart.js:1']),
      [
        [1, 3],
        [4, 5],
      ],
    ],
    history: [
      true,
      ['Avoid', 'Move', 'Raise', 'Start'],
      true,
      ['Start', 'Raise', 'Start', 'Avoid', 'Start'],
      source.git('show', 'v1:cart.js').length + 1,
      'src/cart.js',
      4,
      'Raise',
      ['src/cart.js', 'NOTES.md'],
      ['checkout.js:4'],
      2,
      'A total can have a discount.\n',
      source.git('diff', '--name-only', 'v1', 'main').split('\n'),
    ],
    errors: ['unknown-repo', 'bad-argument', 'unknown-file'],
  };
}

test('the service keeps its contract on one thread @quick', ({ onOneThread }) => {
  expect(onOneThread).toMatchObject({
    preferences: true,
    watching: [true, 'before', 'afterwards'],
    cancelling: ['cancelled', 'cancelled'],
    catchingUp: [
      ['mine'],
      null,
      [
        ['ok', false],
        ['ok', true],
      ],
    ],
    refs: ['main', 4],
    reading: expectedReading(),
    upkeep: ['current', 0, 4, [], 3, [], 9],
    whenIdle: [null, null, 'ok'],
    ofRemote: [null, null],
    secrets: ['current', ['token'], null, []],
    models: [null, 'bad-key', 'no error', ['test'], { texts: 0, tokens: 0 }, null],
    blobs: [true, ['é.txt:1']],
    errors: ['unknown-repo', 'bad-argument', 'bad-argument'],
    repos: 3,
    events: ['changed', 'progress'],
    connection: {
      ranked: expect.stringMatching(/^src\/cart.js:/),
      aborts: ['cancelled', 'cancelled'],
      closed: ['cancelled', 'cancelled'],
    },
    unused: [],
  });
});

test('a page’s workers give the same answers @quick', async ({ page, site, onOneThread }) => {
  await page.goto(site.url);
  expect(await inPage(page, { isOnDaemon: false })).toEqual(onOneThread);
});

test('the daemon’s socket gives the same answers @quick', async ({ onOneThread }) => {
  process.env.XDG_CACHE_HOME = commandLine().env.XDG_CACHE_HOME;
  const seen = await withServers((...args) => new DaemonClient().use((service) => contract(service, ...args)));
  expect(seen).toEqual(onOneThread);
});

test('a page on the daemon gives the same answers @quick', async ({ page, onOneThread }) => {
  await page.goto((await commandLine().json('open')).url);
  expect(await inPage(page, { isOnDaemon: true })).toEqual(onOneThread);
});

/** Makes the contract's reading calls, and then each other call, which must be refused and change nothing. */
async function expectOnlyReads(calls, expected) {
  const { service, unused } = tracked(callsThrough(calls));
  const [{ id }] = await service.repos();
  expect(await reading(service, id)).toEqual(expected);
  expect(unused()).toEqual(expect.arrayContaining(['addRemote', 'remove', 'setPreferences']));
  for (const name of unused()) await expect(service[name](id), name).rejects.toMatchObject({ code: 'read-only' });
  await expect(service.search(5)).rejects.toMatchObject({ code: 'bad-argument' });
  expect(await reading(service, id)).toEqual(expected);
  return id;
}

async function teamWithStory(host) {
  const source = story();
  const team = await startTeam({ repos: [{ url: host.serve(source) }] });
  await team.reaches({ 'team/app': source.head });
  return team;
}

test('a team’s server reads the same over HTTP, and refuses the rest @quick', async ({ host, onOneThread }) => {
  const team = await teamWithStory(host);
  await expectOnlyReads((name, args) => team.call(name, ...args), onOneThread.reading);
});

test('a team’s server reads the same over a WebSocket, and refuses the rest @quick', async ({ host, onOneThread }) => {
  const { origin } = await teamWithStory(host);
  const socket = new WebSocket(`${origin}/service`, { headers: { authorization: `Bearer ${ACCESS_TOKEN}` } });
  await once(socket, 'open');
  const service = connectOver(channelOver(socket));
  const id = await expectOnlyReads(service.call, onOneThread.reading);
  expect(await connection(service, id)).toEqual(onOneThread.connection);
});
