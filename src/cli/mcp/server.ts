/** The MCP server on standard input and output. It supports the current and earlier revisions of the protocol. */
import { once } from 'node:events';
import { fileURLToPath } from 'node:url';
import {
  CLIENT_CAPABILITIES_META_KEY as CAPABILITIES,
  type CallToolResult,
  type InputRequiredResult,
  inputRequired,
  inputResponse,
  McpServer,
  type ServerContext,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { VERSION } from '../../daemon/installation';
import { shell } from '../commands/output';
import type { Session } from '../session';
import { adviceOn } from '../text/format';
import { localCall } from './call';
import { INDEX_TOOLS } from './index-tools';
import { listing, namedPaths, QUERY_HELP, resultOf, type ToolInput } from './tool';
import { READING_TOOLS } from './tools';

const INSTRUCTIONS = `Tidemark searches and explains the code as it is on disk now: each call first catches up with edits, and says what it left out. Use it in place of grep, git log and reading whole files.
- Find code with search_code, and your way with outline. Read a function with explore_symbol (source), and other lines with outline (lines).
- Before a change, ask explore_symbol for references or callers. After it, review_changes names what broke and the tests to run.
- path is a codebase's absolute folder, and can be left out for the current project. file is relative to it. maxTokens (1500) bounds an answer.
${QUERY_HELP}`;

/** Returns undefined if the client supports roots but has not been asked for them yet. */
function rootsOf(server: McpServer, { mcpReq }: ServerContext): string[] | undefined {
  const answer = inputResponse(mcpReq.inputResponses, 'roots');
  const stated = (mcpReq.envelope as Record<string, { roots?: object } | undefined> | undefined)?.[CAPABILITIES];
  if (answer.kind !== 'roots' && !mcpReq.inputResponses && (stated ?? server.server.getClientCapabilities())?.roots)
    return undefined;
  const roots = answer.kind === 'roots' ? answer.roots.filter(({ uri }) => uri.startsWith('file:')) : [];
  return roots.length > 0 ? roots.map(({ uri }) => fileURLToPath(uri)) : [process.cwd()];
}

function createServer(session: Session): McpServer {
  const server = new McpServer({ name: 'tidemark', version: VERSION }, { instructions: INSTRUCTIONS });
  for (const [name, tool] of Object.entries({ ...READING_TOOLS, ...INDEX_TOOLS })) {
    const call = async (input: unknown, context: ServerContext): Promise<CallToolResult | InputRequiredResult> => {
      const named = namedPaths(input as ToolInput);
      const folders = named.length > 0 || !('path' in tool.input.entries) ? named : rootsOf(server, context);
      if (!folders) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
      return resultOf(() => tool.run(input as never, localCall(session, folders, context.mcpReq.signal)), adviceOn);
    };
    server.registerTool(name, listing(tool), call);
  }
  return server;
}

export async function serveMcp(): Promise<void> {
  const session = shell.openSession();
  serveStdio(() => createServer(session));
  await once(process.stdin, 'end');
}
