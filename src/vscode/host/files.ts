/** Opens a place in an editor: the file on disk, or a revision of it that cannot be changed. */
import * as vscode from 'vscode';
import { languageOfPath } from '../../core/languages';
import { revisionName } from '../../core/wording';
import type { FilePlace } from '../messages';
import type { Workspace } from './workspace';

const SCHEME = 'tidemark';

export function fileOpener(
  { subscriptions }: vscode.ExtensionContext,
  workspace: Workspace,
): (place: FilePlace) => Promise<void> {
  // Selected lines would be lost to a stray key.
  const highlight = vscode.window.createTextEditorDecorationType({
    isWholeLine: true,
    backgroundColor: new vscode.ThemeColor('editor.rangeHighlightBackground'),
  });
  let arrival: vscode.Selection | undefined;
  subscriptions.push(
    highlight,
    vscode.window.onDidChangeTextEditorSelection(({ textEditor }) => {
      if (!arrival?.isEqual(textEditor.selection)) textEditor.setDecorations(highlight, []);
    }),
    vscode.workspace.registerTextDocumentContentProvider(SCHEME, {
      provideTextDocumentContent({ query }) {
        const { repoId, path, at }: FilePlace = JSON.parse(query);
        return workspace.daemon.ask(async (service) =>
          at ? service.textAt(repoId, path, at) : (await service.readFile(repoId, path)).text,
        );
      },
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
    // A notebook's lines are not those of its file.
    if (root && (!lines || languageOfPath(path) === 'notebook'))
      return vscode.commands.executeCommand('vscode.open', uri);
    const editor = await vscode.window.showTextDocument(uri);
    if (!lines) return;
    const range = editor.document.validateRange(new vscode.Range(lines[0] - 1, 0, lines[1] - 1, 0));
    const start = range.start.with({ character: editor.document.lineAt(range.start).firstNonWhitespaceCharacterIndex });
    arrival = new vscode.Selection(start, start);
    editor.selection = arrival;
    editor.revealRange(range, vscode.TextEditorRevealType.InCenterIfOutsideViewport);
    editor.setDecorations(highlight, [range]);
  };
}
