/** Highlights the view's `lines`, and lets the user choose others by clicking line numbers or selecting text. */
import { type Extension, StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, lineNumbers } from '@codemirror/view';
import type { LineRange } from '../../client/view';

const choose = StateEffect.define<LineRange | undefined>();
const CHOSEN = Decoration.line({ class: 'chosen-line' });

const chosen = StateField.define<LineRange | undefined>({
  create: () => undefined,
  update: (range, { effects }) => effects.reduce((last, effect) => (effect.is(choose) ? effect.value : last), range),
});

const marks = EditorView.decorations.compute([chosen], (state) => {
  const [first, last] = (state.field(chosen) ?? [1, 0]).map((line) => Math.min(line, state.doc.lines));
  if (first < 1) return Decoration.none;
  return Decoration.set(
    Array.from({ length: Math.max(0, last - first + 1) }, (_, i) => CHOSEN.range(state.doc.line(first + i).from)),
  );
});

export function chosenLines(onChoose: (lines: LineRange) => void): Extension {
  const report = (editor: EditorView, from: number, to: number): void => {
    const range: LineRange = [Math.min(from, to), Math.max(from, to)];
    editor.dispatch({ effects: choose.of(range) });
    onChoose(range);
  };
  const reportSelection = (_: Event, editor: EditorView): void => {
    const { selection, doc } = editor.state;
    const { from, to, empty } = selection.main;
    if (!empty) report(editor, doc.lineAt(from).number, doc.lineAt(to - 1).number);
  };
  return [
    chosen,
    marks,
    EditorView.domEventObservers({ mouseup: reportSelection, keyup: reportSelection }),
    lineNumbers({
      domEventHandlers: {
        mousedown(editor, { from }, event) {
          const line = editor.state.doc.lineAt(from).number;
          editor.dispatch({ selection: { anchor: from } });
          report(editor, ((event as MouseEvent).shiftKey && editor.state.field(chosen)?.[0]) || line, line);
          return true;
        },
      },
    }),
  ];
}

export function markLines(editor: EditorView, range: LineRange | undefined): void {
  editor.dispatch({ effects: choose.of(range) });
}
