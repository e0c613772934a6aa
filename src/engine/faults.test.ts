/** Faults at chosen moments, with cards and automatic updates on. Those that only a browser has are in e2e/soak. */
import { afterAll, expect, test, vi } from 'vitest';
import { contents } from '../../e2e/soak/contents';
import { Project, STAMPS, seeded } from '../../e2e/soak/project';
import { engineOver, searcherOver, startEngine } from '../../e2e/support/engine';
import { cutPack, gitHost, isFetch } from '../../e2e/support/servers';
import { Analyser } from './analysis/analyser';

const host = await gitHost();
afterAll(host.close);
vi.spyOn(console, 'warn').mockImplementation(() => {});

const ROUNDS = Number(process.env.FAULT_ROUNDS ?? 3);
const TABLES = ['snapshotRoots', 'treeNodes', 'segmentFiles', 'vectorFiles', 'cards', 'missing', 'fileStats'];
const never = () => new Promise(() => {});

/** One more tab over the same storage. Once killed it does nothing more, and its locks come free, as a dead tab's do. */
async function openTab(ports) {
  const tab = { isDead: false, beforeWrite: (_writes) => {} };
  const killed = new Promise((resolve) => {
    tab.kill = () => resolve((tab.isDead = true));
  });
  const whileAlive =
    (call) =>
    (...args) =>
      tab.isDead ? never() : call(...args);
  const locking =
    (hold) =>
    (name, ...rest) => {
      const args = rest.map((arg) =>
        typeof arg === 'function' ? () => (tab.isDead ? killed : Promise.race([arg(), killed])) : arg,
      );
      return hold(name, ...args).then(whileAlive((result) => result));
    };
  const write = async (writes) => {
    await tab.beforeWrite(writes);
    return whileAlive(ports.store.write)(writes);
  };
  const store = {
    ...Object.fromEntries(Object.entries(ports.store).map(([name, call]) => [name, whileAlive(call)])),
    write,
  };
  const engine = engineOver({
    ...ports,
    store,
    analysers: new Analyser({ ...ports, store }),
    locks: { hold: whileAlive(locking(ports.locks.hold)), holdIfFree: whileAlive(locking(ports.locks.holdIfFree)) },
  });
  await engine.start();
  /** A check finds the change, and the update follows by itself. */
  const follow = async () => {
    const following = (await engine.repos()).map(({ id }) =>
      engine.check(id).then(() => engine.settled(id, { fully: true })),
    );
    await Promise.race([Promise.allSettled(following), killed]);
  };
  /** Acts at the `nth` write from now. */
  const atWrite = (nth, act) => {
    tab.beforeWrite = () => --nth === 0 && act();
  };
  return Object.assign(tab, { engine, follow, atWrite });
}

/** Each fault strikes while `tab` follows a change. With `losesData`, a search may report lost data. */
const FAULTS = {
  async 'a killed tab'({ tab, moment }) {
    tab.atWrite(moment, tab.kill);
    await tab.follow();
  },
  async 'a full disk'({ tab, moment }) {
    tab.beforeWrite = (writes) => {
      if (--moment <= 0 && writes.some(({ table, value }) => value && table !== 'repos'))
        throw new DOMException('full', 'QuotaExceededError');
    };
    await tab.follow();
  },
  async 'a connection cut in mid-pack'({ tab, random }) {
    const share = random.below(100) / 100;
    host.intercept = (_request, response, body) => void (isFetch(body) && cutPack(response, share));
    await tab.follow();
    host.intercept = undefined;
  },
  async 'an evicted table'({ tab, moment, random, ports: { store } }) {
    const table = random.pick(TABLES);
    tab.atWrite(moment, async () => store.write((await store.keys(table)).map((key) => ({ table, key }))));
    await tab.follow();
    return { losesData: true };
  },
  async 'an evicted clone'({ tab, moment, clones }) {
    tab.atWrite(moment, () => {
      for (const files of clones.values()) files.clear();
    });
    await tab.follow();
  },
  async 'two tabs, of which one dies'({ tab, moment, ports }) {
    const other = await openTab(ports);
    other.atWrite(moment, other.kill);
    await Promise.all([tab.follow(), other.follow()]);
    other.kill();
  },
};

test.each(Object.keys(FAULTS))(
  'after %s, answers come from one whole state, and an update equals a fresh build',
  async (fault) => {
    const random = seeded(Number(process.env.FAULT_SEED ?? 1) + fault.length);
    const project = new Project(random, 24);
    const url = host.serve(project.repo);
    const { ports, clones } = await startEngine({ cards: true });
    let tab = await openTab(ports);
    const repos = [
      await tab.engine.addRemote({ url }),
      await tab.engine.addLocal({ kind: 'folder', location: project.repo.dir }),
    ];
    await tab.engine.configure(repos[0].id, { autoUpdate: 'always' });
    await tab.follow();

    for (let round = 0; round < ROUNDS; round++) {
      project.change();
      const { losesData } = (await FAULTS[fault]({ tab, moment: 1 + random.below(14), random, ports, clones })) ?? {};
      tab.kill();
      for (const { id, source, index } of await ports.store.all('repos')) {
        const wholes = source.kind === 'folder' ? [...project.workingStates] : [project.stampsAt(index.commit)];
        const found = await searcherOver(ports)
          .search(STAMPS, { repoId: id, limit: 1000 })
          .then(
            ({ hits }) => String(hits.map(({ path, text }) => `${path}:${text}`).sort()),
            ({ code }) => code,
          );
        expect([...wholes, ...(losesData ? ['storage-damaged'] : [])]).toContain(found);
      }

      tab = await openTab(ports);
      const fresh = await startEngine({ cards: true });
      const expected = [await fresh.index(url), await fresh.addFolder(project.repo.dir)];
      for (const { id } of repos) expect((await tab.engine.update(id)).status).toBe('ok');
      for (const [i, { id }] of repos.entries()) {
        const [repo, searcher] = [await tab.engine.settled(id, { fully: true }), searcherOver(ports)];
        await searcher.waitForModels();
        expect(await contents(repo, tab.engine, searcher)).toEqual(
          await contents(expected[i], fresh.engine, fresh.searcher),
        );
        expect((await tab.engine.verify(id)).problems).toEqual([]);
      }
    }
    tab.kill();
  },
);
