/** Extracts a definition's signature, and the comment above it or the docstring within it. */
import type { Language } from '../languages';
import { commentRows } from './comment-rows';
import { signatureIn } from './signature';

const ROWS_READ = 200;
const ATTRIBUTE = /^\s*(@(?!\w*doc\b)|#\[|\[\w|template\s*<)/;
const DOCSTRING = /^\s*[rRuU]?("""|''')([\s\S]*?)\1/;
const COMMENT_MARKS = /^\s*(\/\*+!?|\*+\/|\*|\/\/[/!]?|#+:?|--+( \|)?|@\w*doc\s+"+|""") ?|\s*\*+\/\s*$/g;

export interface Documentation {
  signature: string;
  /** The comment marks are stripped. It is empty if the definition has no doc. */
  doc: string;
}

export function documentationOf(
  rows: readonly string[],
  { line, endLine = line }: { line: number; endLine?: number },
  language: Language,
): Documentation {
  const own = rows.slice(line - 1, Math.min(endLine, line + ROWS_READ));
  const signature = (signatureIn(own) ?? own[0] ?? '').split('\n');
  const docstring = language === 'python' ? DOCSTRING.exec(own.slice(signature.length).join('\n'))?.[2] : undefined;
  const [first, ...rest] = docstring?.split('\n') ?? [];
  const doc = docstring ? [first, ...outdented(rest)] : outdented(commentAbove(rows, line, language));
  return {
    signature: outdented(signature)
      .join('\n')
      .replace(/\s*\{\s*$/, ''),
    doc: doc.join('\n').trim(),
  };
}

function commentAbove(rows: readonly string[], line: number, language: Language): string[] {
  const above = rows.slice(Math.max(0, line - 1 - ROWS_READ), line - 1);
  const end = above.findLastIndex((row) => !ATTRIBUTE.test(row)) + 1;
  const isComment = commentRows(above, language);
  // In Python, a docstring above a definition belongs to an earlier one.
  const start = above
    .slice(0, end)
    .findLastIndex((row, i) => !isComment[i] || (language === 'python' && !/^\s*#/.test(row)));
  return above.slice(start + 1, end).map((row) => row.replace(COMMENT_MARKS, ''));
}

function outdented(rows: readonly string[]): string[] {
  const indent = Math.min(...rows.map((row) => row.search(/\S/)).filter((at) => at >= 0));
  return rows.map((row) => row.slice(indent));
}
