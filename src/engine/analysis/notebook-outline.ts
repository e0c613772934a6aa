import type { Definition, Outline } from '../../core/chunking/outline';
import { cellsIn, onlyCellsOf } from '../../core/inclusion/notebook';
import type { Language } from '../../core/languages';
import type { Parser } from '../ports';

/** Outlines a notebook. Code and Markdown are parsed separately, and a cell's start is the best place to cut. */
export async function notebookOutline(parser: Parser, language: Language, text: string): Promise<Outline | 'gave-up'> {
  const code = await parser.outline(language, onlyCellsOf(language, text));
  const prose = await parser.outline('markdown', onlyCellsOf('markdown', text));
  if (code === 'gave-up' || prose === 'gave-up') return 'gave-up';
  let [row, at] = [0, 0];
  const cells = cellsIn(text);
  const cellRows = cells.map(({ heading }) => {
    for (; at < heading; at++) if (text[at] === '\n') row++;
    return row;
  });
  // A section would otherwise run on over the code below it.
  const sections = (prose?.definitions ?? []).map((section) => ({
    ...section,
    endLine: Math.min(section.endLine, cellRows.find((row) => row >= section.startLine) ?? section.endLine),
  }));
  // Each cell is also parsed alone, since an unfinished one would hide the definitions in the cells below it.
  const definitions: Definition[] = [];
  for (const [i, cell] of cells.entries()) {
    const own =
      cell.language === language &&
      (await parser.outline(language, onlyCellsOf(language, text.slice(cell.heading, cell.end))));
    if (own === 'gave-up') return own;
    for (const { line, startLine, endLine, ...rest } of own ? own.definitions : [])
      definitions.push({
        ...rest,
        line: line + cellRows[i],
        startLine: startLine + cellRows[i],
        endLine: endLine + cellRows[i],
      });
  }
  return {
    seams: [
      ...(code?.seams ?? []),
      ...(prose?.seams ?? []),
      ...cellRows.flatMap((row): Outline['seams'] => [
        { row, depth: 0, kind: 'section' },
        { row: row + 1, depth: 0, kind: 'attached' },
      ]),
    ],
    definitions: [...sections, ...definitions].sort((a, b) => a.startLine - b.startLine),
    comments: code?.comments ?? [],
    links: code?.links,
  };
}
