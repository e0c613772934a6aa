/** For each grammar, a little code and the definitions in it. */
export const GRAMMAR_SAMPLES = {
  javascript: [
    'class Cart { total() {} }\nconst add = () => { const local = 1; };\napp.use = function use() {};\nexport const MAX = 3;',
    'class Cart, method Cart.total, function add, method app.use, constant MAX',
  ],
  typescript: [
    'interface Cart { total(): number }\ntype Id = string;\nenum Tone { A }',
    'type Cart, method Cart.total, type Id, type Tone, variant Tone.A',
  ],
  tsx: ['export function Cart() { return <p>hi</p>; }', 'function Cart'],
  python: [
    'MAX = 3\nclass Cart:\n    @property\n    def total(self):\n        x = 1\n',
    'constant MAX, class Cart, method Cart.total',
  ],
  go: [
    'package a\ntype Cart struct{}\nfunc (c *Cart) Total() {}\nfunc New() {}',
    'type Cart, method Cart.Total, function New',
  ],
  rust: [
    'struct Cart;\nimpl<T> Sum for Cart<T> { fn total(&self) {} }\nfn new() {}',
    'type Cart, method Cart.total, function new',
  ],
  java: [
    'class Cart { static final int MAX = 3; int total() { return 0; } }',
    'class Cart, constant Cart.MAX, method Cart.total',
  ],
  c: [
    '#define MAX 3\nstruct cart { int n; };\ntypedef int id;\nstatic char *total(struct cart *c) { }',
    'constant MAX, type cart, field cart.n, type id, function total',
  ],
  cpp: [
    'class Cart { int size() { return 0; } };\nint &Cart::total() { }',
    'class Cart, method Cart.size, method Cart.total',
  ],
  csharp: ['namespace A { class Cart { int Total() => 0; } }', 'class Cart, method Cart.Total'],
  scala: ['class Cart { def total: Int = 0 }\ntrait Sum', 'class Cart, method Cart.total, type Sum'],
  ruby: [
    'module Shop\n  class Cart\n    def total; end\n  end\nend',
    'module Shop, class Shop.Cart, method Cart.total',
  ],
  php: ['<?php\nclass Cart { function total() {} }\nfunction add() {}', 'class Cart, method Cart.total, function add'],
  elixir: ['defmodule Cart do\n  def total(a) when a > 0, do: a\nend', 'module Cart, function Cart.total'],
  bash: ['total() { echo 1; }', 'function total'],
  haskell: ['data Cart = Cart\ntotal :: Int -> Int\ntotal x = x', 'type Cart, function total'],
  css: ['.cart { color: red }', ''],
  html: ['<p>hi</p>\n<script>\nfunction total() {}\n</script>', 'function total'],
  kotlin: ['class Cart {\n  fun total() = 0\n}\nval MAX = 3\n', 'class Cart, method Cart.total, constant MAX'],
  lua: ['function Cart:total() end\nlocal function add() end', 'method Cart.total, function add'],
  zig: ['const Cart = struct {\n  pub fn total() void {}\n};', 'type Cart, method Cart.total'],
  swift: [
    'struct Cart { }\nextension Cart {\n  func total() {}\n}\nprotocol Sum {}',
    'class Cart, method Cart.total, type Sum',
  ],
  markdown: [
    '---\n# no heading\na: b\n---\n# Cart\n\ntext\n\n## Total\n\n```sh\n# no heading\n```\n',
    'section Cart, section Cart.Total',
  ],
  dart: ['class Cart {\n  int total() { return 0; }\n}\nvoid add() {}', 'class Cart, method Cart.total, function add'],
  vue: ['<template><p/></template>\n<script setup lang="ts">\nfunction total(): void {}\n</script>', 'function total'],
};
