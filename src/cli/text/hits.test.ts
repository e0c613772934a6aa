import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openFolder } from '../../../e2e/support/graph';
import { budgetOf } from './budget';
import { hitsText } from './hits';

const steps = (name, count) => Array.from({ length: count }, (_, i) => `        self.${name}_${i}(token)`).join('\n');
const FILES = {
  'ctx.py': `class AppContext:
    def pop(self, exc):
        """Pop the context.

${Array.from({ length: 12 }, (_, i) => `        Paragraph ${i} of the story of a token.`).join('\n')}
        """
${steps('before', 25)}
        self.teardown_callbacks.run(token)
${steps('after', 5)}

    def teardown_later(self):
        return self.callbacks
`,
  ...Object.fromEntries(
    Array.from({ length: 40 }, (_, i) => [`m${i}.py`, `def use_${i}(token):\r\n${steps('step', 3)}\r\n`]),
  ),
};
const { searcher } = await openFolder(FILES);

test('an excerpt has the qualified name, the signature and the matching code, and names the file’s other symbols', async () => {
  const text = hitsText(await searcher.search('run the teardown callbacks in pop', { limit: 1 }), budgetOf(110));
  expect(text).toMatch(/^ctx.py:\d+-\d+ AppContext.pop\n2\tdef pop\(self, exc\):\n…\n/);
  expect(text).toContain('43\t    self.teardown_callbacks.run(token)');
  expect(text).toContain('Also AppContext.teardown_later, line 50');
  expect(text).not.toContain('Paragraph');
});

test('within any budget, every line is the file’s own, and what is left out is said', () =>
  fc.assert(
    fc.asyncProperty(
      fc.constantFrom('token step', '"token"'),
      fc.integer({ min: 1, max: 300 }),
      fc.integer({ min: 40, max: 3000 }),
      async (query, limit, tokens) => {
        const result = await searcher.search(query, { limit });
        const text = hitsText(result, budgetOf(tokens));
        expect(text.length).toBeLessThanOrEqual(budgetOf(tokens).characters);
        let path;
        const shown = new Set();
        for (const row of text.split('\n')) {
          path = /^(\w+\.py):/.exec(row)?.[1] ?? path;
          const [, line, code] = /^(?:\w+\.py:)?(\d+)(?:\t|: )(.*)/.exec(row) ?? [];
          if (line) expect(FILES[path].split('\n')[line - 1].trim()).toBe(code.trim());
          if (line) shown.add(`${path} ${line}`);
        }
        const isShown = ({ path, startLine, endLine }) =>
          Array.from({ length: endLine - startLine + 1 }, (_, i) => `${path} ${startLine + i}`).some((key) =>
            shown.has(key),
          );
        expect(/to keep within/.test(text)).toBe(!result.hits.every(isShown));
      },
    ),
    { seed: 1, numRuns: 60 },
  ));

test.each(['pop', 'AppContext.pop', 'symbol:pop'])(
  '%s shows the function’s code before its docstring',
  async (query) => {
    const text = hitsText(await searcher.search(query, { limit: 1 }), budgetOf(100));
    expect(text).toMatch(/^ctx.py:.* AppContext.pop\n/);
    expect(text).toContain('self.before_0(token)');
    expect(text).not.toContain('Paragraph');
  },
);

test('uses past the limit are not called weak', async () => {
  expect(hitsText(await searcher.search('step_1', { limit: 3 }), budgetOf(1000))).toMatch(
    /A higher limit gives more hits\.\)$/,
  );
});

test('a signature of several lines is shown whole, also above a later part of its function', async () => {
  const head = ['def deliver(', '    parcel,', '    note="(",', '    *,', '    retries=3,', ') -> Receipt:'];
  const { searcher } = await openFolder({
    'post.py': `${head.join('\n')}\n${steps('walk', 40).replaceAll('        ', '    ')}\n    ring_doorbell()\n`,
  });
  const text = hitsText(await searcher.search('ring the doorbell', { limit: 1 }), budgetOf(150));
  expect(text).toContain(`${head.map((row, i) => `${i + 1}\t${row}`).join('\n')}\n…\n`);
  expect(text).toContain('47\t    ring_doorbell()');
});

test('a hit that grows over a later one leaves its place to the next', async () => {
  const calls = Array.from({ length: 36 }, (_, i) => `    relay(${i})`).join('\n');
  const users = Array.from({ length: 4 }, (_, i) => [`u${i}_test.py`, `def check_${i}():\n    relay(0)\n`]);
  const { searcher } = await openFolder({ 'relay.py': `def relay(n):\n${calls}\n`, ...Object.fromEntries(users) });
  const { hits, hasMore } = await searcher.search('relay', { limit: 3 });
  expect([hits.map(({ endLine }) => endLine), hasMore]).toEqual([[37, 2, 2], true]);
});
