import type { Extension } from '@codemirror/state';
import { Decoration, EditorView } from '@codemirror/view';
import type { Cell } from '../../core/inclusion/notebook';
import type { Language } from '../../core/languages';
import { tokensOf } from '../code/syntax';

/** No single grammar parses a notebook, so each cell is coloured up front in its own language. */
export async function cellColours(text: string, language: Language, cells: readonly Cell[]): Promise<Extension> {
  const marks = (await tokensOf(text, language))
    .filter(({ from, to }) => from >= 0 && from < to)
    .map(({ from, to, className }) => Decoration.mark({ class: className }).range(from, to));
  const headings = cells.map(({ heading }) => Decoration.line({ class: 'cell-heading' }).range(heading));
  return EditorView.decorations.of(Decoration.set([...headings, ...marks], true));
}
