/**
 * Makes every call of the service, and returns what it saw as plain data. A page runs these functions from their source
 * (`CONTRACT_SOURCE`), so they may use one another and nothing else of this module.
 */

function codeOf(call) {
  return call.then(
    () => 'no error',
    ({ code, message }) => message && code,
  );
}

function places(found) {
  return found.map(({ path, line, startLine }) => `${path}:${line ?? startLine}`);
}

function subjects(commits) {
  return commits.map(({ subject }) => subject.split(' ')[0]);
}

/** The service, and the names of its calls that have not been made yet. */
export function tracked(given) {
  const used = new Set();
  return {
    service: new Proxy(given, { get: (target, name) => used.add(name) && target[name] }),
    unused: () => Object.keys(given).filter((name) => !used.has(name)),
  };
}

/** The part that a team's server also answers. The repo is `story()`, just added. */
export async function reading(service, id) {
  const seen = {};
  const { index } = await service.settled(id);
  await service.prepare(id, { waitsForModels: true });
  seen.index = [index.files, index.merkleRoot, (await service.files(id)).length, (await service.storedBytes(id)) > 0];
  seen.records = [
    (await service.repos()).map(({ name }) => name),
    (await service.repoChanges()).changed.map(({ name }) => name),
    (await service.builds(id)).map(({ status }) => status),
    (await service.missing(id)).commits,
    await service.secrets(),
    (await service.preferences()).exclude,
    await (await service.exportIndex(id)).slice(0, 8).text(),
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
  seen.ranked = places((await service.search('is the cart empty')).hits)[0];
  const pasted = 'Error: boom\n    at total (/srv/src/cart.js:2:3)\n    at pay (/srv/checkout.js:4:10)';
  seen.pasted = [
    places((await service.search(pasted, { withHistory: false })).frames),
    (await service.contextFor(pasted)).includes('function total'),
  ];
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
    (await service.review(id, { branch: 'v1' })).comparison.files.map(({ path }) => path).sort(),
  ];
  seen.errors = [
    await codeOf(service.search('total', { repoIds: ['nothing'] })),
    await codeOf(service.search('total', { limit: 'ten' })),
    await codeOf(service.readFile(id, 'nothing.js')),
  ];
  await service.start();
  await service.checkSoon();
  return JSON.parse(JSON.stringify(seen));
}

/** What JSON over HTTP cannot carry: an infinite number, a signal, and the end of a connection. It closes the service. */
export async function connection(service, id) {
  const ranked = places((await service.search('is the cart empty', { limit: Number.POSITIVE_INFINITY })).hits)[0];
  const controller = new AbortController();
  const aborted = codeOf(service.exportGraph(id, { signal: controller.signal }));
  controller.abort();
  const aborts = [await aborted, await codeOf(service.search('total', { signal: controller.signal }))];
  const cutOff = codeOf(service.exportGraph(id));
  await service.close();
  return { ranked, aborts, closed: [await cutOff, await codeOf(service.repos())] };
}

/** Both downloads are held by the host until they are cancelled. */
async function cancelling(service, url, outside) {
  const { id } = await service.settled((await service.addRemote({ url })).id);
  await outside('holdDownloads');
  // On one thread the error is the signal's own, which gets its code only on the way to another.
  const history = service.history(id).catch(({ name, code }) => (name === 'AbortError' ? 'cancelled' : code));
  await outside('downloadBegun');
  await service.cancelHistory(id);
  const ofHistory = await history;
  await outside('push');
  await outside('holdDownloads');
  const update = service.update(id);
  await outside('downloadBegun');
  await service.cancel(id);
  const seen = [ofHistory, (await update).status];
  await service.remove(id);
  return seen;
}

/** The host gets a commit that only `catchUp` can have brought into the index, and only the first time. */
async function catchingUp(service, url, outside) {
  await outside('stopHolding');
  const { id, settings } = await service.addByAddress({ url }, 'mine');
  const { index } = await service.settled(id);
  await outside('push');
  await service.catchUp(id);
  const building = await service.searchable(id);
  const builds = await service.builds(id);
  await service.remove(id);
  return [settings.addresses, building, builds.map(({ status, commit }) => [status, commit === index.commit])];
}

/** `folder.location` is a path or a browser's handle. */
async function watching(service, { location, write }) {
  await write('before');
  const { id } = await service.settled((await service.addLocal({ kind: 'folder', location })).id);
  const found = await service.folderLocation(id);
  const text = async () => (await service.readFile(id, 'note.txt')).text;
  const seen = [found === location || (await found.isSameEntry(location)), await text()];
  await service.watch(id);
  // The call returns before the system's watcher is ready, so the edit is repeated, after longer than a watcher waits.
  for (let step = 0; step < 600 && (await text()) === 'before'; step++) {
    if (step % 60 === 0) await write('afterwards');
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  seen.push(await text());
  await service.remove(id);
  return seen;
}

/** `outside(name)` acts on the servers, which a page cannot reach by itself. */
export async function contract(given, { url, heldUrl, model }, outside, folder) {
  const { service, unused } = tracked(given);
  const events = new Set();
  const stopListening = service.listen(({ type }) => events.add(type));
  const seen = {};

  seen.preferences =
    (await service.setPreferences({ cardsPaused: true })).cardsPaused === (await service.preferences()).cardsPaused;
  seen.watching = await watching(service, folder);
  seen.cancelling = await cancelling(service, heldUrl, outside);
  seen.catchingUp = await catchingUp(service, heldUrl, outside);
  seen.refs = [await service.refMeantBy({ url }), (await service.refsAt({ url })).length];
  const { id } = await service.addRemote({ url });
  seen.reading = await reading(service, id);
  seen.upkeep = [
    (await service.check(id)).state,
    (await service.update(id)).parsedFiles,
    (await service.rebuild(id)).parsedFiles,
    (await service.verify(id)).problems,
    (await service.builds(id)).length,
    (await service.missing(id)).commits,
    (await service.configure(id, { checkEveryMinutes: 9 })).settings.checkEveryMinutes,
  ];
  seen.whenIdle = [
    await service.cancel(id),
    await service.cancelHistory(id),
    (await service.settled(id)).lastBuild.status,
  ];
  seen.ofRemote = [await service.folderLocation(id), await service.watch(id)];
  seen.secrets = [
    (await service.setToken(id, 'secret', { remember: true })).state,
    (await service.secrets()).map(({ kind }) => kind),
    await service.forgetSecret((await service.secrets())[0].id),
    await service.secrets(),
  ];
  seen.models = [
    await service.testModel({ provider: 'built-in' }),
    await codeOf(service.testModel({ ...model, key: 'wrong-key' })),
    await codeOf(service.testModel(model)),
    await outside('takeEmbedded'),
    await service.modelCost(id, { provider: 'built-in' }),
    await service.bringModel({ provider: 'built-in' }, []),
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
  seen.errors = [
    await codeOf(service.check('nothing')),
    await codeOf(service.configure(id, { colour: 'red' })),
    await codeOf(service.addLocal({ kind: 'folder', location: 'relative' })),
  ];
  await service.remove((await service.addSample()).id);
  seen.repos = (await service.repos()).length;
  seen.events = ['changed', 'progress'].filter((type) => events.has(type));
  stopListening();
  seen.connection = await connection(service, id);
  // A page's own calls are tested with the page.
  seen.unused = unused().filter((name) => !/^(addFolder|addUpload|addArchive|offlineReady|call|closed)$/.test(name));
  return JSON.parse(JSON.stringify(seen));
}

export const CONTRACT_SOURCE = [
  codeOf,
  places,
  subjects,
  tracked,
  reading,
  connection,
  cancelling,
  catchingUp,
  watching,
  contract,
].join('\n');
