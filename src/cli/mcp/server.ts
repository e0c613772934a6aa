/** The MCP server, for clients of the current revision and of earlier ones. */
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
  type StandardSchemaWithJSON,
} from '@modelcontextprotocol/server';
import { serveStdio } from '@modelcontextprotocol/server/stdio';
import { toJsonSchema } from '@valibot/to-json-schema';
import { toFailure } from '../../core/errors';
import { printable } from '../../core/wording';
import { VERSION } from '../../daemon/installation';
import { openSession } from '../commands/output';
import type { Session } from '../session';
import { adviceOn } from '../text/format';
import { TOOLS, type Tool } from './tools';

const INSTRUCTIONS = `Tidemark searches and explains the code as it is on disk now: each call first catches up with edits, and says what it left out. Use it in place of grep, git log and reading whole files.
- Find code with search_code, and your way with outline. Read a function with explore_symbol (source), and other lines with outline (lines).
- Before a change, ask explore_symbol for references or callers. After it, review_changes names what broke and the tests to run.
- path is a codebase's absolute folder, and can be left out for the current project. file is relative to it. maxTokens (1500) bounds an answer.
Queries: words rank by meaning and name. "a phrase" and /a regex/ give every matching line, in any letter case unless case:yes. Filters: path:, lang:, ext:, symbol:, is:test, is:doc, is:changed, changed:BRANCH. - negates; OR and (brackets) combine.`;

/** They are checked all the same, and an agent pays for each word in every conversation. */
const UNLISTED = new Set(['$schema', 'minimum', 'maximum', 'default']);

function listedSchema({ input }: Tool): StandardSchemaWithJSON {
  const text = JSON.stringify(toJsonSchema(input), (key, value) =>
    UNLISTED.has(key) || (key === 'required' && value.length === 0) ? undefined : value,
  );
  const listed = (): Record<string, unknown> => JSON.parse(text);
  return { '~standard': { ...input['~standard'], jsonSchema: { input: listed, output: listed } } };
}

/** Undefined if the client has roots, and has not yet been asked for them. */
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
  for (const [name, tool] of Object.entries(TOOLS)) {
    const { description, annotations = { readOnlyHint: true } } = tool;
    const call = async (given: unknown, context: ServerContext): Promise<CallToolResult | InputRequiredResult> => {
      const input = given as { path?: string; paths?: string[] };
      const named = [input.path ?? [], input.paths ?? []].flat().filter(Boolean);
      const folders = named.length > 0 || !('path' in tool.input.entries) ? named : rootsOf(server, context);
      if (!folders) return inputRequired({ inputRequests: { roots: inputRequired.listRoots() } });
      try {
        const text = await tool.run(input as never, { session, folders, signal: context.mcpReq.signal });
        return { content: [{ type: 'text', text }] };
      } catch (error) {
        const failure = toFailure(error);
        return { isError: true, content: [{ type: 'text', text: printable(failure.message) + adviceOn(failure) }] };
      }
    };
    server.registerTool(name, { description, annotations, inputSchema: listedSchema(tool) }, call);
  }
  return server;
}

export async function serveMcp(): Promise<void> {
  const session = openSession();
  serveStdio(() => createServer(session));
  await once(process.stdin, 'end');
}
