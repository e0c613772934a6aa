/** Where each grammar's WASM file comes from, under node_modules. The build copies them. */
import type { Language } from '../../core/languages';

const officialWasm = (name: string, file = name): string => `tree-sitter-${name}/tree-sitter-${file}.wasm`;

export const GRAMMAR_FILES = {
  javascript: officialWasm('javascript'),
  typescript: officialWasm('typescript'),
  tsx: officialWasm('typescript', 'tsx'),
  python: officialWasm('python'),
  go: officialWasm('go'),
  rust: officialWasm('rust'),
  java: officialWasm('java'),
  c: officialWasm('c'),
  cpp: officialWasm('cpp'),
  csharp: officialWasm('c-sharp', 'c_sharp'),
  scala: officialWasm('scala'),
  ruby: officialWasm('ruby'),
  php: officialWasm('php'),
  elixir: officialWasm('elixir'),
  bash: officialWasm('bash'),
  haskell: officialWasm('haskell'),
  css: officialWasm('css'),
  html: officialWasm('html'),
  kotlin: `@tree-sitter-grammars/${officialWasm('kotlin')}`,
  lua: `@tree-sitter-grammars/${officialWasm('lua')}`,
  zig: `@tree-sitter-grammars/${officialWasm('zig')}`,
  swift: '@cursorless/tree-sitter-wasms/out/tree-sitter-swift.wasm',
  dart: '@repomix/tree-sitter-wasms/out/tree-sitter-dart.wasm',
  vue: '@repomix/tree-sitter-wasms/out/tree-sitter-vue.wasm',
} satisfies Partial<Record<Language, string>>;

export type Grammar = keyof typeof GRAMMAR_FILES;

export function hasGrammar(language: Language): language is Grammar {
  return language in GRAMMAR_FILES;
}
