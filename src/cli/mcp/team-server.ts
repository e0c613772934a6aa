/** A team's MCP server, over streamable HTTP. It has only the read-only tools, and `path` names a repo. */
import { createMcpHandler, McpServer } from '@modelcontextprotocol/server';
import * as v from 'valibot';
import { TidemarkError } from '../../core/errors';
import { counted, grouped, printable } from '../../core/wording';
import { VERSION } from '../../daemon/installation';
import type { Repo } from '../../engine/api';
import type { Calls } from '../../service/api';
import type { Unindexed } from '../../team/status';
import type { QueryContext } from '../session';
import { budgetOf, withinBudget } from '../text/budget';
import { freshnessLine, statusText } from '../text/format';
import { TeamRepos } from './team-repos';
import { type Call, listing, namedPaths, QUERY_HELP, resultOf, type Tool, tool } from './tool';
import { READING_TOOLS } from './tools';

const INSTRUCTIONS = `Tidemark searches and explains your team's repos as they are on their git hosts, not your local edits. Each answer says how fresh it is and what it left out.
- search_code covers every repo, and prints paths that start with the repo. Read a function with explore_symbol (source), other lines with outline (lines), and why they changed with code_history.
- path is a repo's name, such as owner/name; list_codebases lists them. The other tools need it, unless file starts with the repo. maxTokens (1500) bounds an answer.
${QUERY_HELP} repo: narrows a search.`;

interface TeamCall extends Call {
  repos: TeamRepos;
}

const path = v.optional(v.string());
const noAdvice = (): string => '';

function summary(repos: readonly Repo[], unindexed: readonly Unindexed[]): string {
  const current = repos.filter(({ freshness }) => freshness.verdict === 'current').length;
  return `Freshness: ${grouped(current)} of ${counted(repos.length + unindexed.length, 'repo')} current.`;
}

const TOOLS: Record<string, Tool<TeamCall>> = {
  ...READING_TOOLS,
  search_code: {
    ...READING_TOOLS.search_code,
    description: READING_TOOLS.search_code.description.replace('more folders', 'more repos'),
  },
  review_changes: {
    ...READING_TOOLS.review_changes,
    description:
      'Changed symbols, the code they break or affect, and tests to run: of the last update, or since the merge base with the branch, tag or commit "against".',
  },
  get_indexing_status: tool(
    'A repo’s index and freshness, or how many repos are current.',
    { path },
    async ({ path }, { repos }) =>
      path || (repos.all.length === 1 && repos.unindexed.length === 0)
        ? statusText(path ? repos.named(path) : repos.all[0], undefined, noAdvice)
        : summary(repos.all, repos.unindexed),
  ),
  list_codebases: tool(
    'The repos, each with its freshness. path keeps those whose name has that text.',
    { path, maxTokens: v.optional(v.pipe(v.number(), v.minValue(50)), 1500) },
    async ({ path = '', maxTokens }, { repos }) => {
      const rows = [
        ...repos.all.map((repo) => [repos.labelOf(repo), ` (${repo.ref}): ${repo.freshness.label.toLowerCase()}`]),
        ...repos.unindexed.map(({ name, why }) => [name, `: not indexed. ${why}`]),
      ];
      const lines = rows.flatMap((row) =>
        row[0].toLowerCase().includes(path.toLowerCase()) ? printable(row.join('')) : [],
      );
      const none = rows.length > 0 ? 'There is no such repo.' : 'The server lists no repo.';
      return withinBudget(lines.sort().join('\n') || none, budgetOf(maxTokens));
    },
  ),
};

function teamCall(service: Calls, repos: TeamRepos, signal: AbortSignal): TeamCall {
  return {
    repos,
    async answer(input, answer, { coversAll } = {}) {
      const named = [...new Set(namedPaths(input).map((one) => repos.named(one)))];
      const isUnscoped = coversAll && named.length === 0;
      const chosen = isUnscoped ? repos.all : named.length > 0 ? named : [repos.forFile(input.file)];
      const [repo] = chosen;
      if (!repo) throw new TidemarkError('no-index', 'No repo is indexed yet. The server’s status page says why.');
      const where = repos.labelOf(repo);
      const asked: QueryContext = {
        service,
        repo,
        repos: chosen,
        target: { kind: 'remote', where, address: repo.id },
        isUnscoped,
        placeOf: repos.labelOf,
        signal,
      };
      const head =
        chosen.length > 1 ? summary(chosen, isUnscoped ? repos.unindexed : []) : freshnessLine(repo, noAdvice);
      return `${head}\n${await answer(asked, budgetOf(input.maxTokens, head))}`;
    },
  };
}

/** The handler is stateless, so agents need not reconnect after the server restarts. */
export function teamMcp(service: Calls, unindexed: () => Unindexed[]): (request: Request) => Promise<Response> {
  const tools = Object.entries(TOOLS).map(([name, tool]) => ({ name, tool, listed: listing(tool) }));
  const handler = createMcpHandler(() => {
    const server = new McpServer({ name: 'tidemark', version: VERSION }, { instructions: INSTRUCTIONS });
    for (const { name, tool, listed } of tools)
      server.registerTool(name, listed, (input, { mcpReq }) =>
        resultOf(async () =>
          tool.run(input as never, teamCall(service, new TeamRepos(await service.repos(), unindexed()), mcpReq.signal)),
        ),
      );
    return server;
  });
  return (request) => handler.fetch(request);
}
