/** Offers the command's MCP server to the editor's agent, run by the editor's own Node. */
import * as vscode from 'vscode';
import { environmentOf } from '../../cli/environment';
import { AS_NODE, VERSION } from '../../daemon/installation';
import { modelWithKey } from './settings';

export function offerMcpServer(context: vscode.ExtensionContext): vscode.Disposable {
  const args = [context.asAbsolutePath('build/cli/main.js'), 'mcp'];
  return vscode.lm.registerMcpServerDefinitionProvider('tidemark', {
    provideMcpServerDefinitions: () => [
      new vscode.McpStdioServerDefinition('Tidemark', process.execPath, args, AS_NODE, VERSION),
    ],
    // The key is added only when the server starts, since the editor stores the definitions that it is offered.
    async resolveMcpServerDefinition(server: vscode.McpStdioServerDefinition) {
      server.env = { ...AS_NODE, ...environmentOf(await modelWithKey(context.secrets)) };
      server.cwd = vscode.workspace.workspaceFolders?.[0]?.uri;
      return server;
    },
  });
}
