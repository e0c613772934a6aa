import { expect, test, vi } from 'vitest';
import { parser } from '../../../e2e/support/engine';
import { labels, openFolder } from '../../../e2e/support/graph';
import { PARSE_LIMITS } from './graph-reader';

test.each([
  [
    'store.ts',
    'interface Store {\n save(): void }\nclass Disk implements Store {\n save() {} }\nclass Fast extends Disk {}\nfunction use(s: Store) { s.save(); }',
    'Disk Fast',
  ],
  [
    'store.py',
    'class Store:\n def save(self): pass\nclass Disk(Store):\n def save(self): pass\nclass Fast(Disk): pass\ndef use(s: Store): s.save()',
    'Disk Fast',
  ],
  [
    'Store.java',
    'interface Store<T> {\n void save(T t); }\nclass Disk implements Store<String> {\n public void save(String t) {} }\nclass Fast extends Disk { void save(int a, int b) {} }\nclass App { void use(Store s) { s.save(null); } }',
    'Disk Fast',
  ],
  [
    'store.go',
    'package p; type Store interface {\n save() }\ntype Disk struct{}\nfunc (d *Disk) save() {}\ntype Fast struct{ Disk }\ntype Not struct{}\nfunc (n Not) save(a int) {}\nfunc use(s Store) { s.save() }',
    'Disk Fast',
  ],
  [
    'store.rs',
    'trait Store {\n fn save(&self); }\nstruct Disk; impl Store for Disk {\n fn save(&self) {} }\nimpl Store for String {}\nfn used(s: &dyn Store) { s.save(); }',
    'Disk String',
  ],
])('implementations in %s, which a call through the interface reaches', async (path, text, types) => {
  const { searcher, id } = await openFolder({ [path]: text });
  expect(labels((await searcher.symbol(id, 'Store')).implementations).join(' ')).toBe(types);
  expect(labels((await searcher.neighbourhood(id, path, 2)).implementations)).toEqual(['Disk.save']);
  expect(labels((await searcher.neighbourhood(id, path, 4)).impact)).toEqual([expect.stringMatching(/used?\?$/)]);
});

const SHOP = {
  'db.ts':
    'export interface Store { save(): void }\nexport class Disk implements Store {\n  save() { write(); }\n}\nexport function write() {}\nexport function unused() {}\n',
  'orders.ts':
    "import type { Store } from './db';\nexport class Order {\n  constructor(store: Store) { store.save(); }\n  cancel() { refund(); }\n}\nfunction refund() {}\n",
  'web.ts': "import { Order } from './orders';\nexport function post(store) {\n  return new Order(store);\n}\n",
  'web.test.ts': "import { post } from './web';\npost();\n",
};

test('a path goes through a constructor and an interface, and says when there is none', async () => {
  const { searcher, id } = await openFolder(SHOP);
  const { steps } = await searcher.callPath(id, 'post', 'write');
  expect(labels(steps)).toEqual(['post', 'Order', 'Order.constructor', 'Store.save', 'Disk.save?', 'write']);
  expect(steps[1].usedAt).toEqual({ path: 'web.ts', line: 3 });
  expect(await searcher.callPath(id, 'post', 'refund')).toEqual({
    steps: [],
    notices: [expect.stringMatching(/Only linked uses/)],
  });
  await expect(searcher.callPath(id, 'post', 'nope')).rejects.toMatchObject({ code: 'bad-argument' });
});

test('impact is summed up by file, states where it stops, and falls back on importers', async () => {
  const { searcher, id } = await openFolder(SHOP);
  const whole = await searcher.neighbourhood(id, 'db.ts', 5, { depth: 9 });
  expect(whole.affectedFiles.map(({ path, resolved, hasTests }) => [path, resolved, hasTests])).toEqual([
    ['db.ts', true, false],
    ['orders.ts', false, false],
    ['web.ts', false, false],
    ['web.test.ts', false, true],
  ]);
  expect(whole.notices).toEqual([]);
  expect((await searcher.neighbourhood(id, 'db.ts', 5, { depth: 2 })).notices).toEqual([
    expect.stringMatching(/stops after 2 steps/),
  ]);
  expect((await searcher.neighbourhood(id, 'db.ts', 6)).impact).toMatchObject([
    { path: 'orders.ts', resolved: false, isImporter: true },
  ]);
});

test('a change to code outside any symbol affects the importers, and one to a field its users', async () => {
  const files = {
    'setup.js': 'register(1);\nexport class Limits {\n  most = 1;\n}\n',
    'main.js': "import './setup.js';\n",
    'check.js': "import { Limits } from './setup.js';\nfunction check() { return new Limits().most; }\n",
  };
  const { searcher, engine, source, id } = await openFolder(files);
  source.write({ 'setup.js': files['setup.js'].replaceAll('1', '2') });
  await engine.update(id);
  const { symbols, affected } = await searcher.changes(id);
  expect(labels(symbols.modified)).toEqual(['Limits', 'Limits.most']);
  expect(labels(affected)).toEqual(['check', 'main.js?']);
});

test('the map puts a base below what extends it, whatever is imported for types or through the index', async () => {
  const { searcher, id } = await openFolder({
    'web/__init__.py': 'from .app import App\nfrom .ctx import Context\n',
    'web/app.py': 'from .base import Base\nfrom .ctx import Context\nclass App(Base): pass\n',
    'web/ctx.py': 'from . import VERSION\nfrom .base import Base\nclass Context: pass\n',
    'web/base.py': 'import typing as t\nif t.TYPE_CHECKING:\n    from .app import App\nclass Base:\n    app: App\n',
  });
  const { edges, otherEdges } = await searcher.folderMap(id);
  const arrows = (all) =>
    all.map(({ from, to, why = '' }) => `${from} ${to} ${why}`.replace(/web\/|\.py/g, '').trim()).sort();
  expect(arrows(edges)).toEqual(['__init__ app', 'app base', 'app ctx', 'ctx base']);
  expect(arrows(otherEdges)).toEqual(['__init__ ctx implied', 'base app type-only', 'ctx __init__ package-index']);
});

const many = (count, edit = '') =>
  Object.fromEntries(
    Array.from({ length: count }, (_, i) => [
      `m${i}.js`,
      `export function run() { return ${i}${edit}; }\nexport function go${i}() { run(); }\n`,
    ]),
  );

test('changes parse each file once, however many define the name, and can be aborted', async () => {
  const scopes = vi.fn((file, text) => parser.scopes(file, text));
  const { searcher, engine, source, id } = await openFolder(many(60), { parser: { scopes } });
  source.write(many(60, ' + 1'));
  await engine.update(id);

  const stopped = new AbortController();
  scopes.mockImplementationOnce((file, text) => stopped.abort() ?? parser.scopes(file, text));
  await expect(searcher.changesAgainst(id, 'previous', { signal: stopped.signal })).rejects.toMatchObject({
    name: 'AbortError',
  });
  expect(scopes).toHaveBeenCalledTimes(1);
  expect((await searcher.changes(id)).affected).toHaveLength(60);
  expect(scopes).toHaveBeenCalledTimes(120);
});

test('past the limit on parsing, lines are listed as not parsed, and the answer says so', async ({
  onTestFinished,
}) => {
  const original = { ...PARSE_LIMITS };
  onTestFinished(() => Object.assign(PARSE_LIMITS, original));
  PARSE_LIMITS.default = 200;
  const { searcher, id } = await openFolder(many(10));
  const { definitions, references, unlinked, notices } = await searcher.symbol(id, 'run');
  expect([definitions.length, references.length]).toEqual([10, 3]);
  expect(unlinked.map(({ why }) => why)).toEqual(Array(7).fill('not-parsed'));
  expect(notices).toEqual([expect.stringMatching(/^7 files were not parsed/)]);
});

test('the lines of overrides are marked, since a rename must touch them', async () => {
  const { searcher, id } = await openFolder({
    'a.py': 'class Base:\n  def open(self): pass\nclass Disk(Base):\n  def open(self): pass\nDisk().open()\nopen()\n',
  });
  const { unlinked } = await searcher.symbol(id, 'Base.open');
  expect(unlinked.map(({ line, isOverride }) => [line, isOverride])).toEqual([
    [4, true],
    [5, true],
    [6, undefined],
  ]);
});

test('a decorator is a part of its function, and a lazy import a possible caller', async () => {
  const { searcher, id } = await openFolder({
    'a.py': 'def cached(f): pass\n@cached\ndef load(): pass\n',
    'Page.tsx': 'export default function Page() {}',
    'App.tsx': "const Lazy = lazy(() => import('./Page'));",
  });
  expect(labels((await searcher.neighbourhood(id, 'a.py', 1)).callers)).toEqual(['load']);
  expect((await searcher.neighbourhood(id, 'Page.tsx', 1)).callers).toMatchObject([
    { path: 'App.tsx', isImporter: true },
  ]);
});

test('bad arguments are refused with their cause', async () => {
  const { searcher, id } = await openFolder({ 'src/a.py': 'def f(): pass\n' });
  for (const [ask, cause] of [
    [() => searcher.symbol(id, ' '), /name of a symbol/],
    [() => searcher.exportGraph(id, { signal: 1 }), /signal/],
    [() => searcher.neighbourhood(id, 'src/a.py', 'abc'), /line/],
    [() => searcher.neighbourhood(id, 'src/a.py', 99), /no line 99/],
    [() => searcher.folderMap(id, 'nope'), /No indexed file is in nope/],
  ])
    await expect(ask()).rejects.toThrow(cause);
  expect((await searcher.folderMap(id, 'src/')).nodes).toHaveLength(1);
});

test('a chain of overrides is listed whole, although it is deeper than the stack', async () => {
  const line = (_, i) => `class C${i} ${i > 0 ? `extends C${i - 1} ` : ''}{ ${i % 7 === 3 ? '' : 'step() {}'} }\n`;
  const { service, id } = await openFolder({ 'chain.js': Array.from({ length: 7000 }, line).join('') });
  expect((await service.symbol(id, 'C0.step')).implementations).toHaveLength(5999);
});
