/** Prepares text for a parser: finds the scripts in markup, and blanks out the macros that would mislead it. */
import type { Range } from 'web-tree-sitter';
import { Lines } from '../../core/chunking/lines';
import type { Language } from '../../core/languages';
import type { Grammar } from './grammars';

export const MARKUP: ReadonlySet<Language> = new Set(['html', 'vue', 'svelte', 'astro']);

const SCRIPT = /<!--.*?-->|<script\b((?:"[^"]*"|'[^']*'|[^>"'])*)(?<!\/)>(.*?)<\/script\s*>/dgis;
const DATA_SCRIPT = /\btype\s*=\s*["']?(?!module|["']|[\w/]*(java|type)script|text\/babel)/i;
const FRONT_MATTER = /^\s*---[ \t]*\n(.*?)\n---/ds;

/** The ranges are parsed as one program, since the two scripts of a component see each other's names. */
export function scriptsIn(language: Language, text: string): Range[] {
  const front = language === 'astro' ? FRONT_MATTER.exec(text)?.indices?.[1] : undefined;
  const spans = [...text.matchAll(SCRIPT)].flatMap(({ 1: attributes, indices }) =>
    indices?.[2] && !DATA_SCRIPT.test(attributes) && indices[2][0] > (front?.[1] ?? 0) ? [indices[2]] : [],
  );
  return rangesOf(new Lines(text), [...(front ? [front] : []), ...spans]);
}

export function rangesOf(lines: Lines, spans: readonly [start: number, end: number][]): Range[] {
  return spans.map(([startIndex, endIndex]) => ({
    startIndex,
    startPosition: lines.positionOf(startIndex),
    endIndex,
    endPosition: lines.positionOf(endIndex),
  }));
}

/** Matches the macros in `UV_EXTERN int run();` and `class CLAY_API Kiln {`, which would parse as a function. */
const EXPORT_MACRO =
  /(?<=\b(?:class|struct) +)[A-Z][A-Z\d]*_[A-Z\d_]+(?=\s+\w+\s*(?:final\s*)?(?::[^:]|\{))|^[A-Z][A-Z\d_]*_(?:API|EXTERN|EXPORT)(?= +\w+[ *]+\w)/gm;
/** This rules most files out in a third of the time. */
const MAY_HAVE_EXPORT_MACRO = /(?:class|struct) +[A-Z]|_(?:API|EXTERN|EXPORT) /;
/** Matches a macro on its own line among a struct's fields, which would swallow the declarations after it. */
const FIELDS_MACRO =
  /^[ \t]+[A-Z][A-Z\d]*_[A-Z\d_]+$(?<=(?:;|\b(?:struct|union|class)\b[^\n]*\{|^[ \t]+[A-Z\d_]+)\s*?(?:\/\*[^\n]*\*\/\s*?)?\n[ \t]+\w+)/gm;
/** Matches the attributes in `int __init start(void)` and `__printf(1, 2) void log(…)`, which would hide the function. */
const ATTRIBUTE_MACROS = [
  /__(?<=^(?:\w+ +)*__)\w+\([\d, ]+\)(?=\s+\w)/gm,
  /__(?<=^(?:\w+ +)*(?!(?:static|inline|extern|typedef|const|volatile|struct|union|enum)\b)[A-Za-z]\w*[ *]+__)\w+(?: +__\w+)*(?=\s+\**\w+\()/gm,
];
/** A macro call whose body is plainly a list of items, as in `pin_project! { pub struct … }`. */
const ITEM_MACRO =
  /^(( *)(?!macro_rules|quote)[\w:]+!) \{(\n(?:\s*(?:#\[|\/\/).*\n)*\s+(?:pub|struct|enum|impl|fn|use|mod|trait|type|const|static)\b.*\n(?:\2[ \t].*\n|\n)*\2)\}/gm;

/** Each replacement has the length of the original, so offsets do not change. */
export function withoutMacros(grammar: Grammar, text: string): string {
  if (grammar === 'c' || grammar === 'cpp')
    return [...(MAY_HAVE_EXPORT_MACRO.test(text) ? [EXPORT_MACRO] : []), FIELDS_MACRO, ...ATTRIBUTE_MACROS].reduce(
      (code, macros) => code.replace(macros, (macro) => ' '.repeat(macro.length)),
      text,
    );
  if (grammar !== 'rust') return text;
  return text.replace(
    ITEM_MACRO,
    (_, call, _indent, items) => `${call}{}${items.replaceAll('static ref ', 'static     ')} `,
  );
}

const CPP_ONLY =
  /^[^\S\n]*(?:namespace\s+[\w:]*\s*\{|template\s*<|class\s+\w[^;\n]*(?:\{|$)|struct\s+\w+\s*(?:final\s*)?:\s*\w|(?:public|private|protected):|virtual\s|using\s+\w)/m;

/** A `.h` file can be C or C++, so the content decides. */
export const isCpp = (text: string): boolean => CPP_ONLY.test(text);
