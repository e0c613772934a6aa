/** Questions during a build, which is held at chosen points. The oracles are git grep and the finished index. */
import { spawnSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { contents } from '../../../e2e/soak/contents';
import { engineOver, startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { expectExactAtEveryStop, linesOf, ONE_STAGE, realFiles, steppedEngine } from '../../../e2e/support/stages';

const ALL = 1000;
const messagesOf = ({ notes }) => notes.map(({ message }) => message).join();

function gitGrep(cwd, regex) {
  const env = { ...process.env, LC_ALL: 'C.UTF-8' };
  const { stdout } = spawnSync('git', ['grep', '--untracked', '-niPe', regex], { cwd, env, encoding: 'utf8' });
  return stdout.match(/^[^:\n]+:\d+/gm) ?? [];
}

async function held(files = realFiles(), ports = undefined) {
  const [repo, stepped] = [new TestRepo(files), await steppedEngine(ports)];
  const { id } = await stepped.service.addLocal({ kind: 'folder', location: repo.dir });
  await stepped.allow(id, 0);
  const untilText = async () => {
    while ((await stepped.stageOf(id)) === 'listing') await stepped.allow(id, 1);
  };
  return { ...stepped, repo, id, untilText };
}

test.each([1, 2, 3])(
  'exact answers equal a grep’s wherever a first build or a large update stops (seed %i)',
  async (seed) => {
    const stages = await expectExactAtEveryStop(seed, gitGrep);
    expect([...stages]).toEqual(
      expect.arrayContaining(seed === 3 ? ['listing', 'ended'] : ['listing', 'text', 'ended']),
    );
  },
);

test('a phrase has only the files that hold it analysed, and its filters rule out more', async () => {
  const { service, id, requests, allow } = await held();
  const urgentFiles = () => requests.splice(0).flatMap(({ isUrgent, files }) => (isUrgent ? files : [])).length;
  const { totalFiles } = await service.search('"escapeRegex" path:lib/query', { repoId: id });
  expect([totalFiles > 0, urgentFiles()]).toEqual([true, totalFiles]);
  await service.search('"escapeRegex" path:lib/query', { repoId: id });
  expect(urgentFiles()).toBe(0);
  expect((await service.search('"nowhere at all"', { repoId: id })).hits).toEqual([]);
  await allow(id, ALL);
});

test.each(['a/copy.js', 'z/copy.js'])(
  '%s is found and opened, though another path has the same content',
  async (path) => {
    const text = 'export const twice = 2;\n';
    const [searched, opened] = [
      await held({ 'a/copy.js': text, 'z/copy.js': text }),
      await held({ 'a/copy.js': text, 'z/copy.js': text }),
    ];
    expect(linesOf(await searched.service.search(`"twice" path:${path}`))).toEqual([`${path}:1`]);
    expect((await opened.service.readFile(opened.id, path)).text).toBe(text);
    for (const { engine, id } of [searched, opened]) await engine.cancel(id);
  },
);

const LANGUAGES = {
  'app/shop/__init__.py': '',
  'app/shop/base.py': 'class Base:\n    def save(self):\n        pass\n',
  'app/shop/cart.py': 'from .base import Base\n\nclass Cart(Base):\n    pass\n',
  'app/shop/use.py': 'from .cart import Cart\n\ndef run():\n    Cart().save()\n',
  'app/shop/other.py': 'class Disk:\n    def save(self):\n        pass\n\nDisk().save()\n',
  'app/a/Crate.java': 'package depot.core;\npublic class Crate { public void seal() {} }\n',
  'app/b/Dock.java': 'package depot.dock;\nimport depot.core.*;\nclass Dock { void load(Crate c) { c.seal(); } }\n',
  'app/go.mod': 'module example.com/app\n',
  'app/kiln/kiln.go': 'package kiln\n\nfunc Fire() {}\n',
  'app/main.go': 'package main\n\nimport "example.com/app/kiln"\n\nfunc main() { kiln.Fire() }\n',
  'app/web/glaze.js': 'export default function glaze() {}\n',
  'app/web/page.js': "import coat from './glaze.js';\ncoat();\n",
};

const QUESTIONS = {
  ...Object.fromEntries(
    ['remembered', 'Matcher.match', 'Base.save', 'seal', 'Fire', 'glaze', 'nothingHasThis'].map((name) => [
      `the uses of ${name}`,
      (service, id) => service.symbol(id, name),
    ]),
  ),
  'a definition at a place': (service, id) => service.definitionAt(id, 'app/shop/use.py', 4, 12),
  'a neighbourhood': (service, id) => service.neighbourhood(id, 'app/shop/base.py', 2),
  'a call path': (service, id) => service.callPath(id, 'main', 'Fire'),
  'a folder’s outline': (service, id) => service.outline(id, 'lib'),
  'a file': (service, id) => service.readFile(id, 'lib/hash.ts').then(({ upstream, ...file }) => file),
  'a symbol by its name': async (service, id) => (await service.findSymbols('quickHash', { repoId: id }))[0],
  'symbol:': (service, repoId) =>
    service.search('symbol:quick_hash', { repoId }).then(({ hits }) => hits.map(({ symbol }) => symbol)),
  'a part of a symbol': (service, repoId) =>
    service.search('symbol:ickHas', { repoId }).then(({ hits }) => hits.map(({ symbol }) => symbol)),
  'a name': (service, repoId) =>
    service.search('quickHash', { repoId }).then(({ hits: [{ path, symbol }] }) => [path, symbol]),
  'a negated phrase': (service, repoId) => service.search('"export class" -"#"', { repoId, limit: ALL }).then(linesOf),
};

const finished = await startEngine();
const { id: finishedId } = await finished.addFolder(new TestRepo({ ...realFiles(), ...LANGUAGES }).dir);
const withoutId = (answer, id) => JSON.stringify(answer).replaceAll(id, '');

test.each(Object.keys(QUESTIONS))(
  '%s: right after the listing, the answer is that of the finished index',
  async (name) => {
    const { service, id, stageOf, engine } = await held({ ...realFiles(), ...LANGUAGES });
    const expected = withoutId(await QUESTIONS[name](finished.service, finishedId), finishedId);
    expect(withoutId(await QUESTIONS[name](service, id), id)).toBe(expected);
    expect(await stageOf(id)).toBe('listing');
    await engine.cancel(id);
  },
);

test.each(['after the text stage', 'in a build of one pass'])(
  '%s, the answers are those of the finished index',
  async (when) => {
    const isText = when === 'after the text stage';
    const { service, id, untilText, engine } = await held(
      { ...realFiles(), ...LANGUAGES },
      isText ? {} : { sizes: ONE_STAGE },
    );
    if (isText) await untilText();
    for (const [name, ask] of Object.entries(QUESTIONS))
      expect([name, withoutId(await ask(service, id), id)]).toEqual([
        name,
        withoutId(await ask(finished.service, finishedId), finishedId),
      ]);
    await engine.cancel(id);
  },
);

test('a ranked search is partial in a page until the text stage ends, while a command waits for that', async () => {
  const { service, serviceFor, id, untilText, allow } = await held();
  const question = 'hide private keys with asterisks';
  expect(messagesOf(await service.search(question, { repoId: id }))).toMatch(/results are partial/);
  const command = serviceFor({});
  expect(await command.searchable(id, { isNew: true })).toMatchObject({
    index: null,
    freshness: { verdict: 'current' },
  });
  const waiting = command.search(question, { repoId: id });
  await untilText();
  for (const result of [await waiting, await service.search(question, { repoId: id })]) {
    expect(messagesOf(result)).toMatch(/^app is still being indexed, so the order may still improve\.$/);
    expect(result.hits.slice(0, 3).map(({ path }) => path)).toContain('lib/inclusion/private-keys.ts');
  }
  await allow(id, ALL);
  expect(await command.searchable(id)).toBeNull();
  expect(messagesOf(await command.search(question, { repoId: id }))).not.toMatch(/being indexed/);
});

test.each([false, true])('a deferred text stage runs only if a question comes (%s)', async (isAsked) => {
  const { service, allow, requests, stageOf } = await steppedEngine();
  const { id } = await service.addLocal({ kind: 'folder', location: new TestRepo(realFiles()).dir });
  const settled = service.settled(id, { defersTextStage: true });
  await allow(id, 0);
  expect(new Set(requests.map(({ stage }) => stage))).toEqual(new Set(['syntax']));
  if (isAsked) {
    await service.search('hide private keys with asterisks', { repoId: id });
    while ((await stageOf(id)) === 'listing') await allow(id, 1);
    expect(await stageOf(id)).toBe('text');
  }
  await allow(id, ALL);
  expect((await settled).index.files).toBe(Object.keys(realFiles()).length);
  expect(requests.some(({ stage }) => stage === 'text')).toBe(isAsked);
});

test('a client whose patience ends is told that its answer is partial', async () => {
  const { serviceFor, id, engine } = await held();
  const agent = serviceFor({});
  await agent.searchable(id, { isNew: true, patienceMs: 1 });
  expect((await agent.search('how are keys hidden', { repoId: id })).notes).toContainEqual({
    kind: 'too-slow',
    message: 'app is still being indexed, so results are partial.',
  });
  await engine.cancel(id);
});

test('a command sees an edit that was made during the build, and no file is parsed twice for it', async () => {
  const { serviceFor, repo, id, untilText, allow, engine, ports } = await held();
  await untilText();
  const command = serviceFor({});
  repo.write({ 'lib/hash.ts': null, 'lib/late.ts': 'export const lateArrival = 1;\n' });
  await command.searchable(id);
  expect(linesOf(await command.search('"lateArrival" OR "function quickHash"', { repoId: id }))).toEqual([
    'lib/late.ts:1',
  ]);
  await allow(id, ALL);
  const { index, lastBuild } = await engine.settled(id);
  expect(lastBuild.status).toBe('ok');
  expect(lastBuild.parsedFiles).toBeLessThanOrEqual(index.files + 1);
  expect((await ports.store.get('repos', id)).builds).toHaveLength(1);
});

test('another tab’s question is met by the tab that builds, and no client hears of it', async () => {
  const { ports, id, service, engine } = await held();
  const events = [];
  service.listen(({ type }) => events.push(type));
  expect(linesOf(await engineOver(ports).search('"function quickHash"', { repoId: id }))).toHaveLength(1);
  expect(events).not.toContain('wanted');
  expect(JSON.stringify(await ports.store.get('repos', id))).not.toContain('quickHash');
  await engine.cancel(id);
});

test('during a large update, a page ranks the old index until it can rank the new, and a cancel brings the old back', async () => {
  const files = realFiles();
  const { service, repo, id, allow, untilText, engine } = await held(files);
  await allow(id, ALL);
  repo.write(
    Object.fromEntries(Object.entries(files).map(([path, text]) => [path, text.replaceAll('export ', 'exposed ')])),
  );
  const updated = service.update(id);
  await allow(id, 0);
  const ranked = async () =>
    (await service.search('quick hash of text', { repoId: id })).hits.map(({ text }) => text).join();
  const count = async (query) => (await service.search(query, { repoId: id })).total.lines;
  expect([await count('"exposed function quickHash"'), await count('"export function quickHash"')]).toEqual([1, 0]);
  expect(await ranked()).not.toContain('exposed ');
  await untilText();
  expect(await ranked()).toContain('exposed ');
  await engine.cancel(id);
  expect((await updated).status).toBe('cancelled');
  expect([await count('"exposed function quickHash"'), await count('"export function quickHash"')]).toEqual([0, 1]);
});

test.each([1, 3, 5])('a build that ends after %i batches resumes to the index of a fresh build', async (batches) => {
  const { service, repo, id, allow, engine, ports, requests, settled } = await held();
  await service.symbol(id, 'quickHash');
  await allow(id, batches);
  await engine.cancel(id);
  const { draft } = await ports.store.get('repos', id);
  const stored = new Set(requests.splice(0).flatMap(({ files }) => files.map(({ key }) => key)));
  const updated = service.update(id);
  await allow(id, ALL);
  expect((await updated).status).toBe('ok');
  const again = requests.filter(({ files }) => files.every(({ key }) => stored.has(key)));
  expect([draft.running, again.length <= 2]).toEqual([undefined, true]);
  const fresh = await startEngine();
  expect(await contents(await settled(id), engine, engine)).toEqual(
    await contents(await fresh.addFolder(repo.dir), fresh.engine, fresh.engine),
  );
  await engine.compactionIdle();
  expect((await ports.store.keys('segmentFiles')).sort()).toEqual(
    (await ports.store.get('repos', id)).index.segments.sort(),
  );
});

test('a file that a running build finds to be unsearchable is named', async () => {
  const { service, id, engine } = await held({ ...realFiles(), 'lib/packed.js': `var needle=[${'1,'.repeat(9000)}];` });
  expect((await service.search('"var needle"', { repoId: id })).leftOut.files.map(({ path }) => path)).toEqual([
    'lib/packed.js',
  ]);
  await engine.cancel(id);
});

test('a large build that cannot fit in storage is refused before any file is analysed', async () => {
  const { service, requests, engine } = await steppedEngine({ freeBytes: async () => 100_000 });
  const { id } = await service.addLocal({ kind: 'folder', location: new TestRepo(realFiles()).dir });
  const { error } = (await engine.settled(id)).lastBuild;
  expect(error).toEqual({
    code: 'storage-full',
    message: expect.stringMatching(/needs about [\d.]+ [KM]B of storage, and 9\d.* KB is free/),
  });
  expect(requests).toEqual([]);
});
