/** Reads import statements. The parser has already located each one, so a regex over its text is enough. */

import type { Import, Links } from '../../core/graph/links';
import type { Grammar } from './grammars';
import type { Node } from './node';

type Names = Import['names'];
type ImportReaders = Record<string, (text: string) => Import[]>;

const EVERYTHING: Names = [['*', '*']];
const lastPart = (path: string): string => /[\w$*]*$/.exec(path)?.[0] ?? '';

/** Parses a list such as `a, b as c`. An alias can also be written `b => c` or `b: c`. */
function listed(text: string): Names {
  return text
    .split(',')
    .map((item) =>
      item
        .trim()
        .replace(/^type\s+/, '')
        .split(/\s+as\s+|\s*=>\s*|\s*:\s+/),
    )
    .flatMap(([imported, local = imported]): Names => (imported ? [[imported, local]] : []));
}

const withoutComments = (text: string): string => text.replace(/\/\*.*?\*\/|(^|\s)(\/\/|#\s)[^\n]*/gs, ' ');

function scriptBindings(clause: string, whole: string): Names {
  const [, outside, inside = ''] = /^([^{]*)(?:\{(.*)\})?/s.exec(withoutComments(clause)) as RegExpExecArray;
  const bare = listed(outside).map(([imported, local]): Names[number] => [imported === '*' ? '*' : whole, local]);
  return [...bare, ...listed(inside)];
}

function script(text: string): Import[] {
  const match = /^(?:import|export)\s*(type\s+(?!from))?(?:([^;'"]*?)\s*from\s*)?['"]([^'"]+)['"]/s.exec(
    withoutComments(text),
  );
  if (!match) return [];
  const [, type, clause = '', source] = match;
  const isTypeOnly = type !== undefined || /^\{(\s*type\s[^,]*,?)+\s*\}$/.test(clause);
  return [{ source, names: scriptBindings(clause, 'default'), ...(isTypeOnly && { isTypeOnly }) }];
}

/** Reads `a.b.C`, `a.b.*` and `a::{b, c::{d as e}}`. The last part is the name, and the rest is its module. */
function qualified(separator: string, keywords: RegExp): (text: string) => Import[] {
  return (statement) => {
    let text = withoutComments(statement).replace(keywords, '').replace(/;\s*$/, '').trim();
    for (let depth = 0; depth < 8 && text.includes('{'); depth++) {
      text = text.replace(/([\w:.\\]*)\{([^{}]*)\}/g, (_, prefix: string, items: string) =>
        items
          .split(',')
          .flatMap((item) => (item.trim() ? prefix + item.trim() : []))
          .join(','),
      );
    }
    return listed(text).flatMap(([path, alias]) => {
      const parts = path.split(separator).filter((part, i) => part !== '' && (part !== 'self' || i === 0));
      const name = parts.pop()?.replace(/^_$/, '*');
      return name ? [{ source: parts.join(separator), names: [[name, alias === path ? name : alias]] as Names }] : [];
    });
  };
}

const SCRIPT: ImportReaders = { import_statement: script, export_statement: script };
const C: ImportReaders = {
  preproc_include: (text) => [{ source: /["<](.*)[">]/.exec(text)?.[1] ?? '', names: EVERYTHING }],
};
const DOTTED = qualified('.', /^import\s+(static\s+)?/);

export const IMPORT_READERS: Partial<Record<Grammar, ImportReaders>> = {
  javascript: SCRIPT,
  typescript: SCRIPT,
  tsx: SCRIPT,
  python: {
    import_statement: (text) =>
      listed(text.slice('import'.length)).map(([source, local]) => ({ source, names: [['*', local]] })),
    import_from_statement(text) {
      const [, source = '', names = ''] = /^from\s*([\w.]+)\s+import\b(.*)/s.exec(withoutComments(text)) ?? [];
      return [{ source, names: listed(names.replace(/[()\\]/g, '')) }];
    },
  },
  go: {
    import_spec(text) {
      const [, alias, source = ''] = /^([\w.]*)\s*["`](.*)["`]/.exec(text) ?? [];
      return [{ source, names: [['*', alias === '.' ? '*' : alias || lastPart(source.replace(/[/.]v\d+$/, ''))]] }];
    },
  },
  rust: {
    use_declaration: qualified('::', /^.*?\buse\s+/s),
    mod_item: (text) => (text.endsWith(';') ? [{ source: 'self', names: listed(lastPart(text.slice(0, -1))) }] : []),
  },
  java: { import_declaration: DOTTED },
  scala: { import_declaration: DOTTED },
  kotlin: { import: DOTTED },
  csharp: { using_directive: (text) => [{ source: /([\w.]+)\s*;/.exec(text)?.[1] ?? '', names: EVERYTHING }] },
  swift: { import_declaration: (text) => [{ source: lastPart(text.trim()), names: EVERYTHING }] },
  ruby: {},
  c: C,
  cpp: C,
  php: {
    namespace_use_declaration: qualified('\\', /^use\s+(function\s+|const\s+)?/),
    ...Object.fromEntries(
      ['require', 'require_once', 'include', 'include_once'].map((word) => [
        `${word}_expression`,
        (text: string) => [{ source: /['"]\/?([^'"]+\.php)['"]/.exec(text)?.[1] ?? '', names: EVERYTHING }],
      ]),
    ),
  },
};

const IMPORTING_CALL = /\b(require|require_relative|import)[ (]+['"]([^'"\n]+)['"]/g;

/** These calls are found by regex, which is quicker than visiting every call in the tree. */
function importsByCall(grammar: Grammar, root: Node, text: string): Import[] {
  return [...text.matchAll(IMPORTING_CALL)].flatMap(({ 1: name, 2: source, index }) => {
    if (!root.descendantForIndex(index, index + name.length).parent?.type.match(/^(call|import$)/)) return [];
    if (grammar === 'ruby')
      return { source: (name === 'require_relative' ? './' : '') + source.replace(/\.rb$/, ''), names: EVERYTHING };
    const before = text.slice(Math.max(0, index - 300), index);
    const clause = /(?:const|let|var)\s+(\{[^{}]*\}|[\w$]+)\s*=\s*(?:await\s+)?$/.exec(before)?.[1] ?? '';
    return { source, names: scriptBindings(clause, '*') };
  });
}

const NAMESPACE = /^(?:package|namespace)\s+([\w.\\]+)/m;

function timingOf(node: Node): Pick<Import, 'isTypeOnly' | 'isDeferred'> {
  for (let ancestor = node.parent; ancestor; ancestor = ancestor.parent) {
    if (ancestor.type === 'function_definition') return { isDeferred: true };
    const isChecked =
      ancestor.type === 'block' && ancestor.parent?.childForFieldName('condition')?.text.endsWith('TYPE_CHECKING');
    if (isChecked) return { isTypeOnly: true };
  }
  return {};
}

/** Returns undefined for a language whose imports are not read. */
export function findLinks(grammar: Grammar, root: Node, nodes: readonly Node[], text: string): Links | undefined {
  const readers = IMPORT_READERS[grammar];
  if (!readers) return undefined;
  const imports = nodes.flatMap((node) => {
    const { type } = node;
    if (!node.isNamed || (type === 'export_statement' && !node.childForFieldName('source'))) return [];
    const read = readers[type](node.text).filter(({ source }) => source !== '');
    return grammar === 'python' ? read.map((one) => ({ ...one, ...timingOf(node) })) : read;
  });
  if (readers === SCRIPT || grammar === 'ruby') return { imports: [...imports, ...importsByCall(grammar, root, text)] };
  return { imports, namespace: NAMESPACE.exec(text.replace(/^<\?php\s+(declare\(.*\);\s*)?/, ''))?.[1] };
}
