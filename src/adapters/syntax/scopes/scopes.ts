/** Turns one file's syntax tree into its scopes. */
import type { Range } from 'web-tree-sitter';
import type { Definition } from '../../../core/chunking/outline';
import type { GraphFile } from '../../../core/graph/links';
import { type CodeSymbol, type FileScopes, type Scope, UNKNOWN } from '../../../core/graph/scopes';
import { declarationsIn } from '../declarations';
import type { Syntax } from '../grammar-parser';
import type { Grammar } from '../grammars';
import { C } from './languages/c';
import { CSHARP } from './languages/csharp';
import { GO } from './languages/go';
import { JAVA } from './languages/java';
import { KOTLIN } from './languages/kotlin';
import { PHP } from './languages/php';
import { PYTHON } from './languages/python';
import { RUBY } from './languages/ruby';
import { RUST } from './languages/rust';
import { SCALA } from './languages/scala';
import { SCRIPT } from './languages/script';
import { SWIFT } from './languages/swift';
import { readWords, wordsIn } from './tokens';
import { plainTree, type SyntaxNode } from './tree';
import { addTo, addWildcard, type Dialect, Walk } from './walk';

const DIALECTS: Partial<Record<Grammar, Dialect>> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: PYTHON,
  go: GO,
  rust: RUST,
  java: JAVA,
  c: C,
  cpp: C,
  csharp: CSHARP,
  kotlin: KOTLIN,
  scala: SCALA,
  swift: SWIFT,
  ruby: RUBY,
  php: PHP,
};

/** For a markup file, `scripts` holds the ranges of its embedded scripts. */
export function scopesOf(
  { grammar, root, text, hasErrors }: Syntax,
  { path, language, scripts }: Pick<GraphFile, 'path' | 'language'> & { scripts?: Range[] },
): FileScopes {
  const { definitions, comments, links } = declarationsIn(grammar, root, text);
  const own = DIALECTS[grammar];
  const dialect: Dialect = {
    ...own,
    rules: { ...own?.rules, deep: (node, walk) => void readWords(wordsIn(node), walk) },
  };
  const file = {
    path,
    language,
    hasErrors,
    symbols: [] as CodeSymbol[],
    uses: [] as FileScopes['uses'],
    extensions: new Map(),
    renames: [] as FileScopes['renames'],
    declared: new Set(),
    prose: [] as FileScopes['prose'],
    lineStarts: Uint32Array.from([0, ...Array.from(text.matchAll(/\n/g), ({ index }) => index + 1)]),
  } as FileScopes;
  const top: Scope = { file, parent: { file } };
  file.exports = dialect.exposes === 'exports' ? { file } : top;
  const walk = new Walk({ grammar, dialect, file, top, definitions, topBindings: [] }, { scope: top, home: top });
  const tree = plainTree(root, text);

  if (own) walk.rest(tree);
  else readLeaves(tree, walk);
  // Ruby requires a file by calling a method.
  for (const { source } of grammar === 'ruby' ? (links?.imports ?? []) : [])
    addWildcard(top.parent as Scope, walk.module(source));
  declareRemaining(definitions, walk);
  file.isScript = dialect.exposes === 'exports' && !file.exports.names && !file.wholeExport;
  if (file.isScript) file.exports = top;
  if (scripts) readTemplate(tree, scripts, walk);

  file.prose.push(...comments.map((comment) => ({ ...comment, kind: 'comment' as const })));
  file.prose.sort((a, b) => a.start - b.start);
  file.symbols.sort((a, b) => a.at - b.at);
  file.uses.sort((a, b) => a.at - b.at);
  return file;
}

/** Reads names from the tree's leaves. This is the fallback for a grammar without scope rules. */
function readLeaves(tree: SyntaxNode, walk: Walk): void {
  const isName = ({ type }: SyntaxNode): boolean => /identifier$|^(variable|name|constructor|word|alias)$/.test(type);
  const leaves = tree.leaves();
  for (const { start, end } of leaves.filter(({ type }) => /string|quoted_content|heredoc/.test(type)))
    walk.file.prose.push({ start, end, kind: 'string' });
  readWords(leaves.filter(isName), walk, (isCall) => isCall);
}

/** Adds a symbol for each definition that the scope rules did not declare. */
function declareRemaining(definitions: ReadonlyMap<number, Definition>, { file, reading }: Walk): void {
  const known = new Set(file.symbols.map(({ at }) => at));
  const added = new Set<number>();
  for (const [at, definition] of definitions) {
    if (known.has(at)) continue;
    const { name, kind, container } = definition;
    const role = /^(function|method)$/.test(kind) ? 'function' : /^(class|type|module)$/.test(kind) ? 'type' : 'value';
    const symbol: CodeSymbol = { name, at, file, role, definition };
    file.symbols.push(symbol);
    added.add(at);
    if (!container || !DIALECTS[reading.grammar]) addTo(reading.top, name, symbol);
  }
  if (added.size > 0) file.uses = file.uses.filter(({ at }) => !added.has(at));
}

/** A component's markup can use what its scripts declare. */
function readTemplate(tree: SyntaxNode, scripts: readonly Range[], walk: Walk): void {
  const starts = [0, ...scripts.map(({ endIndex }) => endIndex)];
  const members = new Set(walk.file.symbols.map(({ name }) => name));
  starts.forEach((start, i) => {
    const end = scripts[i]?.startIndex ?? tree.end;
    walk.file.prose.push({ start, end, kind: 'not-parsed' });
    if (walk.file.language === 'html') return;
    const markup = tree.source.slice(start, end);
    const isCode = (word: SyntaxNode): boolean => {
      const before = markup.slice(Math.max(0, word.start - start - 200), word.start - start);
      return /(\{[^}]*|[@:#]\S*="[^"]*|v-\S+="[^"]*|<\/?|\w:)$/.test(before) && !/[\w)\]]\.$/.test(before);
    };
    for (const whole of wordsIn(tree, start, end)) {
      // Svelte reads a store as `$name`, and Vue's markup names the members of the component's options.
      const word = whole.text.startsWith('$') ? whole.part(whole.start + 1, whole.text.length - 1) : whole;
      const isBound = walk.lookUp(word.text) !== undefined;
      if (!(isBound || members.has(word.text)) || !isCode(whole)) continue;
      walk.use(word, isBound ? undefined : UNKNOWN, {
        isGuess: true,
        kind: tree.source[word.end] === '(' ? 'call' : 'use',
      });
    }
  });
}
