import { syntaxHighlighting } from '@codemirror/language';
import { EditorState, StateEffect } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { type LineRange, navigate } from '../../client/view';
import type { IndexedFile } from '../../engine/api';
import { loadSyntax } from '../code/syntax';
import { chosenLines, showLines } from './chosen-lines';

export function CodeView({
  file: { path, text, language },
  lines,
}: {
  file: IndexedFile;
  lines: LineRange | undefined;
}): ReactNode {
  const parent = useRef<HTMLDivElement>(null);
  const [editor, setEditor] = useState<EditorView>();

  useEffect(() => {
    const created = new EditorView({
      parent: parent.current as HTMLElement,
      doc: text,
      extensions: [
        EditorState.readOnly.of(true),
        // Git's lines: a lone carriage return must not shift the numbers.
        EditorState.lineSeparator.of('\n'),
        EditorView.editable.of(false),
        EditorView.contentAttributes.of({ 'aria-label': `Text of ${path}`, tabindex: '0' }),
        syntaxHighlighting(classHighlighter),
        chosenLines((lines) => navigate({ lines }, { replace: true })),
      ],
    });
    setEditor(created);
    void loadSyntax(language).then(
      (syntax) => syntax && created.dispatch({ effects: StateEffect.appendConfig.of(syntax) }),
    );
    return () => created.destroy();
  }, [path, text, language]);

  const [first, last] = lines ?? [];
  useEffect(() => {
    if (editor) showLines(editor, first && last ? [first, last] : undefined);
  }, [editor, first, last]);

  return <div ref={parent} className="code-view" />;
}
