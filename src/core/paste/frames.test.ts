import { expect, test } from 'vitest';
import { cleanRows } from './clean';
import { readTraces } from './frames';

const read = (text) =>
  readTraces(cleanRows(text)).frames.map(({ path = '', line = '', name = '', source }) =>
    `${path}:${line} ${name}${source ? ` | ${source}` : ''}`.trim(),
  );

const TRACES = {
  Python: [
    `Traceback (most recent call last):
  File "/srv/my app/shop/cart.py", line 8, in price
    return PRICES[item]
           ~~~~~~^^^^^^
KeyError: 'hat'

The above exception was the direct cause of the following exception:

Traceback (most recent call last):
  File "<frozen runpy>", line 88, in _run_code
  File "C:\\work\\shop\\main.py", line 3, in <module>
    price("hat")
  File "/srv/my app/shop/cart.py", line 10, in price
    raise LookupError(item) from error
LookupError: hat`,
    '/srv/my app/shop/cart.py:8 price | return PRICES[item]',
    '/srv/my app/shop/cart.py:10 price | raise LookupError(item) from error',
    'C:/work/shop/main.py:3  | price("hat")',
    '<frozen runpy>:88 _run_code',
  ],
  Node: [
    `Error: no price
    at Cart.total (/srv/app/lib/cart.js:12:11)
    at Array.map (<anonymous>)
    at Layer.handle [as handle_request] (/srv/app/node_modules/router/lib/layer.js:95:5)
    at new Shop (file:///srv/my%20app/(shop)/[id].mjs:3:1)
    at async /srv/app/main.js:7:3 {
  [cause]: TypeError: x is not a function
      at price (C:\\app\\price.js:2:9)
}`,
    'C:/app/price.js:2 price',
    '/srv/app/lib/cart.js:12 total',
    ': map',
    '/srv/app/node_modules/router/lib/layer.js:95 handle',
    '/srv/my app/(shop)/[id].mjs:3 Shop',
    '/srv/app/main.js:7',
  ],
  'Firefox and Safari': [
    'total@http://localhost:5173/src/cart.ts?t=17:12:11\npay/<@https://shop.test/pay.js:4:2\n@https://shop.test/main.js:1:1',
    '/src/cart.ts:12 total',
    '/pay.js:4 pay',
    '/main.js:1',
  ],
  JVM: [
    `Exception in thread "main" java.lang.IllegalStateException: cannot pay
\tat com.shop.Checkout.lambda$pay$0(Checkout.java:21)
\tat java.base/java.util.ArrayList.forEach(ArrayList.java:1511)
\tat app//com.shop.Checkout$Step.<init>(Checkout.java:9) ~[shop.jar:1.0]
Caused by: java.io.IOException: closed
\tat java.base/sun.nio.ch.Net.poll(Native Method)
\tat com.shop.CartKt.total(Cart.kt:5)
\t... 3 more`,
    'sun/nio/ch/Net.java: poll',
    'com/shop/Cart.kt:5 total',
    'com/shop/Checkout.java:21 pay',
    'java/util/ArrayList.java:1511 forEach',
    'com/shop/Checkout.java:9 Step',
  ],
  '.NET': [
    `System.InvalidOperationException: cannot pay
 ---> System.FormatException: bad
   at Shop.Cart\`1.Total[T](String text, Int32 count) in C:\\src\\Shop\\Cart.cs:line 14
   --- End of inner exception stack trace ---
   at Shop.Checkout.<>c.<Pay>b__0_0(Int32 x)
   at Shop.Checkout.<PayAsync>d__2.MoveNext() in /src/Checkout.cs:line 30
   bei Shop.Checkout..ctor() in /src/Checkout.cs:Zeile 8.`,
    'C:/src/Shop/Cart.cs:14 Total',
    ': Pay',
    '/src/Checkout.cs:30 PayAsync',
    '/src/Checkout.cs:8 Checkout',
  ],
  Go: [
    `panic: no price

goroutine 7 [running]:
example.com/shop/cart.(*Cart).Total(0xc000012345, {0x4b2, 0x3})
\t/srv/shop/cart/cart.go:14 +0x1d
main.pay.func1()
\t/srv/shop/main.go:9 +0x25
created by main.pay in goroutine 1
\t/srv/shop/main.go:8 +0x4f`,
    '/srv/shop/cart/cart.go:14 Total',
    '/srv/shop/main.go:9 pay',
    '/srv/shop/main.go:8 pay',
  ],
  Rust: [
    `thread 'main' (946) panicked at a.rs:4:41:
called \`Option::unwrap()\` on a \`None\` value
stack backtrace:
   4: core::option::Option<T>::unwrap
             at /rustc/5980/library/core/src/option.rs:1016:21
   5: <a::shop::Cart as a::shop::Total>::total::{{closure}}
             at ./a.rs:4:41
   6: a::main::h0123456789abcdef`,
    '/rustc/5980/library/core/src/option.rs:1016 unwrap',
    './a.rs:4 total',
    ': main',
  ],
  Ruby: [
    `lib/cart.rb:4:in \`fetch': key not found: :hat (KeyError)
\tfrom lib/cart.rb:4:in \`block (2 levels) in total'
\tfrom /srv/pay.rb:9:in 'Shop::Checkout#paid?'
\tfrom /srv/pay.rb:12:in '<main>'`,
    'lib/cart.rb:4 total',
    'lib/cart.rb:4 total',
    '/srv/pay.rb:9 paid?',
    '/srv/pay.rb:12',
  ],
  PHP: [
    `PHP Fatal error:  Uncaught RuntimeException: no price for hat in /srv/p.php:4
Stack trace:
#0 /srv/p.php(6): Shop\\Cart->total()
#1 [internal function]: Shop\\{closure}()
#2 /srv/p.php(6): array_map()
#3 /srv/p.php(7): Shop\\pay()
#4 {main}
  thrown in /srv/p.php on line 4`,
    '/srv/p.php:4 total',
    '/srv/p.php:6',
    ': array_map',
    '/srv/p.php:6 pay',
    '/srv/p.php:7',
  ],
  AddressSanitizer: [
    `==955==ERROR: AddressSanitizer: heap-use-after-free on address 0x602000000010
    #0 0x55d7d3b221bb in shop::Cart<int>::peek(int*) const /srv/c.cc:3:10
    #1 0x55d7d3b220b0 in _start (/srv/ca+0x10b0)
freed by thread T0 here:
    #1 0x55d7d3b221e6 in main /srv/c.cc:7
SUMMARY: AddressSanitizer: heap-use-after-free /srv/c.cc:3 in peek`,
    '/srv/c.cc:3 peek',
    ': _start',
    '/srv/c.cc:7 main',
  ],
  gdb: ['#0  peek (p=0x0) at c.c:3\n#1  0x0000555555555194 in main () at c.c:8', 'c.c:3 peek', 'c.c:8 main'],
};

const eachRow = (change) => (text) => text.split('\n').map(change).join('\n');
const DISGUISES = {
  'as it is': (text) => text,
  'with CRLF': (text) => text.replaceAll('\n', '\r\n'),
  coloured: eachRow((row) => `\x1b[1;31m${row}\x1b[0m`),
  'behind a logger’s prefix': eachRow((row) => `web-1  | 2026-03-14T09:26:53.120Z ERROR ${row}`),
  'within JSON': (stack) => JSON.stringify({ level: 50, err: { stack }, pid: 1 }),
  'within JSON twice': (stack) => JSON.stringify({ log: `${JSON.stringify({ stack })}\n`, stream: 'stderr' }),
  'escaped by syslog': (text) => text.replaceAll('\n', '#012').replaceAll('\t', '#011'),
};

for (const [name, [text, ...frames]] of Object.entries(TRACES))
  test.each(Object.keys(DISGUISES))(`${name}, %s`, (disguise) =>
    expect(read(DISGUISES[disguise](text))).toEqual(frames),
  );

test.each([
  ['lib/response.js:72:11', 'lib/response.js:72'],
  ['src/a.ts(12,5): error TS2322: Type', 'src/a.ts:12'],
  ['[ERROR] /srv/src/Cart.java:[12,8] cannot find symbol', '/srv/src/Cart.java:12'],
  [
    'error[E0308]: mismatched types\n --> src/main.rs:4:18\n  |\n4 |     let x: u8 = "a";',
    'src/main.rs:4  | let x: u8 = "a";',
  ],
  [
    'c.c:8:10: warning: used after free\n    8 |   return peek(p);\n      |          ^~~~~~~',
    'c.c:8  | return peek(p);',
  ],
  ['make: *** [Makefile:12: all] Error 1', 'Makefile:12'],
  ['    cart_test.go:31: got 2, want 3', 'cart_test.go:31'],
  [' ❯ total src/cart.test.ts:9:3', 'src/cart.test.ts:9 total'],
  [
    'test_a.py:3: in test_a\n    pay()\nshop/pay.py:7: in pay\n    1 / 0\nE   ZeroDivisionError',
    'shop/pay.py:7 pay | 1 / 0',
    'test_a.py:3 test_a | pay()',
  ],
  [
    '    def pay():\n>       1 / 0\nE       ZeroDivisionError\n\nshop/pay.py:7: ZeroDivisionError',
    'shop/pay.py:7  | 1 / 0',
  ],
  ['File ~/shop/pay.py:7, in Shop.pay(self)\n      6 x = 1\n----> 7 1 / 0', '~/shop/pay.py:7 pay | 1 / 0'],
  ['See https://host.test/shop/blob/main/pay.py#L7', '/shop/blob/main/pay.py:7'],
  ['Error: x at total (/a/cart.js:1:2) at pay (/a/pay.js:3:4)', '/a/cart.js:1 total', '/a/pay.js:3 pay'],
  [
    'Traceback (most recent call last): File "a.py", line 1, in f g() File "b.py", line 2, in g 1 / 0 ZeroDivisionError: x',
    'b.py:2 g | 1 / 0',
    'a.py:1 f | g()',
  ],
  [
    '____ test_a ____\n>   pay()\ntest_a.py:3: \n_ _ _ _\n>   raise KeyError\nE   KeyError: 1\npay.py:7: KeyError\n____ test_b ____\n>   1 / 0\ntest_a.py:9: ZeroDivisionError',
    'pay.py:7  | raise KeyError',
    'test_a.py:3  | pay()',
    'test_a.py:9  | 1 / 0',
  ],
  ["p: src/core.c:116: uv_close: Assertion `!closing(handle)' failed.", 'src/core.c:116 uv_close'],
  [
    '    example.com/chi.(*Mux).route\n      example.com/chi@v5.0.8/mux.go:444',
    'example.com/chi@v5.0.8/mux.go:444 route',
  ],
  ['==13==    at 0x11562A: run (core.c:332)\n==13==    by 0x131298: main (m.c:4)', 'core.c:332 run', 'm.c:4 main'],
  ['cannot reach http://docs.rs:443 or db.internal:5432 or 10.0.0.1:80 at 09:26:53'],
  ['call Math.max(1) or a.b(2) or this.c(3) of version 1.2:3'],
])('%j', (text, ...frames) => expect(read(text)).toEqual(frames));
