import { syntaxHighlighting } from '@codemirror/language';
import { EditorState, type Extension, StateEffect } from '@codemirror/state';
import { EditorView } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { cellsIn } from '../../core/inclusion/notebook';
import { type Language, languageOfPath } from '../../core/languages';
import { loadSyntax } from '../code/syntax';
import { cellColours } from './notebook-cells';
import '../code/code.css';
import './viewer.css';

export function readOnlyEditor(
  parent: HTMLElement,
  file: { path: string; text: string; language: Language },
  extensions: Extension,
): EditorView {
  const editor = new EditorView({
    parent,
    doc: file.text,
    extensions: [
      EditorState.readOnly.of(true),
      // Git's lines: a lone carriage return must not shift the numbers.
      EditorState.lineSeparator.of('\n'),
      // It stays editable to the browser, which gives it a caret to move by keyboard, but asks for no on-screen one.
      EditorView.contentAttributes.of({ 'aria-label': `Text of ${file.path}`, inputmode: 'none', tabindex: '0' }),
      syntaxHighlighting(classHighlighter),
      extensions,
    ],
  });
  const cells = languageOfPath(file.path) === 'notebook' ? cellsIn(file.text) : [];
  void (cells.length > 0 ? cellColours(file.text, file.language, cells) : loadSyntax(file.language)).then(
    (syntax) => syntax && editor.dispatch({ effects: StateEffect.appendConfig.of(syntax) }),
  );
  return editor;
}
