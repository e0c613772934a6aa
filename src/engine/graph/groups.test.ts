import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runGit } from '../../../e2e/support/git';
import { openFolder } from '../../../e2e/support/graph';

const NAMES = ['run', 'Job', 'x'];

/** `@` is a name. Pieces of any language go into files of every other, so many do not parse. */
const PIECES = [
  'function @() { @(); }',
  'class @ extends @ { @() { this.@; } }',
  "import { @ as @ } from './a.js';",
  'export const @ = { @, @: 1 };',
  'def @(@):\n    return @.@',
  'class @(@):\n    @ = "@"',
  'from b import @',
  'func (@ *@) @() { @.@() }',
  'type @ struct { @ @ }',
  'fn @() { println!("{@}", @()); }',
  'impl @ for @ { fn @(&self) {} }',
  'class @ { @ @(@ @) { return new @(); } }',
  '#define @(a) @(a)',
  'def @\n  @@.@\nend',
  '<?php function @($@) { $this->@; }',
  '// @',
  '# @',
  '/* @\n@ */',
  '`@ ${@}`',
  '<script>@()</script>{{ @ }}',
  '$@ @é _@ @_ @-@',
  '@(',
  '"@',
  '}',
  '\r',
  `${'a '.repeat(200)}@`,
];
const PATHS = [
  'a.js',
  'b.py',
  'c.ts',
  'd.go',
  'e.rs',
  'F.java',
  'g.c',
  'h.cpp',
  'I.cs',
  'j.rb',
  'k.php',
  'L.kt',
  'M.scala',
  'N.swift',
  'O.vue',
  'p.lua',
  'q.md',
  'r.json',
];

const anyPiece = fc
  .tuple(fc.constantFrom(...PIECES), fc.array(fc.constantFrom(...NAMES), { minLength: 6, maxLength: 6 }))
  .map(([piece, names]) => piece.replaceAll('@', () => names.pop()));
const anyFiles = fc.record(
  Object.fromEntries(
    PATHS.map((path) => [path, fc.array(anyPiece, { maxLength: 12 }).map((pieces) => `${pieces.join('\n')}\n`)]),
  ),
);

test('the groups of a name add up to git grep -w, and no line is in two', () =>
  fc.assert(
    fc.asyncProperty(anyFiles, async (files) => {
      const { searcher, id, source } = await openFolder({ ...files, 'all.txt': NAMES.join(' ') });
      const lineOf = ({ path, line }) => `${path}:${line}`;
      for (const name of NAMES) {
        const grepped = runGit(source.dir, ['grep', '-nwF', name]).match(/^[\w.]+:\d+(?=:)/gm);
        const whole = await searcher.symbol(id, name);
        const answers = [{ ...whole, own: whole.definitions }];
        for (const { path, line } of whole.definitions.slice(0, 3)) {
          const one = await searcher.neighbourhood(id, path, line, { name });
          answers.push({ ...one, own: [one.place] });
        }
        for (const { own, references, unlinked } of answers) {
          // A reference by another name is on a line that git does not find.
          const linked = new Set(
            [...own, ...references.filter((one) => grepped.includes(lineOf(one)) || one.name === name)].map(lineOf),
          );
          expect([...linked, ...unlinked.map(lineOf)].sort()).toEqual(grepped.toSorted());
        }
      }
    }),
    { seed: 1, numRuns: Number(process.env.GROUP_RUNS ?? 12), endOnFailure: true },
  ));
