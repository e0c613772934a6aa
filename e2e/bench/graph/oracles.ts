/** What each language's own tools say a name stands for. Each gives `{ path, line, name, targets }`, with targets as `path:line`. */
import { execFileSync } from 'node:child_process';
import { join } from 'node:path';
import { rustUses } from './oracles/rust';
import { typescriptUses } from './oracles/typescript';

const beside = (name) => join(import.meta.dirname, 'oracles', name);

const program =
  (command, ...args) =>
  (folder, paths) =>
    execFileSync(command, args, { cwd: folder, input: JSON.stringify(paths), encoding: 'utf8', maxBuffer: 2 ** 29 })
      .split('\n')
      .flatMap((line) => (line ? JSON.parse(line) : []));

export const ORACLES = [
  {
    tool: 'the TypeScript compiler',
    // Fixtures and templates are programs of their own, which cannot be compiled as one.
    takes: (path) => /\/src\/.*(?<!\.d)\.ts$/.test(`/${path}`) && !/__tests|playground|template-|examples\//.test(path),
    uses: typescriptUses,
  },
  { tool: 'Jedi', takes: (path) => path.endsWith('.py'), uses: program('python3', beside('uses.py')) },
  { tool: 'go/types', takes: (path) => path.endsWith('.go'), uses: program('go', 'run', beside('uses.go')) },
  { tool: 'rust-analyzer', takes: (path) => path.endsWith('.rs'), uses: rustUses },
  {
    tool: 'javac',
    takes: (path) => path.endsWith('.java'),
    uses: program('java', '--add-exports=jdk.compiler/com.sun.tools.javac.tree=ALL-UNNAMED', beside('Uses.java')),
  },
];
