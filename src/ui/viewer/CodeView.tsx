import { standardKeymap } from '@codemirror/commands';
import { openSearchPanel, search, searchKeymap } from '@codemirror/search';
import { Compartment, type EditorState, type Extension } from '@codemirror/state';
import { EditorView, keymap } from '@codemirror/view';
import { type ReactNode, type Ref, useEffect, useEffectEvent, useImperativeHandle, useRef, useState } from 'react';
import { type LineRange, navigate } from '../../client/view';
import type { IndexedFile } from '../../engine/api';
import { chosenLines, showLines } from './chosen-lines';
import { readOnlyEditor } from './editor';

const gutterSlot = new Compartment();

export interface CodeViewHandle {
  find(): void;
}

interface Props {
  ref: Ref<CodeViewHandle>;
  file: IndexedFile;
  lines: LineRange | undefined;
  gutter: Extension;
  onCaret(line: number): void;
  /** A name was clicked. `jump` asks to go straight to its definition. */
  onName(line: number, column: number, jump: boolean): void;
}

export function CodeView({ ref, file: { path, text, language }, lines, gutter, onCaret, onName }: Props): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView>();
  useImperativeHandle(ref, () => ({ find: () => editor && openSearchPanel(editor) }), [editor]);
  const pointAt = useEffectEvent(({ state }: EditorView, jump: boolean): boolean => {
    const { head, empty } = state.selection.main;
    const line = state.doc.lineAt(head);
    if (empty) onName(line.number, head - line.from, jump);
    return true;
  });

  const reportCaret = useEffectEvent(({ doc, selection }: EditorState) =>
    onCaret(doc.lineAt(selection.main.head).number),
  );

  useEffect(() => {
    const created = readOnlyEditor(parent.current as HTMLElement, { path, text, language }, [
      chosenLines((lines) => navigate({ lines }, { replace: true })),
      gutterSlot.of([]),
      EditorView.updateListener.of(({ selectionSet, state }) => selectionSet && reportCaret(state)),
      search({ top: true }),
      keymap.of([
        { key: 'Enter', run: (view) => pointAt(view, false) },
        { key: 'Mod-Enter', run: (view) => pointAt(view, true) },
        ...searchKeymap,
        ...standardKeymap,
      ]),
      EditorView.domEventObservers({ click: (event, view) => void pointAt(view, event.ctrlKey || event.metaKey) }),
    ]);
    setEditor(created);
    return () => created.destroy();
  }, [path, text, language]);

  useEffect(() => editor?.dispatch({ effects: gutterSlot.reconfigure(gutter) }), [editor, gutter]);

  const [first, last] = lines ?? [];
  useEffect(() => {
    if (editor) showLines(editor, first && last ? [first, last] : undefined);
  }, [editor, first, last]);

  return <div ref={parent} className="code-view" />;
}
