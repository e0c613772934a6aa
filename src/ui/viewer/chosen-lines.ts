/** Marks the lines that the view names. */
import { StateEffect, StateField } from '@codemirror/state';
import { Decoration, type DecorationSet, EditorView } from '@codemirror/view';
import type { LineRange } from '../../client/view';

const choose = StateEffect.define<DecorationSet>();
const CHOSEN = Decoration.line({ class: 'chosen-line' });

export const chosenLines: StateField<DecorationSet> = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (lines, { effects }) => effects.find((effect) => effect.is(choose))?.value ?? lines,
  provide: (field) => EditorView.decorations.from(field),
});

export function showLines(editor: EditorView, range: LineRange | undefined): void {
  const { doc } = editor.state;
  const [first, last] = (range ?? [1, 0]).map((line) => Math.min(line, doc.lines));
  const starts = Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => doc.line(first + i).from);
  editor.dispatch({
    effects: [
      choose.of(Decoration.set(starts.map((start) => CHOSEN.range(start)))),
      ...(starts.length > 0 ? [EditorView.scrollIntoView(starts[0], { y: 'start', yMargin: 96 })] : []),
    ],
  });
}
