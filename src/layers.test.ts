import { readdirSync, readFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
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

test('imports point one way', () => {
  const wrong = [];
  for (const [layer, allowed] of Object.entries(MAY_IMPORT)) {
    const files = readdirSync(join('src', layer), { recursive: true }).filter((file) =>
      /(?<!\.test)\.tsx?$/.test(file),
    );
    for (const file of files.map((name) => join('src', layer, name))) {
      for (const [, typeOnly, path] of readFileSync(file, 'utf8').matchAll(/^import (type )?[^;]*?'(\.[^']*)';/gm)) {
        if (path.endsWith('/package.json')) continue;
        const [target] = relative('src', join(dirname(file), path)).split('/');
        const usesEngineTypes = typeOnly && target === 'engine' && layer !== 'core';
        if (target !== layer && !allowed.includes(target) && !usesEngineTypes) wrong.push(`${file} imports ${path}`);
      }
    }
  }
  expect(wrong).toEqual([]);
});
