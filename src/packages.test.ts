import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { devDependencies } from '../package.json';

test('every package that is imported is declared', () => {
  const files = execFileSync('git', ['ls-files', '*.ts', '*.tsx'], { encoding: 'utf8' }).trim().split('\n');
  const imports = /^(?:import|(?:import|export|\})[^'`\n]* from) '([@a-z][^':]*)';$|\bimport\('([@a-z][^':]*)'\)/gm;
  // Tests quote other projects' code.
  const code = (file) => readFileSync(file, 'utf8').replace(/`[^`]*`/g, '');
  const names = files
    .flatMap((file) => [...code(file).matchAll(imports)])
    .map(([, plain, late]) => /^(@[^/]+\/)?[^/]+/.exec(plain ?? late)[0])
    // The editor provides this module, so only its types can be installed.
    .map((name) => (name === 'vscode' ? '@types/vscode' : name));
  expect(names).toContain('onnxruntime-web');
  expect(names.filter((name) => !(name in devDependencies))).toEqual([]);
});
