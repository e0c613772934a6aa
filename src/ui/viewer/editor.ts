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

/** CodeMirror parses when the browser is idle, which it is not during a build, and what is in view would stay grey. */
const promptColours = ViewPlugin.define((editor) => {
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
      // Git's lines: a lone carriage return must not shift the numbers.
      EditorState.lineSeparator.of('\n'),
      // It stays editable to the browser, which gives it a caret to move by keyboard, but asks for no on-screen one.
      EditorView.contentAttributes.of({
        'aria-label': displayText(`Text of ${file.path}`),
        inputmode: 'none',
        tabindex: '0',
      }),
      syntaxHighlighting(classHighlighter),
      promptColours,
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
