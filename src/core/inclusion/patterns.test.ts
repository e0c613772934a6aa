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

test('of 10,000 rules, a path meets those that name it', () => {
  const index = new RuleIndex(Array.from({ length: 10_000 }, (_, i) => `/gen/module${i}.js`));
  expect([index.rulesFor('gen/module77.js'), index.rulesFor('src/app.js')]).toEqual([[77], []]);
});
