import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { openFolder } from '../../../e2e/support/graph';

/** In each, `user` extends `Base` and calls `help` from `lib`; `decoy` has a namesake; a comment and a string name it too. */
test.each([
  [
    'ts',
    'src/lib/index.ts',
    'export class Base {}\nexport function help() {}',
    "import { Base, help as aid } from '@/lib';\nclass User extends Base { run() { aid(); return 'help()'; } } // help()",
    'export function help() {}',
    { 'tsconfig.json': '{ "compilerOptions": { "paths": { "@/*": ["./src/*"] } }, } // c' },
  ],
  [
    'js',
    'lib.js',
    'class Base {}\nfunction help() {}',
    "const { Base, help } = require('./lib');\nclass User extends Base { run() { return `help() ${help()}`; } } // help()",
    'function help() {}',
  ],
  [
    'tsx',
    'pkg/src/real.tsx',
    'export class Base {}\nexport function help() {}',
    "import * as lib from '@x/pkg';\nclass User extends lib.Base { run() { return <p>help() {lib.help()}</p>; } }",
    'export function help() {}',
    {
      'pkg/package.json': '{"name":"@x/pkg","main":"dist/index.js"}',
      'pkg/src/index.ts': "export * from './real.js';",
    },
  ],
  [
    'py',
    'src/pkg/lib.py',
    'class Base: pass\ndef help(): pass',
    'from pkg import lib\nfrom pkg.lib import Base\nclass User(Base):\n  def run(self):\n    lib.help("help()")  # help()\n',
    'def help(): pass',
    { 'src/pkg/__init__.py': '' },
  ],
  [
    'go',
    'lib/a.go',
    'package lib\ntype Base struct{}\nfunc help() {}',
    'package main\nimport "x.io/m/lib"\nfunc run(b lib.Base) { lib.help("help()") } // help()',
    'package other\nfunc help() {}',
    { 'go.mod': 'module x.io/m\n' },
  ],
  [
    'rs',
    'tools.rs',
    'pub trait Base {}\npub fn help() {}',
    'use crate::{tools::{Base, help}};\nimpl Base for User { fn run() { help("help()"); } } // help()',
    'fn help() {}',
  ],
  [
    'java',
    'a/Base.java',
    'package a;\nclass Base { static void help() {} }',
    'package b;\nimport a.Base;\nclass User extends Base { void run() { Base.help("help()"); } } // help()',
    'package c;\nclass Other { void help() {} }',
  ],
  [
    'c',
    'inc/lib.h',
    'typedef int Base;\nstatic int help() { }',
    '#include "inc/lib.h"\nint run(Base b) { help("help()"); } // help()',
    'int help() { }',
  ],
  [
    'cpp',
    'inc/lib.hpp',
    'class Base {};\ninline int help() { }',
    '#include <lib.hpp>\nclass User : public Base { int run() { help("help()"); } }; // help()',
    'int help() { }',
  ],
  [
    'cs',
    'Lib.cs',
    'namespace A;\nclass Base { static void help() {} }',
    'using A;\nnamespace B;\nclass User : Base { void run() { Base.help("help()"); } } // help()',
    'namespace C;\nclass Other { void help() {} }',
  ],
  [
    'scala',
    'Lib.scala',
    'package a\nclass Base\ndef help(): Int = 1',
    'package b\nimport a.{Base, help}\nclass User extends Base { def run() = help("help()") } // help()',
    'package c\ndef help(): Int = 1',
  ],
  [
    'rb',
    'tools.rb',
    'class Base; end\ndef help(a); end',
    "require_relative 'tools'\nclass User < Base\n  def run\n    help 'help()' # help()\n  end\nend",
    'def help; end',
  ],
  [
    'php',
    'Lib.php',
    '<?php\nnamespace A;\nclass Base { static function help() {} }',
    "<?php\nnamespace B;\nuse A\\Base;\nclass User extends Base { function run() { Base::help('help()'); } } // help()",
    '<?php\nnamespace C;\nclass Other { function help() {} }',
  ],
  [
    'kt',
    'Lib.kt',
    'package a\nopen class Base\nfun help() {}\n',
    'package b\nimport a.*\nclass User : Base() {\n  fun run() { help("help()") }\n} // help()\n',
    'package c\nfun help() {}\n',
  ],
  [
    'swift',
    'Sources/Lib/Lib.swift',
    'class Base {}\nfunc help() {}',
    'import Lib\nclass User: Base {\n  func run() { help("help()") }\n} // help()',
    'func help() {}',
  ],
])('references and imports in .%s', async (extension, libPath, lib, user, decoy, more = {}) => {
  const path = `user.${extension}`;
  const { searcher, id } = await openFolder({
    [libPath]: lib,
    [path]: user,
    [`other/decoy.${extension}`]: decoy,
    ...more,
  });
  const { definitions, references } = await searcher.symbol(id, 'help');
  expect(definitions).toHaveLength(2);
  expect(references.filter(({ kind }) => kind !== 'import')).toMatchObject([{ path, kind: 'call', resolved: true }]);
  expect(await searcher.definitionAt(id, path, references[0].line, references[0].column)).toMatchObject([
    { path: libPath, name: 'help' },
  ]);
  expect((await searcher.symbol(id, 'Base')).references[0]).toMatchObject({
    path,
    kind: /^(go|c)$/.test(extension) ? 'type' : 'inherits',
    resolved: true,
  });
  expect((await searcher.neighbourhood(id, libPath)).callers.map((caller) => caller.path)).toContain(path);
});

const CHAIN = {
  'db/store.js': 'export function save() {\n  return 1;\n}\n\nexport class Cache {\n  get() {}\n  evict() {}\n}\n',
  'app/orders.js':
    "import { save } from '../db/store.js';\nexport function place(cache) {\n  save();\n  cache.evict();\n}\n",
  'app/web.js': "import { place } from './orders.js';\nexport function post() {\n  place();\n}\n",
  'test/web.test.js': "import { post } from '../app/web.js';\ntest('posts', () => post());\n",
};
const names = (places) => places.map(({ name }) => name);

test('callers, callees, impact, the map and the export', async () => {
  const { searcher, id } = await openFolder(CHAIN);
  expect((await searcher.neighbourhood(id, 'app/orders.js', 2)).callees).toMatchObject([
    { name: 'save', resolved: true },
    { name: 'evict', resolved: false },
  ]);
  expect((await searcher.neighbourhood(id, 'db/store.js', 1)).impact).toMatchObject([
    { name: 'place', distance: 1, isTest: false },
    { name: 'post', distance: 2 },
    { path: 'test/web.test.js', distance: 3, isTest: true },
  ]);
  expect((await searcher.folderMap(id)).edges).toEqual([{ from: 'app', to: 'db', count: 1 }]);
  expect((await searcher.findSymbols('cche'))[0].name).toBe('Cache');
  const { symbols, references } = await searcher.exportGraph(id);
  expect(references.map(({ from, to }) => `${symbols[from]?.name} ${symbols[to].name}`)).toEqual([
    'undefined save',
    'place save',
    'place evict',
    'undefined place',
    'post place',
    'undefined post',
    'undefined post',
  ]);
});

test('changes name what was edited and not what moved, after a build and against HEAD', async () => {
  const { searcher, engine, source, id, addFolder } = await openFolder(CHAIN);
  source.write({
    'db/store.js': `import './log.js';\n\n\n${CHAIN['db/store.js'].replace('return 1', 'return 2').replace('  get() {}\n', '')}`,
    'db/log.js': 'export function log() {}',
  });
  await engine.update(id);
  const changes = await searcher.changes(id);
  expect(changes.files).toEqual({ added: ['db/log.js'], modified: ['db/store.js'], removed: [] });
  expect(Object.values(changes.symbols).map(names)).toEqual([['log'], ['save'], ['get']]);
  expect(changes.dependencies).toEqual({ added: [{ from: 'db/store.js', to: 'db/log.js' }], removed: [] });
  expect(names(changes.affected)).toEqual(['place', 'post', 'web.test.js']);
  expect((await searcher.diff(id, 'db/store.js')).before).toBe(CHAIN['db/store.js']);
  expect(await searcher.changes(id, { against: (await addFolder(new TestRepo(CHAIN).dir)).id })).toEqual(changes);

  const fresh = await startEngine();
  const again = await fresh.addFolder(source.dir);
  expect(await fresh.searcher.changes(again.id, { against: 'HEAD' })).toEqual(changes);
});
