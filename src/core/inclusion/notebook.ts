/** Converts a Jupyter notebook to text: each cell under a heading line, without outputs. Line numbers refer to it. */
import * as v from 'valibot';
import { type Language, languageNamed } from '../languages';

const SOURCE = v.union([v.string(), v.array(v.string())]);
const CELLS = v.array(v.object({ cell_type: v.string(), source: v.optional(SOURCE), input: v.optional(SOURCE) }));
const NOTEBOOK = v.object({
  cells: v.optional(CELLS),
  // Format 3 keeps its cells in worksheets, and a code cell's text in `input`.
  worksheets: v.optional(v.array(v.object({ cells: CELLS }))),
  metadata: v.optional(
    v.object({
      kernelspec: v.nullish(v.object({ language: v.optional(v.string()) })),
      language_info: v.nullish(v.object({ name: v.optional(v.string()) })),
    }),
    {},
  ),
});
const PASTED_IMAGE = /(?<=;base64,)[\w+/=]{200,}/g;
const HEADING = /^# %% cell (\d+) \[(\w+)\]$/gm;

export interface Cell {
  /** Cells are numbered from 1. */
  number: number;
  language: Language;
  /** The offset of the heading line. `start` and `end` enclose the cell's own text. */
  heading: number;
  start: number;
  end: number;
}

/** Returns undefined unless the JSON is a notebook of format 3 or 4. `language` is that of its code cells. */
export function readNotebook(json: string): { text: string; language: Language } | undefined {
  const notebook = v.safeParse(v.pipe(v.string(), v.parseJson(), NOTEBOOK), json);
  if (!notebook.success) return undefined;
  const { worksheets, cells = worksheets?.flatMap((sheet) => sheet.cells), metadata } = notebook.output;
  if (!cells) return undefined;
  const language = languageNamed(metadata.kernelspec?.language ?? metadata.language_info?.name ?? 'python') ?? 'other';
  const texts = cells.map(({ cell_type: type, input = '', source = input }, i) => {
    const own = [source].flat().join('').replace(/\r\n?/g, '\n').replace(PASTED_IMAGE, '…').trimEnd();
    return `# %% cell ${i + 1} [${type === 'code' ? language : type === 'markdown' ? type : 'text'}]\n${own}\n`;
  });
  return { text: texts.join('\n'), language };
}

/** `text` can be a whole notebook's text or an excerpt of it. */
export function cellsIn(text: string): Cell[] {
  const headings = [...text.matchAll(HEADING)];
  return headings.map(({ 0: line, 1: number, 2: language, index }, i) => ({
    number: Number(number),
    language: languageNamed(language) ?? 'other',
    heading: index,
    start: Math.min(index + line.length + 1, text.length),
    end: headings[i + 1]?.index ?? text.length,
  }));
}

/** Labels an excerpt that starts in `cell`, for example "cells 3–5". */
export function cellLabel(cell: number, text: string): string {
  const last = cellsIn(text).at(-1)?.number ?? cell;
  return last > cell ? `cells ${cell}–${last}` : `cell ${cell}`;
}

/** Blanks IPython magics and the cells of other languages, so that a parser sees the rest at unchanged offsets. */
export function onlyCellsOf(language: Language, text: string): string {
  const blank = (part: string): string => part.replace(/[^\n]/g, ' ');
  const own = (part: string): string => (language === 'python' ? part.replace(/^[%!].*/gm, blank) : part);
  return cellsIn(text)
    .map(
      ({ heading, start, end, ...cell }) =>
        blank(text.slice(heading, start)) + (cell.language === language ? own : blank)(text.slice(start, end)),
    )
    .join('');
}
