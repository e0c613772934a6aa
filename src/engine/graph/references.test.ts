import { expect, test } from 'vitest';
import { labels, openFolder } from '../../../e2e/support/graph';

/**
 * A line that has the name says what it is in a comment: `=def`, `=certain`, `=likely`, or the reason that it is not
 * linked. Every line that has the name must say so, and no other may be listed.
 */
async function check(name, files) {
  const { searcher, id } = await openFolder(files);
  const { definitions, references, unlinked } = await searcher.symbol(id, name);
  const found = Object.fromEntries([
    ...unlinked.map(({ path, line, why }) => [`${path}:${line}`, why]),
    ...references.map(({ path, line, resolved }) => [`${path}:${line}`, resolved ? 'certain' : 'likely']),
    ...definitions.map(({ path, line }) => [`${path}:${line}`, 'def']),
  ]);
  const marked = Object.entries(files).flatMap(([path, text]) =>
    text
      .split('\n')
      .flatMap((line, i) =>
        / =[a-z-]+( -->)?$/.test(line) ? [[`${path}:${i + 1}`, /=([a-z-]+)( -->)?$/.exec(line)[1]]] : [],
      ),
  );
  expect(found).toEqual(Object.fromEntries(marked));
}

test.each([
  [
    'a function that is passed as a value, and a parameter that hides it',
    'format',
    {
      'format.js': 'export function format(n) {} // =def',
      'app.js': `import { format } from './format.js'; // =certain
app.use(format); // =certain
items.map(format); // =certain
const all = { format }; // =certain
function other(format) { // =other-symbol
  return format(1); // =other-symbol
}
// format is slow =comment
log('format'); // =string
thing.format(); // =ambiguous`,
      'README.md': 'Call format. =not-parsed',
    },
  ],
  [
    'a constant in arithmetic',
    'rate',
    { 'tax.js': 'const rate = 2; // =def\nconst tax = (n) => n * rate; // =certain' },
  ],
  [
    'a decorator',
    'setupmethod',
    {
      'pkg/scaffold.py': 'def setupmethod(f):  # =def\n    return f\n',
      'pkg/app.py':
        'from .scaffold import setupmethod  # =certain\nclass App:\n    @setupmethod  # =certain\n    def route(self): pass\n',
    },
  ],
  [
    'a method through self, a base, an annotation and a constructor',
    'Base.ensure_sync',
    {
      'base.py':
        'class Base:\n    def ensure_sync(self, f): pass  # =def\nclass Other:\n    def ensure_sync(self): pass  # =other-symbol\n',
      'app.py': `from base import Base, Other
class App(Base):
    def run(self, other: Other, maybe: "Base | None"):
        wrap(self.ensure_sync)  # =certain
        other.ensure_sync()  # =other-symbol
        maybe.ensure_sync(1)  # =certain
        self.inner = Base()
    def again(self):
        self.inner.ensure_sync(1)  # =certain
`,
    },
  ],
  [
    'a member that is assigned to an object, called on this',
    'app.set',
    {
      'application.js': `var app = exports = module.exports = {};
app.set = function set(key) {}; // =def
app.init = function init() {
  this.set('etag'); // =certain
};`,
      'response.js': `var res = Object.create(null);
res.set = // =other-symbol
res.header = function header() {};
res.send = function () { this.set('type'); }; // =other-symbol`,
    },
  ],
  [
    'a getter that a helper defines',
    'req.fresh',
    {
      'request.js': `var req = {};
defineGetter(req, 'fresh', function () {}); // =def
defineGetter(req, 'stale', function () { return !this.fresh; }); // =certain`,
    },
  ],
  [
    'a package with a member’s name',
    'res.send',
    {
      'response.js': `var send = require('send'); // =other-symbol
var res = {};
res.send = function send(body) {}; // =def
res.sendFile = function (path) { return send(path); }; // =other-symbol`,
    },
  ],
  [
    'a method as a value, and a namesake on a library’s type',
    'Mux.Get',
    {
      'mux.go': `package chi
import "sync"
type Mux struct { pool *sync.Pool }
func (mx *Mux) Get() {} // =def
func (mx *Mux) serve() {
	mx.pool.Get() // =other-symbol
	handle(mx.Get) // =certain
}`,
      'mux_test.go': 'package chi\nfunc use() { for _, m := range []*Mux{} { m.Get() } } // =certain',
    },
  ],
  [
    'a written qualifier',
    'Buffer::from_err',
    {
      'src/lib.rs': `mod other;
pub struct Buffer;
impl Buffer {
    fn from_err() -> Self { Buffer } // =def
    fn again() { Self::from_err(); } // =certain
}
fn main() { other::Json::from_err(); } // =other-symbol`,
      'src/other.rs': `pub struct Json;
impl Json { pub fn from_err() {} } // =other-symbol
fn go() { crate::Buffer::from_err(); } // =certain`,
    },
  ],
  [
    'a re-export under another name',
    'parseRows',
    {
      'csv.js': 'export function parseRows() {} // =def',
      'index.js': "export { parseRows as readCsv } from './csv.js'; // =certain",
      'app.js': "import { readCsv as read } from './index.js'; // =certain\nread(); // =certain",
    },
  ],
  [
    'a default export',
    'parseRows',
    {
      'csv.js': 'export default function parseRows() {} // =def',
      'app.js': "import read from './csv.js'; // =certain\nread(); // =certain",
    },
  ],
  [
    'a default export that is passed on',
    'parseRows',
    {
      'csv.js': 'function parseRows() {} // =def\nexport { parseRows as default }; // =certain',
      'index.js': "export { default } from './csv.js'; // =certain",
      'app.js': "import read from './csv.js'; // =certain\nread(); // =certain",
    },
  ],
  [
    'a macro’s arguments',
    'depth',
    { 'main.rs': 'fn depth() -> u8 { 1 } // =def\nfn show() { println!("{}", depth()); } // =certain' },
  ],
  [
    'a function that a macro defines',
    'get',
    {
      'lib.rs': `macro_rules! handler {
    ($name:ident) => { pub fn $name() {} };
}
handler!(get); // =def
fn route() { get(); } // =certain`,
    },
  ],
  [
    'both scripts of a Vue file, and its template',
    'total',
    {
      'sum.js': 'export function total() {} // =def',
      'Cart.vue': `<script>
import { total } from './sum.js'; // =certain
total(); // =certain
</script>
<script setup>
total(); // =certain
</script>
<template><p>{{ total() }}</p> <!-- =likely -->
<p>The total</p></template> <!-- =not-parsed -->`,
    },
  ],
  [
    'an alias that no indexed file maps, in Svelte and Astro',
    'countStock',
    {
      'src/lib/stock.ts': 'export function countStock() {} // =def',
      'src/routes/page.svelte': `<script lang="ts">
import { countStock } from '$lib/stock'; // =likely
countStock(); // =likely
</script>`,
      'src/pages/index.astro': `---
import { countStock } from '../lib/stock'; // =certain
countStock(); // =certain
---`,
    },
  ],
  [
    'a field through declared types, literals and patterns',
    'Options.port',
    {
      'options.ts': `export interface Options { port: number } // =def
export interface Address { port: number } // =other-symbol
export class Server {
  constructor(private options?: Options) {}
  all(): Promise<Options[]> {}
  async run(address: Address) {
    this.options?.port; // =certain
    address.port; // =other-symbol
    for (const { port: first } of await this.all()); // =certain
    new Server({ port: 80 }); // =certain
  }
}`,
    },
  ],
  [
    'an enum’s member in a switch',
    'Tone.RED',
    {
      'Tone.java': 'enum Tone { RED } // =def\nenum Wine { RED } // =other-symbol',
      'App.java': `class App { void paint(Tone tone, Wine wine) {
  switch (tone) { case RED: break; } // =certain
  switch (wine) { case RED: break; } // =other-symbol
} }`,
    },
  ],
  [
    'a test double, which is no rival',
    'Store.flushAll',
    {
      'store.py':
        'class Store:\n    def flushAll(self): pass  # =def\ndef close(thing):\n    thing.flushAll()  # =likely\n',
      'tests/test_store.py': [1, 2, 3, 4]
        .map((n) => `class Fake${n}:\n    def flushAll(self): pass  # =other-symbol\n`)
        .join(''),
    },
  ],
  [
    'a call through an interface',
    'Disk.save',
    {
      'store.ts': `interface Store { save(): void } // =other-symbol
class Disk implements Store { save() {} } // =def
class Cloud implements Store { save() {} } // =other-symbol
const any = (store: Store) => store.save(); // =likely
const cloud = (store: Cloud) => store.save(); // =other-symbol`,
    },
  ],
  [
    'a map’s keys',
    'Dog.speak',
    {
      'pets.py':
        'class Dog:\n    def speak(self): pass  # =def\nclass Cat: pass\ndef all(d: dict[Dog, Cat]):\n    for k in d: k.speak()  # =certain\n    for k, v in d.items(): k.speak()  # =certain\n',
      'Pets.java':
        'class Dog { void speak() {} } // =def\nclass App { void all(Map<Dog, App> m) { m.forEach((k, v) -> k.speak()); } } // =certain',
    },
  ],
  [
    'a default value, which is not the only type',
    'Dog.speak',
    {
      'pets.py':
        'class Dog:\n    def speak(self): pass  # =def\nclass Cat:\n    def speak(self): pass  # =other-symbol\ndef hear(pet=Cat()):\n    pet.speak()  # =ambiguous\n',
    },
  ],
  [
    'a field after a macro among a struct’s fields',
    'opts_s.count',
    {
      'u.h':
        'struct a_s {\n  UV_A\n};\n\nUV_EXTERN int f(int a);\n\ntypedef struct opts_s {\n  int count; // =def\n} opts_t;',
      'a.c': '#include "u.h"\nvoid g(opts_t* o) { o->count = 1; } // =certain',
    },
  ],
  [
    'what a library gives for a type argument',
    'Age',
    {
      'Row.cs':
        'class Row { public int Age; } // =def\nclass App { int A(Services s) { return s.Get<Row>().Age; } } // =ambiguous',
    },
  ],
  [
    'a closure’s shorthand, and an extension of a library’s type',
    'postIt',
    {
      'a.swift':
        'extension NotificationCenter { func postIt() {} } // =def\nfunc f() { NotificationCenter.default.postIt() } // =likely\nfunc g(l: [Thing]) { l.forEach { $0.postIt() } } // =likely',
    },
  ],
  [
    'an import that leads to no file',
    'tap',
    {
      'button.ios.js': 'export function tap() {} // =def',
      'app.js': "import { tap } from './button'; // =likely\ntap(); // =likely",
      'other.js': "import { tap } from 'rxjs'; // =other-symbol",
    },
  ],
  [
    'CommonJS under another name',
    'pad',
    {
      'c.js': 'function pad() {} // =def\nmodule.exports = { format: pad }; // =certain',
      'd.js': "const { format } = require('./c'); // =certain\nformat(); // =certain",
    },
  ],
  [
    'a store of Svelte',
    'count',
    {
      'store.js': 'export const count = writable(0); // =def',
      'App.svelte':
        "<script>\nimport { count } from './store'; // =certain\n$: twice = $count * 2; // =certain\n</script>\n<p>{$count}</p> <!-- =likely -->",
    },
  ],
  [
    'a fixture of pytest',
    'client',
    {
      'tests/conftest.py': '@pytest.fixture\ndef client(): pass  # =def\n',
      'tests/web/test_a.py': 'def test_a(client): pass  # =likely\n',
    },
  ],
  [
    'Deref',
    'speak',
    {
      'lib.rs':
        'struct Dog; impl Dog { fn speak(&self) {} } // =def\nstruct W(Dog); impl std::ops::Deref for W { type Target = Dog; }\nfn f(w: W) { w.speak(); } // =certain',
    },
  ],
  [
    'an interface that a class fits without saying so',
    'Service.load',
    {
      'a.ts':
        'class Service { load() {} } // =def\ninterface Loader { load(): void } // =other-symbol\nconst go = (l: Loader) => l.load(); // =ambiguous',
    },
  ],
  [
    'a lambda with a receiver, and a template',
    'Dog.bark',
    {
      'a.kt':
        'class Dog {\n  val bark = 1 // =def\n}\nclass Other {\n  val bark = 2 // =other-symbol\n  fun g(d: Dog) {\n    d.apply { println("$bark") } // =certain\n  }\n}',
    },
  ],
  [
    'a symbol of Ruby that names a method',
    'check',
    { 'a.rb': 'class A\n  before_save :check # =likely\n  def check; end # =def\nend' },
  ],
  [
    'code that is nested too deeply to walk',
    'deep',
    { 'a.js': `function deep() {} // =def\nx = deep() + // =likely\n${'1 +\n'.repeat(600)}1;` },
  ],
  [
    'an inherited member',
    'App.route()',
    { 'a.py': 'class Base:\n    def route(self): pass  # =def\nclass App(Base): pass\nApp().route()  # =certain\n' },
  ],
  [
    'a name in a module',
    'helpers.url_for',
    { 'helpers.py': 'def url_for(): pass  # =def\n', 'b.py': 'def url_for(): pass  # =other-symbol\n' },
  ],
  [
    'an extension method of C#',
    'Shout',
    {
      'Text.cs': 'static class Text { public static void Shout(this string s) {} } // =def',
      'App.cs': 'class App { void Run(string s) { s.Shout(); } } // =likely',
    },
  ],
  [
    'a prototype and a macro’s body in C',
    'start',
    {
      'loop.h': 'int start(void); // =certain\n#define GO() start() // =likely',
      'loop.c': '#include "loop.h"\nint start(void) { return 0; } // =def',
      'main.c': '#include "loop.h"\nint main() { return start(); } // =certain',
    },
  ],
])('%s', (_, name, files) => check(name, files));

test.each([
  ['shapes.h', 'struct Square : Shape { int edge; };', 'type Square, field Square.edge'],
  ['kiln.h', 'class CLAY_API Kiln { public: int fire() { return 1; } };', 'class Kiln, method Kiln.fire'],
  ['test-tcp.c', 'TEST_IMPL(tcp_close) {\n  return 0;\n}', 'function tcp_close'],
  ['ids.rs', 'define_id!(pub struct UserId);', 'type UserId'],
])('what %s defines', async (path, text, expected) => {
  const { searcher, id } = await openFolder({ [path]: text });
  const { symbols } = await searcher.exportGraph(id);
  expect(
    labels(symbols)
      .map((label, i) => `${symbols[i].kind} ${label}`)
      .join(', '),
  ).toBe(expected);
});

test('go-to-definition passes through re-exports, and finds nothing for a local', async () => {
  const { searcher, id } = await openFolder({
    'csv.js': 'export function parseRows() {}',
    'index.js': "export { parseRows as readCsv } from './csv.js';",
    'app.js': "import { readCsv } from './index.js';\nreadCsv();\n(parseRows) => parseRows;",
  });
  expect(await searcher.definitionAt(id, 'app.js', 2, 3)).toMatchObject([
    { name: 'parseRows', path: 'csv.js', resolved: true },
  ]);
  expect(await searcher.definitionAt(id, 'app.js', 3, 17)).toEqual([]);
});

test('an overload is chosen by its arguments', async () => {
  const { searcher, id } = await openFolder({
    'Out.java':
      'class Out {\n void put(int n) {}\n void put(String s) {}\n void a() { put(1); }\n void b() { put("x"); }\n}',
  });
  expect(labels((await searcher.neighbourhood(id, 'Out.java', 3)).callers)).toEqual(['Out.b']);
});
