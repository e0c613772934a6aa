/** One contract, against every transport. */
import { DaemonClient } from '../src/daemon/client';
import { commandLine } from './support/command';
import { startEngine } from './support/engine';
import { expect, test } from './support/fixtures';
import { story } from './support/story';

/** It is also run in a page, so it uses nothing from outside itself. */
async function contract(given, url) {
  const used = new Set(['listen', 'close']);
  const service = new Proxy(given, { get: (target, name) => used.add(name) && target[name] });
  const codeOf = (call) =>
    call.then(
      () => 'no error',
      ({ code, message }) => message && code,
    );
  const places = (found) => found.map(({ path, line, startLine }) => `${path}:${line ?? startLine}`);
  const subjects = (commits) => commits.map(({ subject }) => subject.split(' ')[0]);
  const events = new Set();
  const stopListening = service.listen(({ type }) => events.add(type));
  const seen = {};

  seen.preferences =
    (await service.setPreferences({ cardsPaused: true })).cardsPaused === (await service.preferences()).cardsPaused;
  seen.refs = [await service.refMeantBy({ url }), (await service.refsAt({ url })).length];
  const { id } = await service.addRemote({ url });
  const { index } = await service.settled(id);
  await service.prepare(id, { waitsForModels: true });
  seen.index = [index.files, index.merkleRoot, (await service.files(id)).length, (await service.storedBytes(id)) > 0];
  seen.upkeep = [
    (await service.check(id)).state,
    (await service.update(id)).parsedFiles,
    (await service.rebuild(id)).parsedFiles,
    (await service.verify(id)).problems,
    (await service.builds(id)).length,
    (await service.missing(id)).commits,
    (await service.configure(id, { checkEveryMinutes: 9 })).settings.checkEveryMinutes,
    (await service.setToken(id, 'secret', { remember: true })).state,
    (await service.secrets()).map(({ kind }) => kind),
    await service.forgetSecret((await service.secrets())[0].id),
    await service.folderLocation(id),
    await service.cancel(id),
    await service.cancelHistory(id),
    await service.watch(id),
    await service.testModel({ provider: 'built-in' }),
    await service.modelCost(id, { provider: 'built-in' }),
    await service.bringModel({ provider: 'built-in' }, []),
  ];

  const lines = await service.search('"items"', {
    repoIds: [id],
    lineLimit: 2,
    offset: 1,
    context: 1,
    countByFile: true,
  });
  seen.search = [
    { ...lines.total, files: lines.totalFiles },
    lines.files.map(({ count }) => count),
    lines.hits.map(({ before, text, after }) => [before, text, after]),
  ];
  seen.ranked = places((await service.search('is the cart empty', { limit: Number.POSITIVE_INFINITY })).hits)[0];
  seen.graph = [
    places((await service.symbol(id, 'total')).references),
    (await service.neighbourhood(id, 'src/cart.js', 1)).callers.map(({ calls }) => calls),
    (await service.neighbourhood(id, 'src/cart.js', undefined, { depth: 0 })).place.kind,
    places(await service.definitionAt(id, 'checkout.js', 4, 10)),
    places(await service.findSymbols('isEmp')),
    places((await service.callPath(id, 'pay', 'total')).steps),
    (await service.outline(id, 'src/cart.js')).files[0].symbols.map(({ signature }) => signature),
    (await service.readFile(id, 'README.md')).text,
    (await service.exportGraph(id)).dependencies.length,
    places((await service.overview(id)).mostUsed),
    await service.findInText('/b+/ "C" word', 'abb\nc'),
  ];
  seen.map = await service.folderMap(id);
  const sides = { against: 'ref:main', head: 'discount' };
  await service.deepenHistory(id);
  seen.history = [
    await service.holdsHistory(id),
    subjects((await service.history(id, { path: 'src/cart.js' })).commits),
    (await service.history(id, { limit: 1 })).hasMore,
    subjects((await service.blame(id, 'src/cart.js')).map(({ commit }) => commit)),
    (await service.textAt(id, 'cart.js', 'v1')).length,
    (await service.follow(id, 'cart.js', { at: 'v1', lines: [1, 1] })).place.path,
    (await service.refs(id)).length,
    subjects((await service.search('type:commit tax')).commits)[0],
    (await service.compare(id, sides)).files.map(({ path }) => path),
    places((await service.changes(id, sides)).atRisk),
    (await service.diff(id, 'src/cart.js', sides)).hunks.length,
    (await service.diff(id, 'NOTES.md', sides)).after,
  ];
  const other = await service.settled((await service.addRef(id, 'v1')).id);
  const file = await service.exportIndex(other.id);
  await service.remove(other.id);
  const upload = { kind: 'upload', files: [['notes/é.txt', new File(['birch'], 'é.txt')]] };
  const uploaded = await service.settled((await service.addLocal(upload)).id);
  seen.blobs = [
    (await service.importIndex(file)).index.merkleRoot === other.index.merkleRoot,
    places((await service.search('"birch"', { repoId: uploaded.id })).hits),
  ];

  const controller = new AbortController();
  const aborted = codeOf(service.exportGraph(id, { signal: controller.signal }));
  controller.abort();
  seen.errors = [
    await aborted,
    await codeOf(service.search('total', { signal: controller.signal })),
    await codeOf(service.check('nothing')),
    await codeOf(service.search('total', { repoIds: ['nothing'] })),
    await codeOf(service.search('total', { limit: 'ten' })),
    await codeOf(service.configure(id, { colour: 'red' })),
    await codeOf(service.readFile(id, 'nothing.js')),
    await codeOf(service.addLocal({ kind: 'folder', location: 'relative' })),
  ];
  await service.remove((await service.addSample()).id);
  await service.start();
  await service.checkSoon();
  seen.repos = (await service.repos()).length;
  seen.events = ['changed', 'progress'].filter((type) => events.has(type));
  stopListening();
  const cutOff = codeOf(service.exportGraph(id));
  await service.close();
  seen.closed = [await cutOff, await codeOf(service.repos())];
  // A page's own calls are tested with the page.
  const ofPage = /^(addFolder|addUpload|addArchive|offlineReady|call|closed)$/;
  seen.unused = Object.keys(given).filter((name) => !used.has(name) && !ofPage.test(name));
  return JSON.parse(JSON.stringify(seen));
}

const inPage = (page, url) => page.evaluate(`(${contract})(window.tidemark, ${JSON.stringify(url)})`);

const TRANSPORTS = {
  'one thread': async ({ url }) => contract((await startEngine()).service, url),
  'a page’s workers': async ({ url, page, site }) => page.goto(site.url).then(() => inPage(page, url)),
  'the daemon’s socket': ({ url }) => {
    process.env.XDG_CACHE_HOME = commandLine().env.XDG_CACHE_HOME;
    return new DaemonClient().use((service) => contract(service, url));
  },
  'a page on the daemon': async ({ url, page }) => {
    await page.goto((await commandLine().json('open')).url);
    return inPage(page, url);
  },
};

let firstSeen;

for (const [name, run] of Object.entries(TRANSPORTS)) {
  test(`the service keeps its contract over ${name}`, async ({ page, site, host }) => {
    const source = story();
    const seen = await run({ url: host.serve(source), page, site });
    const matching = source
      .git('grep', '-c', 'items')
      .split('\n')
      .map((line) => Number(line.split(':')[1]));
    expect(seen).toMatchObject({
      preferences: true,
      refs: ['main', 4],
      index: [4, expect.any(String), 4, true],
      upkeep: [
        'current',
        0,
        4,
        [],
        3,
        [],
        9,
        'current',
        ['token'],
        ...Array(6).fill(null),
        { texts: 0, tokens: 0 },
        null,
      ],
      search: [
        { lines: matching.reduce((a, b) => a + b), files: matching.length, isCapped: false },
        expect.arrayContaining(matching),
        { length: 2 },
      ],
      ranked: expect.stringMatching(/^src\/cart.js:/),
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
      ],
      blobs: [true, ['é.txt:1']],
      errors: [
        'cancelled',
        'cancelled',
        'unknown-repo',
        'unknown-repo',
        'bad-argument',
        'bad-argument',
        'unknown-file',
        'bad-argument',
      ],
      repos: 3,
      events: ['changed', 'progress'],
      closed: ['cancelled', 'cancelled'],
      unused: [],
    });
    firstSeen ??= seen;
    expect(seen).toEqual(firstSeen);
  });
}
