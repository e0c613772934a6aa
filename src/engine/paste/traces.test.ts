import { spawnSync } from 'node:child_process';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo, tempFolder, writeFiles } from '../../../e2e/support/git';

const CART = `const { price } = require('./prices');

function total(items) {
  let sum = 0;
  sum += price(items[0]);
  sum += price(items[1]);
  sum += price(items[2]);
  return sum;
}

module.exports = { total };
`;
const PRICES = `function price(item) {
  if (item === 'hat') throw new Error(\`there is no price for \${item} today\`);
  return 1;
}

module.exports = { price };
`;
const SHOP = { 'lib/cart.js': CART, 'lib/prices.js': PRICES, 'index.js': "module.exports = require('./lib/cart');\n" };

/** Runs an app that has the shop installed, and gives what Node prints as it dies. */
function crash() {
  const app = tempFolder('site');
  writeFiles(join(app, 'node_modules/shop'), SHOP);
  writeFiles(app, { 'index.js': "require('shop').total(['cap', 'hat', 'cap']);\n" });
  return spawnSync(process.execPath, ['index.js'], { cwd: app, encoding: 'utf8' }).stderr;
}

const TRACE = crash();
const placed = ({ frames }) =>
  frames.flatMap(({ path, line, certainty }) => (path ? `${path}:${line} ${certainty}` : []));

async function indexed(source) {
  const { service, addFolder } = await startEngine();
  await addFolder(source.dir);
  return service;
}

test('a real trace gives its frames innermost first, and the app’s own index.js is not taken for the repo’s', async () => {
  const source = new TestRepo(SHOP, { name: 'shop' });
  const result = await (await indexed(source)).search(TRACE, { withHistory: true });
  expect(placed(result)).toEqual(['lib/prices.js:2 same', 'lib/cart.js:6 same']);
  expect(result.frames[1]).toMatchObject({
    code: '  sum += price(items[1]);',
    symbol: 'total',
    lastChange: { id: source.git('rev-parse', 'HEAD') },
  });
  expect(result.frames[2]).toEqual({
    text: expect.stringContaining('site/index.js:1'),
    repoId: null,
    path: null,
    line: null,
  });
  expect(result).toMatchObject({ readAs: 'text', notes: [] });
  expect(result.hits[0]).toMatchObject({ path: 'lib/prices.js', startLine: 2, origin: 'message' });
});

test('in a later version, history finds which of several equal calls it was, and without history that is unsure', async () => {
  const source = new TestRepo(SHOP, { name: 'shop' });
  source.commit({
    'lib/cart.js': `${'// Totals.\n'.repeat(20)}${CART}`,
    'lib/prices.js': `'use strict';\n\n\n${PRICES}`,
  });
  const service = await indexed(source);
  const result = await service.search(TRACE, { withHistory: true });
  expect(placed(result)).toEqual(['lib/prices.js:5 moved', 'lib/cart.js:26 moved']);
  expect(result.frames[1].tracedLine).toBe(6);
  expect(result.notes).toEqual([{ kind: 'trace', message: expect.stringContaining('2 lines have moved') }]);
  const alone = await service.search(TRACE, { withHistory: false });
  expect(placed(alone)).toEqual(['lib/prices.js:5 moved', expect.stringMatching(/^lib\/cart.js:2[567] unsure$/)]);
  expect(alone.notes.at(-1).message).toMatch(/1 line could not be confirmed/);
});

test('an installed package is known by its manifest, whatever the repo’s folder is called', async () => {
  const later = { ...SHOP, 'lib/prices.js': `\n\n${PRICES}` };
  const framesIn = async (name) =>
    placed(await (await indexed(new TestRepo({ ...later, 'package.json': `{\n"name": "${name}"\n}` }))).search(TRACE));
  expect((await framesIn('shop'))[0]).toBe('lib/prices.js:4 moved');
  expect(await framesIn('another')).not.toContain('lib/prices.js:4 moved');
});

test('a function that has moved to another file is found there, on the line that history gives', async () => {
  const source = new TestRepo(SHOP, { name: 'shop' });
  source.commit({ 'lib/cart.js': "module.exports = require('./sums');\n", 'lib/sums.js': `// Sums.\n${CART}` });
  const { frames } = await (await indexed(source)).search(TRACE, { withHistory: true });
  expect(frames[1]).toMatchObject({ path: 'lib/sums.js', line: 7, certainty: 'moved', tracedPath: 'lib/cart.js' });
});

const SOURCES = {
  'src/shop/json/__init__.py': 'def dumps(value):\n    return str(value)\n',
  'src/shop/pay.py': 'import os\n\n\ndef pay(cart):\n    check(cart)\n    return cart.total()\n',
  'src/shop/moved.py': '\n\ndef refund(cart):\n    return -cart.total()\n',
  'core/src/main/java/com/shop/Cart.java':
    'package com.shop;\nclass Cart {\n  int total() {\n    return sum();\n  }\n}\n',
  'app/Cart.kt': 'package com.shop.app\n\nfun total() {\n  sum()\n}\n',
  'Shop/Basket.cs': `namespace Shop;
class Basket {
  int Total(string name) {
    return 0;
  }
  int Total(int count) {
    var n = count;
    return Sum(n);
  }
}
`,
  'src/money.ts': 'type Cents = number;\n\nexport function round(cents: Cents) {\n  return format(cents);\n}\n',
  'cmd/main.go': 'package main\n\nfunc main() {\n\tlog.Printf("listening on port %d", port)\n\n\tserve()\n}\n',
  'src/core.c': 'void close_all(int h) {\n  stop(h);\n  assert(!closing(h));\n}\n',
  'a/util.go': 'package a\n\nvar x = 1\n',
  'b/util.go': 'package b\n\nvar y = 1\n',
};
const python = (path, line, name, code) =>
  `Traceback (most recent call last):\n  File "${path}", line ${line}, in ${name}\n    ${code}\nKeyError: 1`;
const service = await indexed(new TestRepo(SOURCES, { name: 'shop' }));

test.each([
  [python('/venv/site-packages/shop/pay.py', 6, 'pay', 'return cart.total()'), 'src/shop/pay.py:6 same'],
  [python('/venv/site-packages/shop/pay.py', 2, 'pay', 'return cart.total()'), 'src/shop/pay.py:6 moved'],
  [python('/venv/site-packages/shop/pay.py', 2, 'pay', 'return cart.total(tax)'), 'src/shop/pay.py:6 unsure'],
  [python('/venv/site-packages/shop/pay.py', 9, 'refund', 'return -cart.total()'), 'src/shop/moved.py:4 moved'],
  [python('/usr/lib/python3.11/json/__init__.py', 231, 'dumps', 'return _default_encoder.encode(obj)')],
  [python('/venv/site-packages/other/pay.py', 5, 'pay', 'send(cart)')],
  [
    '\tat com.shop.Sums.sum(Sums.java:1)\n\tat com.shop.Cart.total(Cart.java:40)',
    'core/src/main/java/com/shop/Cart.java:4 moved',
  ],
  ['\tat org.other.Cart.total(Cart.java:4)'],
  ['\tat com.shop.app.CartKt.total(Cart.kt:4)', 'app/Cart.kt:4 unchecked'],
  ['   at Shop.Sums.Sum(Int32 n)\n   at Shop.Basket.Total(Int32 count)', 'Shop/Basket.cs:8 unchecked'],
  ['   at Other.Basket.Total(Int32 count)'],
  ['    at format (/srv/dist/text.js:1:1)\n    at round (/srv/dist/money.js:2:10)', 'src/money.ts:4 moved'],
  ['C:\\work\\shop\\src\\shop\\pay.py:5', 'src/shop/pay.py:5 unchecked'],
  ['src/shop/pay.py:500', 'src/shop/pay.py:6 unsure'],
  ['b/util.go:3:5', 'b/util.go:3 unchecked'],
  ['main.main()\n\t/other/svc/main.go:5 +0x1d\nruntime.main()\n\t/usr/local/go/src/runtime/proc.go:1 +0x1'],
  [python('/other/tool/pay.py', 5, '<lambda>', 'get(url)')],
  ['2026/03/14 09:26:53 main.go:6: listening on port 80', 'cmd/main.go:4 moved'],
  ['2026/03/14 09:26:53 main.go:4: listening on port 80', 'cmd/main.go:4 same'],
  ['cmd/main.go:5: something else', 'cmd/main.go:5 unsure'],
  ["p: src/core.c:2: close_all: Assertion `!closing(h)' failed.", 'src/core.c:3 moved'],
  ['util.go:3', 'a/util.go:3 unsure'],
])('%j', async (text, ...expected) => expect(placed(await service.search(text))).toEqual(expected));

test('the error’s message tells which of two equal lines raised it', async () => {
  const raising = (what) =>
    `    if ${what}:\n        raise TypeError(\n            "the ${what} is not valid"\n        )\n`;
  const service = await indexed(new TestRepo({ 'a.py': `def check():\n${raising('name')}${raising('size')}` }));
  const trace = `${python('a.py', 1, 'check', 'raise TypeError(')}\nTypeError: the size is not valid`;
  expect(placed(await service.search(trace, { withHistory: false }))).toEqual(['a.py:7 moved']);
});

test('a place alone has that line as its only hit, and one that is not indexed says so', async () => {
  expect((await service.search('src/shop/pay.py:5:3')).hits).toMatchObject([
    { startLine: 5, endLine: 5, origin: 'frame' },
  ]);
  expect((await service.search('lib/nothing.py:5')).notes[0].message).toMatch(/^None of the files/);
});

test('frames are found across repos by their longest suffix', async () => {
  const { service, addFolder } = await startEngine();
  const code = 'def run():\n    go()\n';
  const repos = [];
  for (const name of ['web', 'db'])
    repos.push(await addFolder(new TestRepo({ [`src/${name}/app.py`]: code }, { name }).dir));
  const trace = ['web', 'db'].map((name) => `  File "/x/${name}/app.py", line 2, in run\n    go()\n`).join('');
  expect((await service.search(trace)).frames.map(({ repoId }) => repoId)).toEqual([repos[1].id, repos[0].id]);
});
