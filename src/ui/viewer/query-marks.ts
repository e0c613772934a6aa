/** Marks what the query matches, in the lines that are in view. */
import type { Extension, Text } from '@codemirror/state';
import { Decoration, type DecorationSet, type EditorView, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import type { Span } from '../../core/keyword/highlight';
import type { QueryMarks } from './use-query-marks';

const MARK = Decoration.mark({ tagName: 'mark' });

export function marksBetween(doc: Text, { highlight, spans }: QueryMarks, from: number, to: number): Span[] {
  const within = spans.flatMap(([start, end]): Span[] =>
    start < to && end > from ? [[Math.max(0, start - from), Math.min(to, end) - from]] : [],
  );
  return highlight(doc.sliceString(from, to), within).map(([start, end]) => [from + start, from + end]);
}

export function queryMarks(marks: QueryMarks): Extension {
  const inView = ({ visibleRanges, state }: EditorView): DecorationSet =>
    Decoration.set(
      visibleRanges
        .flatMap(({ from, to }) => marksBetween(state.doc, marks, from, to))
        .map((span) => MARK.range(...span)),
    );
  return ViewPlugin.define(
    (editor) => ({
      marked: inView(editor),
      update({ viewportChanged, view }: ViewUpdate) {
        if (viewportChanged) this.marked = inView(view);
      },
    }),
    { decorations: ({ marked }) => marked },
  );
}
