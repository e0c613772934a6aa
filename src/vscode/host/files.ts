/** Opens a location in an editor: either the file on disk, or a read-only revision of it. */
import * as vscode from 'vscode';
import { followLines } from '../../core/history/follow-lines';
import { languageOfPath } from '../../core/languages';
import { revisionName } from '../../core/wording';
import type { FilePlace } from '../messages';
import type { Workspace } from './workspace';

const SCHEME = 'tidemark';

export function fileOpener(
  { subscriptions }: vscode.ExtensionContext,
  workspace: Workspace,
): (place: FilePlace) => Promise<void> {
  // The lines are highlighted and not selected, since a stray keystroke would replace a selection.
  const highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
  });
  const textOf = ({ repoId, path, at }: FilePlace): Promise<string> =>
    workspace.daemon.ask(async (service) =>
      at ? service.textAt(repoId, path, at) : (await service.readFile(repoId, path)).text,
    );
  let openedAt: vscode.Selection | undefined;
  subscriptions.push(
    highlight,
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (!openedAt?.isEqual(textEditor.selection)) textEditor.setDecorations(highlight, []);
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent: ({ query }) => textOf(JSON.parse(query)),
    }),
  );
  return async ({ lines, ...place }) => {
    const { repoId, path, at } = place;
    const root = at ? undefined : workspace.roots.find(({ repo }) => repo?.id === repoId);
    const uri = root
      ? vscode.Uri.joinPath(root.folder.uri, path)
      : vscode.Uri.from({
          scheme: SCHEME,
          path: `/${revisionName(at ?? repoId)}/${path}`,
          query: JSON.stringify(place),
        });
    // A notebook's indexed line numbers do not match those of its JSON file.
    if (root && (!lines || languageOfPath(path) === 'notebook'))
      return vscode.commands.executeCommand('vscode.open', uri);
    const editor = await vscode.window.showTextDocument(uri);
    if (!lines) return;
    // Unsaved edits can have moved the lines, and the editor ends a line at a lone carriage return too.
    const indexed = root && (await textOf(place).catch(() => undefined));
    const now = editor.document.getText().replaceAll('\r\n', '\n');
    const [first, last] = indexed ? followLines(indexed, now, lines).lines : lines;
    const range = editor.document.validateRange(new vscode.Range(first - 1, 0, last - 1, 0));
    const start = range.start.with({ character: editor.document.lineAt(range.start).firstNonWhitespaceCharacterIndex });
    openedAt = new vscode.Selection(start, start);
    editor.selection = openedAt;
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    editor.setDecorations(highlight, [range]);
  };
}
