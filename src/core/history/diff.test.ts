import fc from 'fast-check';
import { expect, test } from 'vitest';
import { runGit, tempFolder, writeFiles } from '../../../e2e/support/git';
import { diffTexts } from './diff';

/** With context, since git takes a shortcut without. */
function gitsHunks(before, after) {
  const folder = tempFolder();
  writeFiles(folder, { a: before, b: after });
  let output = '';
  try {
    runGit(folder, ['diff', '--no-index', '-U1000000', 'a', 'b']);
  } catch (error) {
    output = error.stdout;
  }
  const marks = output.replace(/^.*?\n@@[^\n]*\n/s, '').replace(/^(.).*\n/gm, (_, mark) => (mark === '\\' ? '' : mark));
  return [...marks.matchAll(/[-+]+/g)].map(({ 0: run, index }) => {
    const count = (text, pattern) => text.match(pattern)?.length ?? 0;
    const above = marks.slice(0, index);
    return {
      before: count(above, /[- ]/g),
      removed: count(run, /-/g),
      after: count(above, /[+ ]/g),
      added: count(run, /\+/g),
    };
  });
}

const line = (distinct) =>
  fc.oneof(
    fc.constantFrom('', '', '}', '  }', '\tif (a) {', '    return;', 'f() {'),
    fc.nat(distinct).map((n) => `${' '.repeat(2 * (n % 3))}call(${n});`),
  );
const text = (rows, hasEnd) => rows.join('\n') + (hasEnd && rows.length > 0 ? '\n' : '');

test('an edited text has the hunks that git finds', () =>
  fc.assert(
    fc.property(
      fc.array(line(300), { maxLength: 80, size: 'max' }),
      fc.array(fc.tuple(fc.nat(80), fc.nat(12), fc.array(line(300), { maxLength: 25 }), fc.boolean()), {
        maxLength: 5,
      }),
      fc.tuple(fc.boolean(), fc.boolean()),
      (rows, edits, ends) => {
        const edited = edits.reduce(
          (now, [at, gone, come, repeats]) =>
            now.toSpliced(at, ...(repeats ? [0, ...now.slice(at, at + gone)] : [gone, ...come])),
          rows,
        );
        const [before, after] = [text(rows, ends[0]), text(edited, ends[1])];
        expect(diffTexts(before, after)).toEqual(gitsHunks(before, after));
      },
    ),
    { seed: 1, numRuns: 300 },
  ));

test('so has a rewritten one, where git settles for a good path', () => {
  const texts = fc.sample(fc.array(line(400), { minLength: 1500, maxLength: 2500 }), { seed: 2, numRuns: 4 });
  for (const [i, rows] of texts.slice(1).entries()) {
    const [before, after] = [text(texts[i], true), text(rows, true)];
    expect(diffTexts(before, after)).toEqual(gitsHunks(before, after));
  }
});
