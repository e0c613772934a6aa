import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';
import { functionsFile } from '../../../e2e/support/samples';

const { service, addFolder } = await startEngine();
await addFolder(
  new TestRepo({
    'view.js': `// Failed to lookup view "x" in views directory "y"
const quote = /["']/;
function render(name, dirs) {
  const err = new Error('Failed to lookup view "' + name + '" in views ' + dirs.join('", "'));
  log(\`took \${end - start} ms to render \${names.get('a')}\`);
}
`,
    'test/view.test.js': `it('fails', () => expect(err).toBe('Failed to lookup view "cart" in views directory "/srv"'));\n`,
    'README.md': 'You may see "the cart of ada is not open any more".\n',
    'cart.py': `def close(cart):
    """Logs "the cart of ada is not open any more"."""
    raise ValueError(
        f"the cart of {cart.owner!r} is "
        "not open any more"
    )
    log.warning("%(n)d items weigh %.2f kg", n, kg)
`,
    'store.go': `package store

var ErrNoStock = errors.New("item is out of stock")

func Take(id int) error {
\tif id == 0 {
\t\treturn ErrNoStock
\t}
\treturn fmt.Errorf("cannot reserve item %d: %w", id, err)
}
`,
    'Reader.cs': `class Reader {
  void Read() {
    throw Create("Error converting value {0} to type '{1}'.".FormatWith(value, type));
    throw new Exception(Strings.Order_TooLate);
  }
}
`,
    'Strings.resx':
      '<root>\n  <data name="Order_TooLate" xml:space="preserve">\n    <value>Order {0} came after &quot;{1}&quot;</value>\n  </data>\n</root>\n',
    'messages.properties': "cart.empty=The cart of {0} can''t be paid\n",
    'Pay.java': 'class Pay {\n  void pay() {\n    throw new Refusal(text("cart.empty", owner));\n  }\n}\n',
    'port.rs': 'fn open<\'a>(port: &\'a str) {\n    bail!("port {port} is \\\n        taken by {:?}", other);\n}\n',
    'tax.rb': 'def tax\n  raise "no tax rate for #{rates["default"]} in this region"\nend\n',
    'mail.php':
      '<?php\nfunction mail_to($to) {\n  error_log(\'could not mail \' . $to->name . " after $tries tries");\n}\n',
    'stock.py': 'def take(name):\n    raise KeyError(f"找不到商品{name}，请稍后重试")\n',
    'status.js': "const REFUSED = 'connection refused';\n",
    Makefile: 'all:\n\tcc -Wall -o shop shop.c\n',
  }).dir,
);
const origins = async (text) =>
  (await service.search(text)).hits.flatMap(({ path, startLine, origin }) => (origin ? `${path}:${startLine}` : []));

test.each([
  ['Error: Failed to lookup view "cart" in views directory "/srv"', 'view.js:4'],
  ['09:26:53 INFO took 12 ms to render home', 'view.js:5'],
  ["ValueError: the cart of 'ada' is not open any more", 'cart.py:3'],
  ['{"level":"warn","msg":"3 items weigh 1.20 kg","pid":7}', 'cart.py:7'],
  ['2026/03/14 09:26:53 cannot reserve item 7: item is out of stock', 'store.go:9', 'store.go:3', 'store.go:7'],
  [`Error converting value "N/A" to type 'System.Decimal'. Path 'total', line 1, position 33.`, 'Reader.cs:3'],
  ['Order 17 came after "closing time"', 'Strings.resx:3', 'Reader.cs:4'],
  ["The cart of ada can't be paid", 'messages.properties:1', 'Pay.java:3'],
  ['port 80 is taken by Nginx', 'port.rs:2'],
  ['KeyError: 找不到商品tea7，请稍后重试', 'stock.py:2'],
  ['RuntimeError: no tax rate for DE in this region', 'tax.rb:2'],
  ['[14-Mar-2026 09:26:53 UTC] could not mail Ada after 3 tries', 'mail.php:3'],
  [
    '09:26:53 ERROR port 80 is taken by 1\n09:26:54 ERROR port 81 is taken by 2\n09:26:55 INFO 3 items weigh 1 kg',
    'port.rs:2',
    'cart.py:7',
  ],
  ['Error: the proxy saw its connection refused by every upstream'],
  ['where do we lookup a view'],
])('%j', async (text, ...expected) => expect(await origins(text)).toEqual(expected));

test('a filter narrows the strings too, a test that expects one did not write it, and the pages of such a search have no hit twice', async () => {
  const line = 'Error: Failed to lookup view "cart" in views directory "/srv"';
  const inTests = (await service.search(`${line} is:test`)).hits;
  expect(inTests.map(({ path, origin }) => [path, origin])).toEqual([['test/view.test.js', undefined]]);
  const places = async (options) =>
    (await service.search(line, { weak: true, ...options })).hits.map(({ path, startLine }) => path + startLine);
  const whole = await places({});
  expect(whole.length).toBeGreaterThan(3);
  expect((await Promise.all(whole.map((_, offset) => places({ offset, limit: 1 })))).flat()).toEqual(whole);
});

test('a short query with quotes is read as text only if the code has it as a message', async () => {
  expect(await service.search('"80" items weigh "1" kg')).toMatchObject({
    readAs: 'text',
    hits: expect.arrayContaining([expect.objectContaining({ origin: 'message' })]),
  });
  expect(await service.search('reserve an item "no such text"')).toMatchObject({ readAs: 'query', hits: [] });
  expect((await service.search('-stock')).notes[0].message).toMatch(/^These are the files without “stock”/);
});

test('a flag is found as it stands, and drops files only if it is read as a query', async () => {
  expect(await service.search('-Wall')).toMatchObject({ readAs: 'text', hits: [{ path: 'Makefile', startLine: 2 }] });
  const asQuery = await service.search('-Wall', { readAs: 'query' });
  expect([asQuery.readAs, asQuery.hits.some(({ path }) => path === 'Makefile')]).toEqual(['query', false]);
});

test.each(['the offsets request failed: 7', 'ERROR the offsets request failed: 7'])(
  '%j is found among many files that have its words and their pairs',
  async (line) => {
    const { service, addFolder } = await startEngine();
    const pairs = ['error the', 'the offsets', 'offsets request', 'request failed'];
    const apart = (i) => pairs.map((pair, k) => `// ${pair}\n${functionsFile(`unit${i}part${k}`, 12)}`).join('');
    const shuffled = (i) => `export const note${i} = 'failed request, offsets the error';\n`;
    const files = Array.from({ length: 20 }, (_, i) => [
      [`apart${i}.js`, apart(i)],
      [`shuffled${i}.js`, shuffled(i)],
    ]);
    const thrower = "export function ask(code) {\n  throw new Error('the offsets request failed: ' + code);\n}\n";
    await addFolder(new TestRepo({ ...Object.fromEntries(files.flat()), 'thrower.js': thrower }).dir);
    expect((await service.search(line)).hits[0]).toMatchObject({ path: 'thrower.js', origin: 'message' });
  },
);
