import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { WEB_APP } from '../../../e2e/support/samples';
import { sum } from '../../core/collections';

const DISCOUNT = `def apply_discount(cart, coupon):
    if coupon.expired:
        return cart.total
    return cart.total - coupon.amount`;
const source = new TestRepo({
  ...WEB_APP,
  'shop/pricing.py': `import decimal\n\n\n${DISCOUNT}\n\n\ndef shipping(cart):\n    return 5\n`,
  'tests/test_pricing.py': 'def test_discount():\n    assert apply_discount(cart, coupon) == cart.total\n',
  'uv.lock': 'name = "werkzeug"\n',
  'notes.txt': 'werkzeug\n',
});
const { service, addFolder } = await startEngine();
await addFolder(source.dir);

const REPORT = `The total is "negative" OR zero after a coupon (path:checkout)

<!-- Please say what the session cookie was, and how you signed it. -->
With -X POST and a /large/ coupon, the "total to pay" drops below zero.

\`\`\`python
>>> apply_discount(cart, Coupon(amount=500))
-480
\`\`\``;

test('a report has no operators, and its first hit is the whole function, with a score that adds up', async () => {
  const { readAs, hits, notes } = await service.search(REPORT, { explain: true });
  expect([readAs, notes]).toEqual(['text', []]);
  expect(hits[0]).toMatchObject({ path: 'shop/pricing.py', symbol: 'apply_discount', startLine: 4, text: DISCOUNT });
  for (const { score, why } of hits) expect(sum(why.map(({ points }) => points))).toBeCloseTo(score, 4);
  const page = await service.search(REPORT, { offset: 1, limit: 1, explain: true });
  expect([page.hits, page.hasMore]).toEqual([hits.slice(1, 2), hits.length > 2]);
});

test('filters narrow a report, and one with none of the code’s words is still answered', async () => {
  const paths = async (text) => [...new Set((await service.search(text)).hits.map(({ path }) => path))];
  expect(await paths(`${REPORT}\nis:test lang:python`)).toEqual(['tests/test_pricing.py']);
  expect(await paths('Automobile\n\nvehicle')).toContain('src/garage.py');
});

test('100 KB are read to their end, and more is refused, as is a query that would have to be cut', async () => {
  const log = `${'09:26:53 INFO heartbeat ok\n'.repeat(3700)}  File "/x/shop/pricing.py", line 6, in apply_discount\n`;
  expect((await service.search(log)).frames).toMatchObject([{ path: 'shop/pricing.py', line: 6 }]);
  await expect(service.search(log + log)).rejects.toMatchObject({
    code: 'too-large',
    message: expect.stringContaining('102,400'),
  });
  await expect(service.search(`"${'a'.repeat(2000)}" -is:test`)).rejects.toMatchObject({ code: 'too-large' });
});

test('context has the commit, paths and whole functions, within its budget', async () => {
  const heading = `# app at ${source.git('rev-parse', 'HEAD')}`;
  const first = `${heading}\n\nshop/pricing.py:4-7\n\`\`\`python\n${DISCOUNT}\n\`\`\``;
  expect(await service.contextFor(REPORT, { maxTokens: 70 })).toBe(first);
  expect(await service.contextFor(REPORT)).toContain('test_discount');
  expect(await service.contextFor(REPORT, { maxTokens: 10 })).toBe('');
});

test.each([
  ['"apply_discount(" lang:go', 'lang:go', '"apply_discount("', '2 matches without lang:go'],
  ['"coupon" NOT "cart"', 'NOT "cart"', '"coupon"', '4 matches without NOT "cart"'],
  [
    '"expired shipping" lang:python',
    '"expired shipping"',
    'expired shipping lang:python',
    '2 matches without the quotes',
  ],
  [
    'Error: coupon expired lang:rust',
    'lang:rust',
    'Error: coupon expired',
    expect.stringContaining('without lang:rust'),
  ],
])('%j is empty because of %s', async (typed, condition, query, label) => {
  const { hits, wider } = await service.search(typed);
  expect([hits, wider]).toMatchObject([[], [{ query, condition, label }]]);
});

test('a filter that asks for a file which is left out says why', async () => {
  const { notes, wider } = await service.search('werkzeug path:uv.lock');
  expect(notes[0].message).toBe('uv.lock is left out of the index. Lock file of a package manager.');
  expect(wider).toMatchObject([{ query: 'werkzeug' }]);
});
