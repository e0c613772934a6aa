/** The imports of every file under src, read with TypeScript's parser: `import`, `export … from` and `import()`. */
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { ts } from '@ts-morph/common';
import { expect, test } from 'vitest';

/** What each layer may import values from. Any layer but core may also use the engine's types. */
const MAY_IMPORT = {
  core: [],
  engine: ['core'],
  threads: ['core'],
  adapters: ['engine', 'threads', 'core'],
  service: ['threads', 'core'],
  client: ['service', 'threads', 'core'],
  text: ['core'],
  ui: ['client', 'text', 'core'],
  daemon: ['service', 'adapters', 'engine', 'threads', 'core'],
  relay: ['core'],
  team: ['text', 'daemon', 'service', 'adapters', 'engine', 'threads', 'core'],
  cli: ['team', 'daemon', 'relay', 'service', 'adapters', 'core'],
  'vscode/host': ['vscode', 'cli', 'daemon', 'service', 'core'],
  'vscode/view': ['vscode', 'ui', 'client', 'service', 'core'],
  chrome: ['ui', 'client', 'service', 'core'],
};

const SOURCES = readdirSync('src', { recursive: true })
  .filter((name) => /(?<!\.test)\.tsx?$/.test(name))
  .map((name) => join('src', name))
  .sort();

/** `import { type A }` is not type-only, since it still loads the module. */
function importsIn(file, text) {
  const imports = [];
  const visit = (node) => {
    const add = (path, isTypeOnly) => {
      if (path && ts.isStringLiteralLike(path)) imports.push({ path: path.text, isTypeOnly: Boolean(isTypeOnly) });
    };
    if (ts.isImportDeclaration(node)) add(node.moduleSpecifier, node.importClause?.isTypeOnly);
    else if (ts.isExportDeclaration(node)) add(node.moduleSpecifier, node.isTypeOnly);
    else if (ts.isImportTypeNode(node)) add(node.argument.literal, true);
    else if (ts.isCallExpression(node) && node.expression.kind === ts.SyntaxKind.ImportKeyword)
      add(node.arguments[0], false);
    ts.forEachChild(node, visit);
  };
  visit(ts.createSourceFile(file, text, ts.ScriptTarget.Latest));
  return imports;
}

/** Those of the project's own files. `target` is the file, or the path as written if that is no source file. */
function ownImportsOf(file) {
  return importsIn(file, readFileSync(file, 'utf8')).flatMap(({ path, isTypeOnly }) => {
    if (!/^[.#]/.test(path) || path.endsWith('/package.json')) return [];
    const stem = path.startsWith('#') ? join('src', path.slice(1)) : join(dirname(file), path);
    const target = ['.ts', '.tsx', '/index.ts', '/index.tsx'].map((end) => stem + end).find(existsSync) ?? stem;
    return [{ target, isTypeOnly }];
  });
}

/** One circle for each import that closes one, in a depth-first walk. */
function circlesIn(graph) {
  const [circles, trail, visited] = [[], [], new Set()];
  const visit = (file) => {
    if (trail.includes(file)) circles.push([...trail.slice(trail.indexOf(file)), file].join(' → '));
    if (visited.has(file)) return;
    visited.add(file);
    trail.push(file);
    for (const target of new Set(graph.get(file))) visit(target);
    trail.pop();
  };
  for (const file of graph.keys()) visit(file);
  return circles;
}

const IMPORTS = new Map(SOURCES.map((file) => [file, ownImportsOf(file)]));

test.each([
  ["import { a } from './a';", false],
  ["import './a';", false],
  ["import { type A } from './a';", false],
  ["export { a } from './a';", false],
  ["export * from './a';", false],
  ["const load = () => import('./a');", false],
  ["import type { A } from './a';", true],
  ["export type { A } from './a';", true],
  ["let a: typeof import('./a');", true],
])('%s is seen as an import', (text, isTypeOnly) => {
  expect(importsIn('b.ts', `// import('./comment')\n${text}`)).toEqual([{ path: './a', isTypeOnly }]);
});

test('imports point one way', () => {
  const wrong = [];
  for (const [layer, allowed] of Object.entries(MAY_IMPORT)) {
    const files = SOURCES.filter((file) => file.startsWith(join('src', layer) + sep));
    expect(files, layer).not.toEqual([]);
    for (const file of files) {
      for (const { target, isTypeOnly } of IMPORTS.get(file)) {
        const [top] = relative('src', target).split(sep);
        const usesEngineTypes = isTypeOnly && top === 'engine' && layer !== 'core';
        if (top !== layer && !allowed.includes(top) && !usesEngineTypes) wrong.push(`${file} imports ${target}`);
      }
    }
  }
  expect(wrong).toEqual([]);
});

test('a circle is found, and two ways to one file are not one', () => {
  const graph = { a: ['b', 'c'], b: ['d'], c: ['d', 'e'], e: ['a'] };
  expect(circlesIn(new Map(Object.entries(graph)))).toEqual(['a → c → e → a']);
});

test('no files import one another in a circle, not even for types', () => {
  const graph = new Map([...IMPORTS].map(([file, imports]) => [file, imports.map(({ target }) => target)]));
  expect(circlesIn(graph)).toEqual([]);
});
