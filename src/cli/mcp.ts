/** The MCP server. Its first four tools keep Claude Context's names and arguments. */
import { isAbsolute, relative, resolve } from 'node:path';
import { McpServer } from '@modelcontextprotocol/sdk/server/mcp.js';
import { StdioServerTransport } from '@modelcontextprotocol/sdk/server/stdio.js';
import { z } from 'zod';
import { sleep } from '../core/async';
import { remembered } from '../core/collections';
import { TidemarkError, toFailure } from '../core/errors';
import { filterText } from '../core/query/tokens';
import { printable } from '../core/wording';
import { Codebase, cachedTargets } from './codebase';
import { explore, RELATIONS } from './explore';
import { type Budget, budgetOf, freshnessLine, noticeLines, pathText, statusText, withinBudget } from './format';
import { hitsText } from './hits-text';
import { patternLines, skippedText } from './skipped';
import { folderTarget } from './target';

/** Clients give up on a call after a minute. Past this, the answer comes from what is indexed so far. */
const PATIENCE_MS = 40_000;

const HOW_TO_LIST = 'list_skipped_files lists them.';

const path = z.string().describe('Absolute path of the codebase’s folder.');
const limit = z.number().int().min(1).max(1000).default(10).describe('Most hits to return.');
const maxTokens = z.number().int().min(50).default(1500).describe('Budget for the answer.');

const open = new Map<string, Codebase>();

function codebaseAt(folder: string): Codebase {
  if (!isAbsolute(folder))
    throw new TidemarkError('bad-argument', `The path must be absolute, and “${folder}” is not.`);
  const target = folderTarget(folder);
  return remembered(open, target.identity, () => new Codebase(target));
}

/** Catches up with edits and commits, so that an answer is about the code as it is. Returns the repo's id. */
async function catchUp(codebase: Codebase): Promise<string> {
  const { id } = await codebase.refresh();
  const waited = new AbortController();
  await Promise.race([codebase.settled(id), sleep(PATIENCE_MS, waited.signal)]).finally(() => waited.abort());
  return id;
}

/** `write` gets what the line about freshness leaves of the budget. */
async function freshAnswer<T>(
  { path: folder, maxTokens: tokens }: { path: string; maxTokens: number },
  ask: (codebase: Codebase, repoId: string) => Promise<T>,
  write: (answer: T, budget: Budget) => string,
): Promise<string> {
  const codebase = codebaseAt(folder);
  const id = await catchUp(codebase);
  const answer = await ask(codebase, id);
  const repo = await codebase.repo();
  const freshness = repo ? freshnessLine(repo) : '';
  return `${freshness}\n${write(answer, budgetOf(tokens, freshness))}`;
}

function search(
  input: { path: string; limit: number; maxTokens: number; weak?: boolean },
  query: string,
): Promise<string> {
  const { limit, weak } = input;
  return freshAnswer(
    input,
    (codebase, repoId) => codebase.questions(repoId).search(query, { repoId, limit, weak, limitBy: 'definition' }),
    (result, budget) => {
      const notices = [...noticeLines(result, HOW_TO_LIST), '', ''].join('\n');
      return withinBudget(
        notices + hitsText(result, { ...budget, characters: budget.characters - notices.length }),
        budget,
      );
    },
  );
}

async function statusOf(folder: string): Promise<string> {
  const codebase = codebaseAt(folder);
  const known = await codebase.repo();
  const isIndexed = known?.index ?? (await codebase.enclosingRepo())?.index;
  const isLeftOver = known?.lastBuild?.error?.code === 'interrupted';
  if ((isIndexed || isLeftOver) && known?.lastBuild?.status !== 'running') await catchUp(codebase);
  const repo = await codebase.repo();
  if (!repo) return `${pathText(folder)} is not indexed. index_codebase or any search indexes it.`;
  const patterns =
    repo.index && repo.settings.exclude.length > 0 ? patternLines(repo, await codebase.engine.files(repo.id)) : [];
  return [statusText(repo, codebase.progress), ...patterns].join('\n');
}

export async function serveMcp(version: string): Promise<void> {
  const server = new McpServer({ name: 'tidemark', version });
  const tool = <Shape extends z.ZodRawShape>(
    name: string,
    description: string,
    shape: Shape,
    run: (input: z.infer<z.ZodObject<Shape>>) => Promise<string>,
  ): unknown =>
    server.registerTool(name, { description, inputSchema: shape as z.ZodRawShape }, async (input) => {
      try {
        return { content: [{ type: 'text', text: await run(input as z.infer<z.ZodObject<Shape>>) }] };
      } catch (error) {
        return { isError: true, content: [{ type: 'text', text: printable(toFailure(error).message) }] };
      }
    });

  const indexing = {
    path,
    force: z.boolean().optional().describe('Index every file again.'),
    splitter: z.enum(['ast', 'langchain']).optional().describe('Has no effect.'),
    customExtensions: z.array(z.string()).optional().describe('Has no effect: every text file is indexed.'),
    ignorePatterns: z.array(z.string()).optional().describe('Gitignore-style patterns to leave out.'),
  };
  tool(
    'index_codebase',
    'Index or update a folder in the background. Returns at once.',
    indexing,
    async ({ path, force, ignorePatterns }) => {
      await codebaseAt(path).refresh({ force, exclude: ignorePatterns });
      return `Indexing ${pathText(path)} in the background. search_code works now; get_indexing_status shows progress.`;
    },
  );

  const query = z
    .string()
    .describe(
      'A question or a name. Also "exact phrase", /regex/, path:, lang:, ext:, symbol:, is:test, is:doc, is:changed, - to negate, OR, (brackets), changed:BRANCH. type:commit (with author:, after:, before:) searches commit messages, and type:diff "text" their changes.',
    );
  const weak = z.boolean().optional().describe('Keep the hits that are much weaker than the best.');
  const extensionFilter = z.array(z.string()).optional().describe('Such as [".ts", ".py"].');
  tool(
    'search_code',
    'Search a folder by meaning, name, phrase or regex. It is indexed or updated first if need be.',
    { path, query, limit, extensionFilter, maxTokens, weak },
    (input) =>
      search(
        input,
        [...(input.extensionFilter ?? []).map((extension) => filterText('ext', extension)), input.query].join(' '),
      ),
  );

  tool('get_indexing_status', 'Progress, last build and freshness of a folder’s index.', { path }, (input) =>
    statusOf(input.path),
  );

  tool(
    'list_skipped_files',
    'The files of a folder that are not searched, each with the reason.',
    { path, maxTokens },
    (input) =>
      freshAnswer(input, async (codebase, repoId) => skippedText(await codebase.engine.files(repoId)), withinBudget),
  );

  tool(
    'clear_index',
    'Delete the index of a folder and of its sub-folders. The folder is not touched.',
    { path },
    async (input) =>
      (await codebaseAt(input.path).clear())
        ? `Cleared the index of ${pathText(input.path)}.`
        : `${pathText(input.path)} is not indexed.`,
  );

  tool(
    'list_codebases',
    'The folders and URLs that have an index.',
    {},
    async () => (await cachedTargets()).map(pathText).join('\n') || 'Nothing is indexed yet.',
  );

  const place = {
    file: z.string().describe('Path of a file in the folder.'),
    line: z.number().int().min(1).optional().describe('Without it, the whole file.'),
  };
  tool('find_related', 'Find code that resembles a place in a file.', { path, ...place, limit, maxTokens }, (input) => {
    const file = relative(input.path, resolve(input.path, input.file)).replaceAll('\\', '/');
    return search(input, filterText('like', input.line ? `${file}:${input.line}` : file));
  });

  const asked = {
    symbol: z.string().describe('A name, or Class.method.'),
    relation: z.enum(RELATIONS).default('definition'),
    to: z.string().optional().describe('For the relation "path": the symbol to reach.'),
  };
  tool(
    'explore_symbol',
    'Where a symbol is defined, every line that has its name (references), what calls or implements it, what it calls, what a change to it affects, or how it reaches another.',
    { path, ...asked, maxTokens },
    (input) =>
      freshAnswer(
        input,
        (codebase, repoId) => codebase.read(repoId, (searcher) => explore(searcher, repoId, input)),
        withinBudget,
      ),
  );

  await server.connect(new StdioServerTransport());
  await new Promise((resolve) => process.stdin.on('end', resolve));
}
