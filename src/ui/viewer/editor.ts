import { forceParsing, language, syntaxHighlighting, syntaxTreeAvailable } from '@codemirror/language';
import { EditorState, type Extension, StateEffect } from '@codemirror/state';
import { EditorView, ViewPlugin } from '@codemirror/view';
import { classHighlighter } from '@lezer/highlight';
import { displayText } from '../../core/bidi';
import { cellsIn } from '../../core/inclusion/notebook';
import { type Language, languageOfPath } from '../../core/languages';
import { loadSyntax } from '../code/syntax';
import { cellColours } from './notebook-cells';
import { specialText } from './special-text';
import '../code/code.css';
import './viewer.css';

const PARSE_TURN_MS = 20;

/** Forces a parse of the visible code. CodeMirror waits for idle time, so during a build the code would stay grey. */
const eagerHighlighting = ViewPlugin.define((editor) => {
  let timer: ReturnType<typeof setTimeout> | undefined;
  const parseSoon = (): void => {
    clearTimeout(timer);
    if (editor.state.facet(language) && !syntaxTreeAvailable(editor.state, editor.viewport.to))
      timer = setTimeout(() => forceParsing(editor, editor.viewport.to, PARSE_TURN_MS) || parseSoon());
  };
  return { update: parseSoon, destroy: () => clearTimeout(timer) };
});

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
      // Lines are split as git splits them, so that a lone carriage return does not shift their numbers.
      EditorState.lineSeparator.of('\n'),
      // The content stays editable so that it has a caret, and `inputmode` suppresses the on-screen keyboard.
      EditorView.contentAttributes.of({
        'aria-label': displayText(`Text of ${file.path}`),
        inputmode: 'none',
        tabindex: '0',
      }),
      syntaxHighlighting(classHighlighter),
      eagerHighlighting,
      specialText,
      extensions,
    ],
  });
  const cells = languageOfPath(file.path) === 'notebook' ? cellsIn(file.text) : [];
  void (cells.length > 0 ? cellColours(file.text, file.language, cells) : loadSyntax(file.language)).then(
    (syntax) => syntax && editor.dispatch({ effects: StateEffect.appendConfig.of(syntax) }),
  );
  return editor;
}
