/** The editor runs this only in a trusted workspace, and on the machine that has its files. */
import * as vscode from 'vscode';
import { displayText } from '../../core/bidi';
import { toFailure } from '../../core/errors';
import { offerMcpServer } from './agent';
import { commandsFor } from './commands';
import { fileOpener } from './files';
import { showStatus } from './status';
import { Views } from './views';
import { Workspace } from './workspace';

/** A message can hold a file's name, and the editor would make a link of `[a](command:b)`. */
function report(error: unknown): void {
  void vscode.window.showErrorMessage(
    `Tidemark: ${displayText(toFailure(error).message).replaceAll('](', ']\u200b(')}`,
  );
}

export function activate(context: vscode.ExtensionContext): void {
  const workspace = new Workspace(context);
  const open = fileOpener(context, workspace);
  const views = new Views(context, workspace, (place) => void open(place).catch(report));
  for (const [name, run] of Object.entries(commandsFor(context, workspace, views)))
    context.subscriptions.push(vscode.commands.registerCommand(`tidemark.${name}`, () => run().catch(report)));
  context.subscriptions.push(showStatus(workspace), offerMcpServer(context));
}
