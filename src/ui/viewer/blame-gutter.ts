/** A gutter that shows each line's commit, shaded by age. */
import { type Extension, RangeSet } from '@codemirror/state';
import { type EditorView, GutterMarker, gutter } from '@codemirror/view';
import { dayOf } from '../../core/wording';
import type { BlameRange } from '../../engine/api';
import { domText } from '../../text/elements';

class BlameMarker extends GutterMarker {
  readonly #label: string[];
  /** From 0 for the file's oldest commit to 1 for its newest. */
  readonly #recency: number;

  constructor(label: string[], recency: number) {
    super();
    this.#label = label;
    this.#recency = recency;
    this.elementClass = label.length > 0 ? 'blame-start' : '';
  }

  override toDOM(): HTMLElement {
    const row = document.createElement('div');
    row.className = 'blame-line';
    row.style.setProperty('--recency', this.#recency.toFixed(2));
    for (const text of this.#label) row.appendChild(document.createElement('span')).append(domText(text));
    return row;
  }
}

function labelOf({ commit }: BlameRange): string[] {
  if (!commit) return ['', 'Not committed yet'];
  return [dayOf(commit.authorTime), commit.isBoundary ? 'This day or earlier' : commit.subject];
}

export function blameGutter(ranges: readonly BlameRange[], onHover: (line: number, top: number) => void): Extension {
  // Commits are shaded by rank, since on a time scale one very old commit would make all the others look alike.
  const times = [...new Set(ranges.flatMap(({ commit }) => commit?.authorTime ?? []))].sort((a, b) => a - b);
  const ranks = new Map(times.map((time, rank) => [time, rank / Math.max(1, times.length - 1)]));
  let markers: RangeSet<GutterMarker> | undefined;
  const markersIn = ({ state: { doc } }: EditorView): RangeSet<GutterMarker> =>
    RangeSet.of(
      ranges.flatMap((range, i) => {
        const { startLine, endLine, commit } = range;
        const recency = commit ? (ranks.get(commit.authorTime) ?? 0) : 1;
        const isNew = i === 0 || ranges[i - 1].commit?.id !== commit?.id;
        return Array.from({ length: Math.min(endLine, doc.lines) - startLine + 1 }, (_, row) =>
          new BlameMarker(isNew && row === 0 ? labelOf(range) : [], recency).range(doc.line(startLine + row).from),
        );
      }),
    );
  const hover = (editor: EditorView, { from, top }: { from: number; top: number }): boolean => {
    onHover(editor.state.doc.lineAt(from).number, editor.documentTop + top);
    return false;
  };
  return gutter({
    class: 'blame-gutter',
    markers: (editor) => (markers ??= markersIn(editor)),
    domEventHandlers: { mouseover: hover, click: hover },
  });
}
