import { standardKeymap } from '@codemirror/commands';
import { openSearchPanel, search, searchKeymap } from '@codemirror/search';
import { Compartment, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import {
  type ReactNode,
  type Ref,
  useEffect,
  useEffectEvent,
  useImperativeHandle,
  useLayoutEffect,
  useRef,
  useState,
} from 'react';
import { type LineRange, navigate, view } from '../../client/view';
import { followLines } from '../../core/history/follow-lines';
import { useSavedPosition } from '../controls/visit-hooks';
import { chosenLines, markLines } from './chosen-lines';
import { readOnlyEditor } from './editor';
import { enclosing } from './enclosing';
import { type Name, names } from './names';
import type { OpenFile } from './open-file';
import { goToLines, type Position, positionAfterEdit, positionIn, returnTo } from './position';
import { queryMarks } from './query-marks';
import { useFileFocus } from './use-file-focus';
import type { QueryMarks } from './use-query-marks';

const [gutterSlot, marksSlot] = [new Compartment(), new Compartment()];

export interface CodeViewHandle {
  find(): void;
  /** Scrolls the caret back into view after a panel has made the editor smaller. */
  showCaret(): void;
}

interface Props {
  ref: Ref<CodeViewHandle>;
  file: OpenFile;
  /** Identifies the file for its saved position. Undefined while the next file is loading. */
  subject: string | undefined;
  lines: LineRange | undefined;
  marks: QueryMarks | undefined;
  gutter: Extension;
  onCaret(line: number): void;
  onLineInView(line: number): void;
  onName(name: Name, jump: boolean): void;
  cardFor(name: Name): Promise<ReactNode>;
}

export function CodeView({ ref, file, subject, lines, marks, gutter, ...listeners }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView>();
  useImperativeHandle(
    ref,
    () => ({
      find: () => editor && openSearchPanel(editor),
      showCaret: () =>
        editor?.dispatch({ effects: EditorView.scrollIntoView(editor.state.selection.main.head, { yMargin: 30 }) }),
    }),
    [editor],
  );
  const latest = useEffectEvent(() => ({ file, ...listeners }));

  // When an update changes the file's text, the editor is recreated, and this carries the position over.
  const carried = useRef<{ position: Position; text: string; hadFocus: boolean }>(undefined);
  useLayoutEffect(() => {
    const created = readOnlyEditor(parent.current as HTMLElement, latest().file, [
      chosenLines((lines) => navigate({ lines }, { replace: true, stay: true })),
      gutterSlot.of([]),
      marksSlot.of([]),
      names({ onName: (...asked) => latest().onName(...asked), cardFor: (name) => latest().cardFor(name) }),
      enclosing(latest().file.definitions, {
        onLine: (line) => latest().onLineInView(line),
        onStickyLine: (line) => navigate({ lines: [line, line] }),
      }),
      EditorView.updateListener.of(
        ({ selectionSet, state }) =>
          selectionSet && latest().onCaret(state.doc.lineAt(state.selection.main.head).number),
      ),
      search({ top: true, scrollToMatch: (match) => EditorView.scrollIntoView(match, { yMargin: 120, xMargin: 60 }) }),
      keymap.of([...searchKeymap, ...standardKeymap]),
    ]);
    if (carried.current) {
      const { position, text } = carried.current;
      returnTo(created, positionAfterEdit(position, text, file.text));
      const { lines: chosen } = view.get();
      if (chosen) navigate({ lines: followLines(text, file.text, chosen).lines }, { replace: true, stay: true });
    }
    if (carried.current?.hadFocus) created.focus();
    setEditor(created);
    return () => {
      carried.current = { position: positionIn(created), text: file.text, hadFocus: created.hasFocus };
      created.destroy();
    };
  }, [file.text]);

  useEffect(() => editor?.dispatch({ effects: gutterSlot.reconfigure(gutter) }), [editor, gutter]);
  useEffect(
    () => editor?.dispatch({ effects: marksSlot.reconfigure(marks ? queryMarks(marks) : []) }),
    [editor, marks],
  );
  const [first, last] = lines ?? [];
  useEffect(() => {
    if (editor && subject) markLines(editor, first && last ? [first, last] : undefined);
  }, [editor, subject, first, last]);

  // The matches can arrive after the file. The editor then scrolls again, since one may be far to the right.
  const awaitsMarksIn = useRef<unknown>(undefined);
  useSavedPosition<Position>('file', {
    subject: editor && subject,
    read: () => positionIn(editor as EditorView),
    restore(position) {
      awaitsMarksIn.current = position || marks ? undefined : view.get();
      if (position) returnTo(editor as EditorView, position);
      else goToLines(editor as EditorView, lines, marks);
    },
  });
  useEffect(() => {
    if (!editor || !marks) return;
    if (awaitsMarksIn.current === view.get() && view.get().lines) goToLines(editor, view.get().lines, marks);
    awaitsMarksIn.current = undefined;
  }, [editor, marks]);
  useFileFocus(editor && subject, () => editor?.focus());

  return <div ref={parent} className="code-view" />;
}
