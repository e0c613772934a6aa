/** Pins the first lines of the enclosing definitions to the top of the editor, and reports the line in view. */
import { syntaxTree } from '@codemirror/language';
import type { Extension } from '@codemirror/state';
import { EditorView, ViewPlugin, type ViewUpdate } from '@codemirror/view';
import { classHighlighter, highlightTree } from '@lezer/highlight';
import { type Definition, isMinor } from '../../core/chunking/outline';
import { domText } from '../../text/elements';

const MAX_STICKY_LINES = 3;
const MAX_STICKY_LENGTH = 300;

/** Returns the definitions that enclose a line, outermost first. */
export function definitionsAround(definitions: readonly Definition[], line: number): Definition[] {
  return definitions.filter((one) => one.startLine <= line && line <= one.endLine && !isMinor(one));
}

/** Each pinned line covers a line of code, so the next definition is looked up one line further down. */
function stickyAt(definitions: readonly Definition[], topLine: number): Definition[] {
  const stuck: Definition[] = [];
  for (let line = topLine; stuck.length < MAX_STICKY_LINES; line++) {
    const around = definitionsAround(definitions, line).filter((one) => one.line < line && line < one.endLine);
    const next = around[stuck.length];
    if (!next || stuck.some((one, depth) => around[depth] !== one)) break;
    stuck.push(next);
  }
  return stuck;
}

function lineAtHeight(editor: EditorView, fromTop: number): number {
  const height = editor.scrollDOM.scrollTop - editor.documentPadding.top + fromTop;
  return editor.state.doc.lineAt(editor.lineBlockAtHeight(Math.max(0, height)).from).number;
}

function rowOf(editor: EditorView, number: number): HTMLElement {
  const element = (tag: string, className: string, text = ''): HTMLElement => {
    const made = Object.assign(document.createElement(tag), { className });
    made.append(domText(text));
    return made;
  };
  const { state } = editor;
  const { from, to: end } = state.doc.line(Math.min(number, state.doc.lines));
  const [code, to] = [element('code', ''), Math.min(end, from + MAX_STICKY_LENGTH)];
  let done = from;
  const put = (start: number, end: number, className: string): void => {
    code.append(domText(state.sliceDoc(done, start)), element('span', className, state.sliceDoc(start, end)));
    done = end;
  };
  highlightTree(syntaxTree(state), classHighlighter, put, from, to);
  code.append(domText(state.sliceDoc(done, to)));
  const row = element('div', 'stuck-line');
  row.dataset.line = String(number);
  row.append(element('span', 'line-number', String(number)), code);
  return row;
}

interface Listeners {
  /** Receives the caret's line if that is visible, or else the first visible line. */
  onLine(line: number): void;
  onStickyLine(line: number): void;
}

export function enclosing(definitions: readonly Definition[], { onLine, onStickyLine }: Listeners): Extension {
  const plugin = ViewPlugin.define((editor) => {
    const header = Object.assign(document.createElement('div'), { className: 'sticky-header', ariaHidden: 'true' });
    header.addEventListener('click', ({ target }) => {
      const line = (target as Element).closest<HTMLElement>('.stuck-line')?.dataset.line;
      if (line) onStickyLine(Number(line));
    });
    editor.dom.append(header);
    let drawn = '';
    const request = {
      key: header,
      read({ scrollDOM, contentDOM, state }: EditorView) {
        const [top, bottom] = [1, scrollDOM.clientHeight].map((height) => lineAtHeight(editor, height));
        const stuck = stickyAt(definitions, top);
        const caret = state.doc.lineAt(state.selection.main.head).number;
        return {
          stuck,
          line: top + stuck.length <= caret && caret <= bottom ? caret : top + stuck.length,
          style: `top:${scrollDOM.offsetTop}px;width:${scrollDOM.clientWidth}px;--gutter:${contentDOM.offsetLeft}px`,
        };
      },
      write({ stuck, line, style }: { stuck: Definition[]; line: number; style: string }) {
        header.style.cssText = style;
        const wanted = `${stuck.map(({ line }) => line)} ${syntaxTree(editor.state).length}`;
        if (drawn !== wanted) header.replaceChildren(...stuck.map(({ line }) => rowOf(editor, line)));
        drawn = wanted;
        onLine(line);
      },
    };
    const measure = (): void => editor.requestMeasure(request);
    editor.scrollDOM.addEventListener('scroll', measure);
    measure();
    return {
      update: ({ geometryChanged, transactions }: ViewUpdate) =>
        (geometryChanged || transactions.length > 0) && measure(),
      destroy() {
        editor.scrollDOM.removeEventListener('scroll', measure);
        header.remove();
      },
    };
  });
  return [
    plugin,
    EditorView.scrollMargins.of(({ defaultLineHeight }) => ({ top: MAX_STICKY_LINES * defaultLineHeight })),
  ];
}
