/** Makes names in the editor interactive: a click or Enter looks one up, and hovering shows its definition. */
import { syntaxTree } from '@codemirror/language';
import type { EditorState, Extension } from '@codemirror/state';
import { closeHoverTooltips, EditorView, hasHoverTooltips, hoverTooltip, keymap, type Tooltip } from '@codemirror/view';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import type { ReactNode } from 'react';
import { flushSync } from 'react-dom';
import { createRoot } from 'react-dom/client';

const NAME = /[\p{L}_$][\p{L}\p{N}\p{M}_$]*/gu;
const HOVER_MS = 350;
const DOUBLE_CLICK_MS = 350;

export interface Name {
  name: string;
  line: number;
  column: number;
  from: number;
  to: number;
}

function nameAt(state: EditorState, at: number): Name | undefined {
  const line = state.doc.lineAt(at);
  const column = at - line.from;
  const word = [...line.text.matchAll(NAME)].find(
    ({ 0: name, index }) => index <= column && column <= index + name.length,
  );
  if (!word || /\d/.test(line.text[word.index - 1] ?? '')) return undefined;
  const [from, to] = [line.from + word.index, line.from + word.index + word[0].length];
  let isKeyword = false;
  const note = (_from: number, _to: number, classes: string): void => {
    isKeyword ||= classes === 'tok-keyword';
  };
  highlightTree(syntaxTree(state), classHighlighter, note, from, to);
  // Grammars mistake a member named `delete` or `match` for a keyword.
  if (isKeyword && line.text[word.index - 1] !== '.') return undefined;
  return { name: word[0], line: line.number, column: word.index, from, to };
}

/** A click past the end of a line also puts the caret at its last name, and must not look that name up. */
function isUnderPointer(editor: EditorView, { from, to }: Name, { clientX, clientY }: MouseEvent): boolean {
  const [start, end] = [editor.coordsAtPos(from, 1), editor.coordsAtPos(to, -1)];
  return (
    start !== null && end !== null && start.left - 2 <= clientX && clientX <= end.right + 2 && clientY <= end.bottom + 6
  );
}

interface Listeners {
  /** `jump` asks to go straight to its definition. */
  onName(name: Name, jump: boolean): void;
  cardFor(name: Name): Promise<ReactNode>;
}

export function names({ onName, cardFor }: Listeners): Extension {
  /** The offset of the name last looked up. It gets no hover card, which would cover the panel and catch Escape. */
  let asked: number | undefined;
  let waiting: ReturnType<typeof setTimeout> | undefined;
  const ask = (editor: EditorView, jump: boolean, click?: MouseEvent): boolean => {
    const { head, empty } = editor.state.selection.main;
    const name = empty ? nameAt(editor.state, head) : undefined;
    if (!name || (click && !isUnderPointer(editor, name, click))) return true;
    asked = name.from;
    editor.dispatch({ effects: closeHoverTooltips });
    // The panel opens over the lower half, so a click there waits in case it is the start of a double click.
    const { top, height } = editor.scrollDOM.getBoundingClientRect();
    if (jump || !click || click.clientY < top + 0.45 * height) onName(name, jump);
    else waiting = setTimeout(() => editor.dom.isConnected && onName(name, jump), DOUBLE_CLICK_MS);
    return true;
  };
  const closeCard = (editor: EditorView): boolean => {
    const isOpen = hasHoverTooltips(editor.state);
    editor.dispatch({ effects: closeHoverTooltips });
    return isOpen;
  };
  const hover = async ({ state }: EditorView, at: number): Promise<Tooltip | null> => {
    const name = nameAt(state, at);
    if (name?.from !== asked) asked = undefined;
    const card = name && (await cardFor(name));
    if (!name || !card || name.from === asked) return null;
    const create = (): ReturnType<Tooltip['create']> => {
      const dom = Object.assign(document.createElement('div'), { role: 'tooltip' });
      const root = createRoot(dom);
      flushSync(() => root.render(card));
      return { dom, destroy: () => queueMicrotask(() => root.unmount()) };
    };
    return { pos: name.from, end: name.to, above: true, create };
  };
  return [
    keymap.of([
      { key: 'Enter', run: (editor) => ask(editor, false) },
      { key: 'Mod-Enter', run: (editor) => ask(editor, true) },
      { key: 'Escape', run: closeCard },
    ]),
    EditorView.domEventObservers({
      mousedown: () => clearTimeout(waiting),
      click: (event, editor) => void ask(editor, event.ctrlKey || event.metaKey, event),
    }),
    // With Ctrl, a click would otherwise add a caret.
    EditorView.clickAddsSelectionRange.of(() => false),
    matchMedia('(hover: hover)').matches ? hoverTooltip(hover, { hoverTime: HOVER_MS }) : [],
  ];
}
