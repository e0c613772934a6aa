/** Saves and restores the scroll position and the caret in a file. */
import { EditorView } from '@codemirror/view';
import type { LineRange } from '../../client/view';
import { sum } from '../../core/collections';
import { followLines } from '../../core/history/follow-lines';
import { marksBetween } from './query-marks';
import type { QueryMarks } from './use-query-marks';

const ABOVE_CHOSEN_PX = 40;
const BESIDE_MATCH_PX = 120;

export interface Position {
  /** How many lines are scrolled out of view. */
  rows: number;
  left: number;
  caret: number;
}

export function positionIn({ scrollDOM, defaultLineHeight, state }: EditorView): Position {
  return {
    rows: scrollDOM.scrollTop / defaultLineHeight,
    left: scrollDOM.scrollLeft,
    caret: state.selection.main.head,
  };
}

/** Adjusts a position so that the same code stays in view after lines are added or removed above it. */
export function positionAfterEdit({ rows, left, caret }: Position, before: string, after: string): Position {
  const lineAfterEdit = (line: number): number => followLines(before, after, [line, line]).lines[0];
  const top = Math.floor(rows) + 1;
  const caretLine = lineAfterEdit(before.slice(0, caret).split('\n').length);
  const above = after.split('\n', caretLine - 1);
  return { rows: rows && rows + lineAfterEdit(top) - top, left, caret: sum(above.map(({ length }) => length + 1)) };
}

export function returnTo(editor: EditorView, { rows, left, caret }: Position): void {
  const { doc } = editor.state;
  // This makes CodeMirror render those lines, and stops it from restoring its own scroll anchor as it measures.
  editor.dispatch({
    selection: { anchor: Math.min(caret, doc.length) },
    effects: EditorView.scrollIntoView(doc.line(Math.min(Math.floor(rows) + 1, doc.lines)).from, { y: 'start' }),
  });
  editor.requestMeasure({
    read: ({ defaultLineHeight }) => rows * defaultLineHeight,
    write: (top, { scrollDOM }) => queueMicrotask(() => scrollDOM.scrollTo(left, top)),
  });
}

/** Scrolls to the lines, and also sideways if none of their matches would be visible otherwise. */
export function goToLines(editor: EditorView, lines: LineRange | undefined, marks: QueryMarks | undefined): void {
  const { doc } = editor.state;
  const [first, last] = (lines ?? [1, 1]).map((line) => doc.line(Math.max(1, Math.min(line, doc.lines))));
  const columnOf = (at: number): number => at - doc.lineAt(at).from;
  const ends = lines && marks ? marksBetween(doc, marks, first.from, last.to).map(([, end]) => end) : [];
  const [target = first.from] = ends.sort((a, b) => columnOf(a) - columnOf(b));
  const isFarRight = (columnOf(target) + 12) * editor.defaultCharacterWidth > editor.scrollDOM.clientWidth;
  const shown = isFarRight ? target : first.from;
  editor.scrollDOM.scrollLeft = 0;
  editor.dispatch({
    selection: { anchor: shown },
    effects: EditorView.scrollIntoView(shown, {
      y: 'start',
      yMargin: ABOVE_CHOSEN_PX,
      xMargin: isFarRight ? BESIDE_MATCH_PX : 0,
    }),
  });
}
