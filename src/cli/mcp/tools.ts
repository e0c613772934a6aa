/** The read-only tools of the local and team servers. `search_code` keeps Claude Context's name and arguments. */
import * as v from 'valibot';
import { TidemarkError } from '../../core/errors';
import { CHARACTERS_PER_TOKEN } from '../../core/excerpt';
import type { ReadAs } from '../../core/query/reading';
import { filterText, historyTypeIn, tokenise } from '../../core/query/tokens';
import { printable } from '../../core/wording';
import { explore, RELATIONS } from '../questions/explore';
import { logOf, showCommit } from '../questions/history';
import { review } from '../questions/review';
import {
  contextFor,
  needsHistory,
  OUTPUTS,
  type Output,
  prefixedPathNotes,
  search,
  withRepoPrefixes,
} from '../questions/search';
import type { QueryContext } from '../session';
import { parseLineRange, pathIn } from '../target';
import { type Budget, withinBudget } from '../text/budget';
import { skippedText } from '../text/files';
import { noticeLines, widerLines } from '../text/format';
import { commitText, logText } from '../text/history';
import { hitsText } from '../text/hits';
import { fileList } from '../text/lines';
import { outlineText, rangeText } from '../text/outline';
import { reviewText } from '../text/review';
import { exploredText } from '../text/symbols';
import { type Tool, tool } from './tool';

/** Clients time out after a minute, so a question stops waiting for a running build well before. */
const DURING_BUILD = { early: { patienceMs: 35_000 } };

const DEFAULT_LIMIT = 10;
/** Without a limit, the budget decides how many lines or files are shown. */
const MAX_LIMIT = 1000;

const integer = (least: number, most = Number.MAX_SAFE_INTEGER) =>
  v.pipe(v.number(), v.integer(), v.minValue(least), v.maxValue(most));
const text = v.optional(v.string());
const texts = v.optional(v.array(v.string()));
const flag = v.optional(v.boolean());
const [path, file] = [text, text];
const line = v.optional(integer(1));
const limit = v.optional(integer(1, MAX_LIMIT));
const maxTokens = v.optional(integer(50), 1500);

interface SearchInput {
  limit?: number;
  offset?: number;
  context?: number;
  output?: Output | 'context';
  readAs?: ReadAs;
  extensionFilter?: string[];
  weak?: boolean;
}

async function searchText(asked: QueryContext, query: string, input: SearchInput, budget: Budget): Promise<string> {
  const { limit, offset = 0, context, output = 'hits', weak, readAs, extensionFilter = [] } = input;
  const filters = extensionFilter.map((extension) => filterText('ext', extension)).join(' ');
  if (output === 'context') {
    const maxTokens = Math.floor(Math.max(0, budget.characters) / CHARACTERS_PER_TOKEN);
    const text = await contextFor(asked, query, { readAs, filters, maxTokens });
    return text.split('\n').map(printable).join('\n') || 'No results, or none that fits maxTokens.';
  }
  // The search reads only as many lines as could fit in the budget.
  const lineLimit = limit ?? Math.min(MAX_LIMIT, Math.ceil(budget.tokens / 4));
  const options = {
    limit: limit ?? DEFAULT_LIMIT,
    lineLimit,
    offset,
    context,
    output,
    weak,
    readAs,
    filters,
    limitBy: 'definition',
  } as const;
  const found = await search(asked, query, options);
  const places = new Map(asked.repos.map((repo) => [repo.id, asked.placeOf?.(repo) ?? repo.path ?? '']));
  const result = withRepoPrefixes(found, places);
  const notes = result.notes.filter(({ kind }) => kind !== 'capped');
  if (result.readAs === 'text' && !readAs)
    notes.unshift({ kind: 'query', message: 'Read as text. readAs: query reads operators.' });
  if (result.hits.length === 0 && !result.files?.length) notes.push(...prefixedPathNotes(query, places));
  const notices = [...noticeLines({ notes }, 'list_skipped_files lists them.'), ...widerLines(result), '', ''].join(
    '\n',
  );
  const [left, page] = [
    { ...budget, characters: budget.characters - notices.length },
    { offset, hasFooter: true },
  ];
  const list = result.files?.length
    ? fileList(result, output === 'count', { ...page, limit: limit ?? MAX_LIMIT }, left)
    : hitsText(result, left, page);
  return withinBudget(notices + list, budget);
}

export const READING_TOOLS: Record<string, Tool> = {
  search_code: tool(
    'Search by meaning, name, "exact phrase" or /regex/, with filters such as path: and lang:, or pass a whole stack trace, log line or bug report. output context: whole functions. paths: more folders. context: lines around a match. offset: for the next page. weak: keep weak hits.',
    {
      query: v.string(),
      path,
      paths: texts,
      output: v.optional(v.picklist([...OUTPUTS, 'context'])),
      readAs: v.optional(v.picklist(['query', 'text'])),
      context: v.optional(integer(0, 100)),
      limit,
      offset: v.optional(integer(0)),
      extensionFilter: texts,
      weak: flag,
      maxTokens,
    },
    (input, call) =>
      call.answer(input, (asked, budget) => searchText(asked, input.query, input, budget), {
        coversAll: true,
        ...(!needsHistory(input.query, input) && DURING_BUILD),
      }),
  ),

  explore_symbol: tool(
    'For a name or Class.method: its definition, source, references (every line with the name), callers, callees, implementations, impact, or call path to another. file and line, of a definition or a use, choose among namesakes.',
    {
      symbol: v.string(),
      relation: v.optional(v.picklist(RELATIONS), 'definition'),
      file,
      line,
      to: text,
      path,
      maxTokens,
    },
    (input, call) =>
      call.answer(
        input,
        async (asked, budget) => exploredText(await explore(asked, input), input.relation, budget),
        DURING_BUILD,
      ),
  ),

  outline: tool(
    'The definitions in a file, or the files in a folder (file; the top by default). With lines ("10-60"), that text of the file.',
    { file, lines: text, path, maxTokens },
    (input, call) =>
      call.answer(
        input,
        async ({ service, repo, target }, budget) => {
          const [file, lines] = [pathIn(target, input.file ?? ''), input.lines && parseLineRange(input.lines)];
          return lines
            ? rangeText(await service.readFile(repo.id, file), lines, budget)
            : outlineText(await service.outline(repo.id, file), budget);
        },
        DURING_BUILD,
      ),
  ),

  review_changes: tool(
    'Changed symbols, the code they break or affect, and tests to run: of uncommitted work, or since the merge base with the branch "against".',
    { against: text, path, maxTokens },
    (input, call) =>
      call.answer(input, async (asked, budget) => reviewText(await review(asked, input.against || undefined), budget)),
  ),

  code_history: tool(
    'Commits that touched a symbol, a file or its lines ("10-20"). query searches messages (author:, after:, before:), or changes as type:diff "text". commit shows one’s diff.',
    { symbol: text, file, lines: text, query: text, commit: text, limit, path, maxTokens },
    (input, call) =>
      call.answer(input, async (asked, budget) => {
        const { symbol, file, lines, query, commit } = input;
        if (commit) return commitText(await showCommit(asked, commit, file), budget);
        if (!query) return logText(await logOf(asked, { ...input, limit: input.limit ?? DEFAULT_LIMIT }), budget);
        if (symbol || lines)
          throw new TidemarkError('bad-argument', 'A query can be limited to a file, but not to a symbol or lines.');
        const type = historyTypeIn(tokenise(query)) ? '' : 'type:commit ';
        return searchText(
          asked,
          `${type}${file ? `${filterText('path', pathIn(asked.target, file))} ` : ''}${query}`,
          input,
          budget,
        );
      }),
  ),

  find_related: tool(
    'Code that resembles a file, or a place in it.',
    { file: v.string(), line, limit, path, maxTokens },
    (input, call) =>
      call.answer(input, (asked, budget) => {
        const like = pathIn(asked.target, input.file) + (input.line ? `:${input.line}` : '');
        return searchText(asked, filterText('like', like), input, budget);
      }),
  ),

  list_skipped_files: tool('Files that are not searched, and why.', { path, maxTokens }, (input, call) =>
    call.answer(
      input,
      async ({ service, repo }, budget) =>
        withinBudget(skippedText(await service.files(repo.id), { isPartial: !repo.index }), budget),
      { refreshesSkipped: true },
    ),
  ),
};
