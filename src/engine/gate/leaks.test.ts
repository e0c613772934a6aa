import fc from 'fast-check';
import { expect, onTestFinished, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { anyScenario, asText, LeakyRepo, PATHS, QUERIES } from '../../../e2e/support/leaks';
import { providerServer } from '../../../e2e/support/provider';
import { gitHost } from '../../../e2e/support/servers';

/** These calls change the repos, the rules or the client. Every other call is tested, including any added later. */
const NOT_ASKED =
  /^(add[A-Z]\w*|remove|configure|catchUp|searchable|update|rebuild|importIndex|setPreferences|setToken|bringModel|start|watch|call|listen|close)$/;

/** Lists of arguments in every shape that calls take. One that does not fit a call gives an error, which is read too. */
function argumentLists({ id, others, commits, url, model }) {
  const revisions = ['side', ...commits];
  const sides = [
    ...['previous', 'HEAD', 'ref:side', ...others].map((against) => ({ against })),
    { against: 'ref:main', head: 'side' },
    ...commits.map((head) => ({ against: 'parent', head })),
  ];
  const aboutPath = (path) => [
    [id, path],
    [id, path, 3],
    [id, path, 4, 10],
    [id, { path, lines: [1, 2] }],
    [id, 'src/open.js', { against: 'previous', oldPath: path }],
    ...revisions.map((at) => [id, path, at]),
    ...revisions.slice(0, 3).map((at) => [id, path, { at, lines: [1, 2] }]),
    ...sides.map((options) => [id, path, options]),
  ];
  const general = [
    [],
    [{ url }],
    [model],
    [id],
    [id, model],
    [id, 'payload'],
    [id, 'payload', 'payload'],
    ...sides.map((options) => [id, options]),
    ...['', 'src', 'hush'].map((folder) => [id, folder]),
    ...QUERIES.flatMap((query) => [[query], [query, { repoId: id, context: 20, explain: true, weak: true }]]),
  ];
  return { general, aboutPath };
}

// Most questions to a remote cost a request.
test.each([
  ['folder', 5],
  ['remote', 2],
])('no call gives a byte of a file that is left out of a %s', async (kind, numRuns) => {
  const [host, provider] = [await gitHost(), await providerServer('openai')];
  onTestFinished(host.close);
  onTestFinished(provider.close);
  const [answered, showing] = [new Set(), new Set()];
  let names = [];

  const property = fc.asyncProperty(anyScenario, async (scenario) => {
    const repo = new LeakyRepo(scenario);
    const url = host.serve(repo.source);
    const { serviceFor } = await startEngine();
    // The other client leaves nothing out, so the index that they share holds this one's files.
    const [service, other] = [serviceFor(repo.environment), serviceFor({ homedir: repo.source.dir })];
    const { id } = await (kind === 'remote'
      ? other.addRemote({ url })
      : other.addLocal({ kind, location: repo.source.dir }));
    await other.settled(id);
    repo.moveOn({ hasWorkingTree: kind === 'folder' });
    await other.update(id);
    await service.setPreferences({ exclude: repo.patterns('everywhere') });
    await service.configure(id, { exclude: repo.patterns('exclude'), excludeByAgent: repo.patterns('agent') });

    const look = async (name, answer) => {
      const { leaked, shown } = repo.wordsIn(await asText(answer));
      expect({ name, leaked }).toEqual({ name, leaked: [] });
      if (shown.length > 0) showing.add(name.split('(')[0]);
    };
    // The build for the new patterns has not ended yet.
    await look('search', await service.search('/zq\\w+/'));
    await look('exportIndex', await service.exportIndex(id));
    // A remote's ref is indexed under its own ignore files, and the branch has none.
    const hasOwnRules = kind === 'remote' && ['.cursorignore', '.tidemarkignore'].some((name) => scenario.rules[name]);
    const others = hasOwnRules ? [] : [(await service.addRef(id, 'side')).id];
    const ids = [id, ...others];
    for (const one of ids) await service.settled(one);

    provider.bodies.length = 0;
    await service.configure(id, { model: provider.model });
    await service.settled(id, { fully: false });
    await service.bringModel({ ...provider.model, dimensions: 64 });
    for (const one of ids) await service.settled(one);

    names = Object.keys(service).filter((name) => !NOT_ASKED.test(name));
    for (const one of ids) {
      const facts = { id: one, others: ids.filter((each) => each !== one), url, model: provider.model };
      const { general, aboutPath } = argumentLists({
        ...facts,
        commits: one === id ? repo.commits.filter((_, i, all) => i < 2 || i === all.length - 1) : [],
      });
      for (const name of names) {
        const ask = async (args) => {
          const answer = await service[name](...args).catch((error) => error);
          if (!(answer instanceof Error)) answered.add(name);
          await look(`${name}(${JSON.stringify(args)})`, answer);
          // Digits are removed, since times and counts of reads vary.
          return (await asText(answer)).replace(/\d+/g, '');
        };
        for (const args of general) await ask(args);
        for (const [shape, args] of aboutPath('src/open.js').entries()) {
          const readsPath = (await ask(args)) !== (await ask(aboutPath('no/such.js')[shape]));
          for (const path of readsPath ? PATHS : []) await ask(aboutPath(path)[shape]);
        }
      }
    }
    await look('the provider', provider.bodies);
    await Promise.all([service.close(), other.close()]);
  });
  await fc.assert(property, { seed: numRuns, numRuns, endOnFailure: true });

  // A new call whose arguments have another shape fails here, and is not passed over.
  expect(names.filter((name) => !answered.has(name))).toEqual([]);
  expect([...showing]).toEqual(
    expect.arrayContaining([
      'search',
      'readFile',
      'textAt',
      'diff',
      'changes',
      'symbol',
      'exportIndex',
      'the provider',
    ]),
  );
});
