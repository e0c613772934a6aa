import { expect, test } from 'vitest';
import { startEngine } from '../../../e2e/support/engine';
import { TestRepo } from '../../../e2e/support/git';

async function overviewOf(files) {
  const { addFolder, searcher } = await startEngine();
  const { entryPoints, mostUsed, readme } = await searcher.overview((await addFolder(new TestRepo(files).dir)).id);
  return {
    readme,
    entryPoints: entryPoints.map(({ path, role }) => `${role} ${path}`),
    mostUsed: mostUsed.map(({ name, users }) => `${name} ${users}`),
  };
}

test('in Go, a package’s files see each other, but a member, a comment or a test is no use', async () => {
  expect(
    await overviewOf({
      'go.mod': 'module example.com/shop\n',
      'Readme.rst': 'Shop',
      'shop.go': 'package shop\n\ntype Cart struct{}\n\nfunc Total() int { return 0 }\n',
      'pay.go': 'package shop\n\n// Total is not called.\nfunc Pay(cart Cart) { cart.Total() }\n',
      'pay_test.go': 'package shop\n\nfunc TestPay() { Pay(Cart{}) }\n',
      'cmd/till/main.go': 'package main\n\nimport "example.com/shop"\n\nfunc main() { shop.Pay(shop.Cart{}) }\n',
      'scripts/release.go': 'package main\n\nfunc main() {}\n',
    }),
  ).toEqual({
    readme: 'Readme.rst',
    entryPoints: ['library shop.go', 'program cmd/till/main.go'],
    mostUsed: ['Cart 2', 'Pay 1'],
  });
});

test('in Python, a name counts through the package that passes it on, and a library’s namesake does not', async () => {
  expect(
    await overviewOf({
      'shop/__init__.py': 'from .cart import Cart\n',
      'shop/__main__.py': 'from shop import Cart\nfrom json import dumps\n',
      'shop/cart.py': 'class Cart:\n    pass\n\ndef dumps():\n    pass\n',
      'shop/tax/__init__.py': '',
    }),
  ).toEqual({ entryPoints: ['library shop/__init__.py', 'program shop/__main__.py'], mostUsed: ['Cart 2'] });
});
