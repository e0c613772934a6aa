/** Spells out control characters and isolates right-to-left runs in the editor, as the JSX runtime does elsewhere. */
import type { Extension } from '@codemirror/state';
import {
  Decoration,
  Direction,
  EditorView,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
  WidgetType,
} from '@codemirror/view';
import { SPECIAL_TEXT } from '../../core/bidi';
import { domText } from '../../text/elements';

class ControlCharacter extends WidgetType {
  constructor(readonly character: string) {
    super();
  }

  override eq({ character }: ControlCharacter): boolean {
    return character === this.character;
  }

  toDOM(): HTMLElement {
    return domText(this.character) as HTMLElement;
  }
}

const ISOLATED = Decoration.mark({ tagName: 'rtl-text', attributes: { dir: 'rtl' }, bidiIsolate: Direction.RTL });

const decorator = new MatchDecorator({
  // The regex is copied, since the decorator changes its `lastIndex`.
  regexp: new RegExp(SPECIAL_TEXT),
  decoration: ([found, run]) => (run ? ISOLATED : Decoration.replace({ widget: new ControlCharacter(found) })),
});

export const specialText: Extension = ViewPlugin.define(
  (editor) => ({
    decorations: decorator.createDeco(editor),
    update(update: ViewUpdate) {
      this.decorations = decorator.updateDeco(update, this.decorations);
    },
  }),
  {
    // These are outer decorations, so that colours and marks do not split a run.
    provide: (plugin) =>
      [EditorView.outerDecorations, EditorView.bidiIsolatedRanges].map((facet) =>
        facet.of((editor) => editor.plugin(plugin)?.decorations ?? Decoration.none),
      ),
  },
);
