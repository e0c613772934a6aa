import * as vscode from 'vscode';
import { displayText } from '../../core/bidi';
import { TidemarkError } from '../../core/errors';
import { likeText } from '../../core/query/like-text';
import { queryForSelection } from '../../core/query/selected-text';
import { listed } from '../../core/wording';
import type { Repo } from '../../engine/api';
import type { CommandName } from '../manifest';
import type { Root } from './root';
import { askForKey } from './settings';
import type { Views } from './views';
import type { Workspace } from './workspace';

const refusal = (message: string): TidemarkError => new TidemarkError('bad-argument', message);

function activeEditor(): vscode.TextEditor {
  if (vscode.window.activeTextEditor) return vscode.window.activeTextEditor;
  throw refusal('Open a file first, and put the cursor in it.');
}

/** Updates the index first, since a stale index would have different line numbers from the editor's. */
async function currentRepo(root: Root): Promise<Repo> {
  await root.catchUp();
  const problem = root.paused ?? (root.failure ?? root.repo?.updateError)?.message;
  if (root.repo?.index && !problem) return root.repo;
  throw refusal(`${root.folder.name} has no current index. ${problem ?? ''}`);
}

/** Returns undefined if the user declines to save the file. */
async function placeOfCursor(
  workspace: Workspace,
): Promise<{ repo: Repo; path: string; selection: vscode.Selection } | undefined> {
  const editor = activeEditor();
  const { document } = editor;
  const found = workspace.locate(document.uri);
  if (!found) throw refusal('This file is outside the workspace, so it is not in the index.');
  if (document.isDirty) {
    const question = `${displayText(found.path)} has unsaved changes, and Tidemark reads saved files.`;
    if (!(await vscode.window.showWarningMessage(question, { modal: true }, 'Save')) || !(await document.save()))
      return undefined;
  }
  return { repo: await currentRepo(found.root), path: found.path, selection: editor.selection };
}

function rootsOf({ roots }: Workspace): Root[] {
  if (roots.length === 0) throw refusal('Open a folder first.');
  return roots;
}

/** Returns the root of the active file, or else asks the user to pick one. */
async function chooseRoot(workspace: Workspace): Promise<Root | undefined> {
  const [roots, uri] = [rootsOf(workspace), vscode.window.activeTextEditor?.document.uri];
  const meant = roots.length === 1 ? roots[0] : uri && workspace.locate(uri)?.root;
  const items = roots.map((root) => ({
    label: displayText(root.folder.name),
    description: displayText(root.repo?.ref ?? ''),
    root,
  }));
  return meant ?? (await vscode.window.showQuickPick(items, { title: 'Which folder?' }))?.root;
}

export function commandsFor(
  { secrets }: vscode.ExtensionContext,
  workspace: Workspace,
  views: Views,
): Record<CommandName, () => Promise<void>> {
  return {
    search: () => views.show('side-bar', { type: 'show', changes: {} }),

    async searchSelection() {
      const { document, selection } = activeEditor();
      const range = selection.isEmpty ? document.getWordRangeAtPosition(selection.active) : selection;
      const changes = range && queryForSelection(document.getText(range));
      if (!changes?.q) throw refusal('Select some text, or put the cursor on a name.');
      await views.show('side-bar', { type: 'show', changes });
    },

    async findSimilar() {
      const place = await placeOfCursor(workspace);
      if (!place) return;
      const { start, end, isEmpty } = place.selection;
      const lines = isEmpty ? start.line + 1 : `${start.line + 1}-${end.line + Math.sign(end.character)}`;
      const q = likeText(
        place.repo,
        workspace.roots.flatMap(({ repo }) => repo ?? []),
        `${place.path}:${lines}`,
      );
      await views.show('side-bar', { type: 'show', changes: { q, mode: 'hybrid' } });
    },

    async impact() {
      const place = await placeOfCursor(workspace);
      if (!place) return;
      const [{ repo, path }, { line, character }] = [place, place.selection.start];
      const targets = await workspace.daemon.ask(async (service) => {
        const named = await service.definitionAt(repo.id, path, line + 1, character);
        return named.length > 0 ? named : [(await service.neighbourhood(repo.id, path, line + 1, { depth: 0 })).place];
      });
      await views.show('side-bar', { type: 'impact', repoId: repo.id, targets });
    },

    async review() {
      const root = await chooseRoot(workspace);
      if (!root) return;
      const repo = await currentRepo(root);
      if (!repo.index?.commit)
        throw refusal(`${root.folder.name} is not a git checkout with a commit, so it has no branch.`);
      await views.show('page', { type: 'show', changes: { compare: repo.id, base: repo.usualBase } });
    },

    async update() {
      await workspace.update();
      for (const { folder, failure, repo } of rootsOf(workspace)) {
        const problem = failure ?? repo?.updateError;
        if (problem) throw refusal(`${folder.name} could not be updated. ${problem.message}`);
      }
    },

    async clear() {
      const roots = rootsOf(workspace);
      const question = `Clear the index of ${listed(roots.map(({ folder }) => displayText(folder.name)))}?`;
      const detail = 'The tidemark command and your agents share it. No file of yours is touched.';
      if (await vscode.window.showWarningMessage(question, { modal: true, detail }, 'Clear'))
        for (const root of roots) await root.clear();
    },

    setKey: () => askForKey(secrets),
  };
}
