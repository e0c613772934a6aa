import { extensionOf, fileName, type RepoPath } from './paths';

interface LanguageFacts {
  label: string;
  kind: 'code' | 'prose' | 'data';
  /** Like `names` and `interpreters`, this is a lower-case list separated by spaces. */
  extensions: string;
  names?: string;
  interpreters?: string;
}

const code = (label: string, extensions: string, more?: Partial<LanguageFacts>): LanguageFacts => ({
  label,
  kind: 'code',
  extensions,
  ...more,
});

const FACTS = {
  javascript: code('JavaScript', 'js mjs cjs jsx', { interpreters: 'node nodejs bun zx' }),
  typescript: code('TypeScript', 'ts mts cts', { interpreters: 'deno tsx ts-node' }),
  tsx: code('TSX', 'tsx'),
  python: code('Python', 'py pyi pyw bzl', { names: 'sconstruct sconscript', interpreters: 'python pypy' }),
  go: code('Go', 'go'),
  rust: code('Rust', 'rs'),
  java: code('Java', 'java'),
  c: code('C', 'c h'),
  cpp: code('C++', 'cc cpp cxx c++ hh hpp hxx h++ ipp inl cu cuh ino'),
  csharp: code('C#', 'cs csx'),
  scala: code('Scala', 'scala sc sbt'),
  ruby: code('Ruby', 'rb rake gemspec ru', {
    names: 'rakefile gemfile podfile vagrantfile brewfile fastfile',
    interpreters: 'ruby',
  }),
  php: code('PHP', 'php phtml', { interpreters: 'php' }),
  elixir: code('Elixir', 'ex exs', { interpreters: 'elixir' }),
  bash: code('Shell', 'sh bash zsh ksh bats', {
    names: '.bashrc .zshrc .profile .bash_profile pkgbuild',
    interpreters: 'sh bash zsh dash ksh',
  }),
  haskell: code('Haskell', 'hs', { interpreters: 'runhaskell' }),
  css: code('CSS', 'css'),
  html: code('HTML', 'html htm xhtml'),
  kotlin: code('Kotlin', 'kt kts'),
  lua: code('Lua', 'lua', { interpreters: 'lua luajit' }),
  zig: code('Zig', 'zig'),
  swift: code('Swift', 'swift'),
  dart: code('Dart', 'dart'),
  vue: code('Vue', 'vue'),
  notebook: code('Notebook', 'ipynb'),
  svelte: code('Svelte', 'svelte'),
  astro: code('Astro', 'astro'),
  scss: code('SCSS', 'scss sass less styl'),
  sql: code('SQL', 'sql'),
  perl: code('Perl', 'pl pm', { interpreters: 'perl' }),
  objc: code('Objective-C', 'm mm'),
  clojure: code('Clojure', 'clj cljs cljc'),
  erlang: code('Erlang', 'erl hrl'),
  ocaml: code('OCaml', 'ml mli'),
  fsharp: code('F#', 'fs fsx fsi'),
  r: code('R', 'r', { interpreters: 'rscript' }),
  julia: code('Julia', 'jl'),
  powershell: code('PowerShell', 'ps1 psm1', { interpreters: 'pwsh' }),
  protobuf: code('ProtoBuf', 'proto'),
  graphql: code('GraphQL', 'graphql gql'),
  groovy: code('Groovy', 'groovy'),
  markdown: code('Markdown', 'md markdown mdx', { kind: 'prose' }),
  rst: code('reStructuredText', 'rst', { kind: 'prose' }),
  asciidoc: code('AsciiDoc', 'adoc asciidoc', { kind: 'prose' }),
  text: code('Text', 'txt rdoc', { kind: 'prose', names: 'readme license licence copying notice authors changelog' }),
  json: code('JSON', 'json jsonc json5 jsonl webmanifest', { kind: 'data' }),
  yaml: code('YAML', 'yml yaml', { kind: 'data' }),
  toml: code('TOML', 'toml', { kind: 'data' }),
  xml: code('XML', 'xml svg xsd plist csproj props targets', { kind: 'data' }),
  ini: code('INI', 'ini cfg conf properties', { kind: 'data' }),
  csv: code('CSV', 'csv tsv', { kind: 'data' }),
  hcl: code('HCL', 'tf hcl', { kind: 'data' }),
  gradle: code('Gradle', 'gradle', { kind: 'data' }),
  dockerfile: code('Dockerfile', 'dockerfile', { kind: 'data', names: 'dockerfile containerfile' }),
  makefile: code('Makefile', 'mk', { kind: 'data', names: 'makefile gnumakefile justfile' }),
  cmake: code('CMake', 'cmake', { kind: 'data', names: 'cmakelists.txt' }),
  other: code('Other', '', { kind: 'data' }),
};

export type Language = keyof typeof FACTS;
export const LANGUAGES: Readonly<Record<Language, LanguageFacts>> = FACTS;

function languagesBy(fact: 'extensions' | 'names' | 'interpreters'): Map<string, Language> {
  return new Map(
    Object.entries(LANGUAGES).flatMap(([language, facts]) =>
      (facts[fact]?.match(/\S+/g) ?? []).map((key) => [key, language as Language] as const),
    ),
  );
}

const BY_EXTENSION = languagesBy('extensions');
const BY_NAME = languagesBy('names');
const BY_INTERPRETER = languagesBy('interpreters');

export function languageOfPath(path: RepoPath): Language {
  return BY_NAME.get(fileName(path).toLowerCase()) ?? BY_EXTENSION.get(extensionOf(path)) ?? 'other';
}

export function languageOfShebang(text: string): Language {
  const shebang = /^#!.*/.exec(text)?.[0].toLowerCase() ?? '';
  const programs = shebang.split(/\s+/).map((word) => fileName(word).replace(/[\d.]+$/, ''));
  return programs.map((program) => BY_INTERPRETER.get(program)).find(Boolean) ?? 'other';
}

/** Finds a language by its name or extension, as in `lang:c++` or `lang:py`. */
export function languageNamed(typed: string): Language | undefined {
  const name = typed.toLowerCase().replace(/^golang$/, 'go');
  const named = Object.entries(LANGUAGES).find(([id, { label }]) => id === name || label.toLowerCase() === name);
  return (named?.[0] as Language | undefined) ?? BY_EXTENSION.get(name);
}

const FAMILIES: Partial<Record<Language, Language>> = {
  typescript: 'javascript',
  tsx: 'javascript',
  vue: 'javascript',
  svelte: 'javascript',
  astro: 'javascript',
  html: 'javascript',
  cpp: 'c',
  kotlin: 'java',
  scala: 'java',
};

/** Languages of one family can refer to each other's definitions. */
export function familyOf(language: Language): Language {
  return FAMILIES[language] ?? language;
}
