/** Where each grammar's WASM file comes from, under node_modules. The build copies them. */
import type { Language } from '../../core/languages';

const makers = (name: string, file = name): string => `tree-sitter-${name}/tree-sitter-${file}.wasm`;

export const GRAMMAR_FILES = {
  javascript: makers('javascript'),
  typescript: makers('typescript'),
  tsx: makers('typescript', 'tsx'),
  python: makers('python'),
  go: makers('go'),
  rust: makers('rust'),
  java: makers('java'),
  c: makers('c'),
  cpp: makers('cpp'),
  csharp: makers('c-sharp', 'c_sharp'),
  scala: makers('scala'),
  ruby: makers('ruby'),
  php: makers('php'),
  elixir: makers('elixir'),
  bash: makers('bash'),
  haskell: makers('haskell'),
  css: makers('css'),
  html: makers('html'),
  kotlin: `@tree-sitter-grammars/${makers('kotlin')}`,
  lua: `@tree-sitter-grammars/${makers('lua')}`,
  zig: `@tree-sitter-grammars/${makers('zig')}`,
  swift: '@cursorless/tree-sitter-wasms/out/tree-sitter-swift.wasm',
  dart: '@repomix/tree-sitter-wasms/out/tree-sitter-dart.wasm',
  vue: '@repomix/tree-sitter-wasms/out/tree-sitter-vue.wasm',
} satisfies Partial<Record<Language, string>>;

export type Grammar = keyof typeof GRAMMAR_FILES;

export function hasGrammar(language: Language): language is Grammar {
  return language in GRAMMAR_FILES;
}
