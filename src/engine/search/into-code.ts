/** A hit on a function's head or doc is of little use without its code, so it is made to reach that. */
import { commentRows } from '../../core/chunking/comment-rows';
import type { Lines } from '../../core/chunking/lines';
import type { Definition } from '../../core/chunking/outline';
import type { Language } from '../../core/languages';

const CODE_ROWS = { named: 40, documented: 4 };

interface Part {
  startLine: number;
  endLine: number;
  text: string;
}

/** `isNamed`: the query is the function's name. Undefined if the hit can stay as it is. */
export async function intoCode(
  { startLine, endLine, text }: Part,
  definition: Definition | undefined,
  { isNamed, language, whole }: { isNamed: boolean; language: Language; whole(): Promise<Lines> },
): Promise<Part | undefined> {
  if (!definition || !/function|method/.test(definition.kind) || definition.endLine <= endLine) return undefined;
  const isComment = commentRows(text.split('\n'), language);
  if (!isNamed && !isComment[isComment.length - 1]) return undefined;
  if (!isNamed && isComment.filter(Boolean).length < isComment.length / 2) return undefined;
  const lines = await whole();
  const first = Math.min(startLine, definition.startLine);
  const rows = lines.text.slice(lines.start(first - 1), lines.end(definition.endLine - 1)).split('\n');
  const comments = commentRows(rows, language);
  let [last, wanted] = [endLine, CODE_ROWS[isNamed ? 'named' : 'documented']];
  for (; last < definition.endLine && wanted > 0; last++)
    if (!comments[last + 1 - first] && rows[last + 1 - first].trim()) wanted--;
  return { startLine, endLine: last, text: rows.slice(startLine - first, last - first + 1).join('\n') };
}
