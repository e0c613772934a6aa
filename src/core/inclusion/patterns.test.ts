import fc from 'fast-check';
import ignore from 'ignore';
import { expect, test } from 'vitest';
import { Patterns } from './patterns';
import { RuleIndex } from './rule-index';

const NAMES = ['src', 'Build', 'a.log', 'out.d', 'é', 'x y', 'cache'];
const joined = (piece, by) => fc.array(piece, { minLength: 1, maxLength: 3 }).map((all) => all.join(by));
const anyRule = fc
  .tuple(
    fc.constantFrom('', '', '!', '/', '#'),
    joined(fc.constantFrom(...NAMES, '*', '**', '*.log', 'b?ild', '[bB]uild', 'x\\ y', 'cach[!x]'), '/'),
    fc.constantFrom('', '', '/', ' '),
  )
  .map((parts) => parts.join(''));

test('with only the rules that the index gives, a path has the verdict that all rules give', () =>
  fc.assert(
    fc.property(
      fc.array(anyRule),
      joined(fc.constantFrom(...NAMES), '/'),
      fc.boolean(),
      fc.boolean(),
      (rules, path, isFolder, ignorecase) => {
        const { ignored, unignored } = ignore({ ignorecase })
          .add(rules)
          .test(isFolder ? `${path}/` : path);
        const match = Patterns.of(rules.join('\n'), '', '', ignorecase).match(path, isFolder);
        expect(match?.ignored).toBe(ignored || unignored ? ignored : undefined);
      },
    ),
    { seed: 1, numRuns: 3000 },
  ));

test('paths that follow one another have the verdicts and the rules that the library gives', () => {
  const letters = [...'aaaB.+-#! é$'];
  const anyPath = joined(joined(fc.constantFrom(...letters), ''), '/');
  const syntax = '* * ** **/ /** ? / [ab] [!a] [.-a] [a/] [ ] \\ ! # \r'.split(' ');
  // A rule is one of the paths with syntax put in, so that it often matches.
  const anyEdit = fc.tuple(fc.nat(8), fc.nat(2), fc.constantFrom('', ' ', 'b', ...syntax));
  const edits = fc.array(fc.tuple(fc.nat(), fc.array(anyEdit, { maxLength: 3 })), { maxLength: 4 });
  const paths = fc.array(fc.tuple(anyPath, fc.boolean()), { minLength: 4 });
  const edited = (rule, [at, cut, put]) => rule.slice(0, at) + put + rule.slice(at + cut);
  fc.assert(
    fc.property(edits, paths, fc.boolean(), (edits, paths, ignorecase) => {
      const text = edits.map(([nth, all]) => all.reduce(edited, paths[nth % paths.length][0])).join('\n');
      const patterns = Patterns.of(text, '', '', ignorecase);
      const library = ignore({ ignorecase, allowRelativePaths: true }).add(
        text.split(/\r?\n/).filter((line) => line.trim()),
      );
      for (const [path, isFolder] of paths.flatMap((one) => [one, [`${one[0]}/x`, false], [`${one[0]}/y`, true]])) {
        const { ignored, unignored, rule } = library.test(isFolder ? `${path}/` : path);
        const expected = ignored || unignored ? { ignored, rule: rule?.pattern ?? '', from: '' } : undefined;
        expect(patterns.match(path, isFolder)).toEqual(expected);
      }
    }),
    { seed: 1, numRuns: Number(process.env.RUNS ?? 2000) },
  );
});

test('of 10,000 rules, a path meets those that name it', () => {
  const index = new RuleIndex(Array.from({ length: 10_000 }, (_, i) => `/gen/module${i}.js`));
  expect([index.rulesFor('gen/module77.js'), index.rulesFor('src/app.js')]).toEqual([[77], []]);
});
