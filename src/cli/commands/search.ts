import { TidemarkError } from '../../core/errors';
import { decodeText } from '../../core/inclusion/content';
import { LONGEST, type ReadAs } from '../../core/query/reading';
import { grouped, printable } from '../../core/wording';
import type { SearchMode, SearchResult } from '../../engine/api';
import { contextFor, needsHistory, type Output, search as searchRepos, withRepoPrefixes } from '../questions/search';
import type { QueryContext } from '../session';
import { outermost, type Target, targetOf } from '../target';
import { budgetOf, NO_BUDGET } from '../text/budget';
import { noticeLines, widerLines } from '../text/format';
import { hitsText } from '../text/hits';
import { fileList } from '../text/lines';
import { DURING_BUILD, shell as ownShell, type PrintOptions, type Shell } from './output';

const DEFAULT_LIMIT = 10;
const TOKENS_PER_HIT = 200;
const BUILT_IN_MODEL_NOTICE =
  'This search used the built-in model, since the provider’s vectors are not ready. Run tidemark index to finish them.';

export interface SearchOptions extends PrintOptions {
  limit?: number;
  offset: number;
  context: number;
  mode: SearchMode;
  readAs?: ReadAs;
  filter?: string;
  /** The token budget. */
  asContext?: number;
  weak?: boolean;
  files?: boolean;
  count?: boolean;
}

function textOf(result: SearchResult, output: Output, { limit, offset }: SearchOptions): string {
  const page = { offset, hasFooter: false };
  if (output !== 'hits' && !result.commits) {
    return fileList(result, output === 'count', { ...page, limit: limit ?? Number.POSITIVE_INFINITY }, NO_BUDGET);
  }
  const budget = result.total ? NO_BUDGET : budgetOf(TOKENS_PER_HIT * Math.max(limit ?? DEFAULT_LIMIT, DEFAULT_LIMIT));
  return hitsText(result, budget, page);
}

/** It stops reading far past the limit, so that an endless stream is refused too. */
async function standardInput(): Promise<string> {
  const parts: Buffer[] = [];
  let size = 0;
  for await (const part of process.stdin) {
    size += part.length;
    if (size > 4 * LONGEST.text)
      throw new TidemarkError(
        'too-large',
        `A text can have ${grouped(LONGEST.text)} characters, and standard input has more. Give the part around the error, as with tail.`,
      );
    parts.push(part);
  }
  const text = decodeText(Buffer.concat(parts));
  if (!text.trim())
    throw new TidemarkError('bad-argument', 'Standard input is empty. A program’s errors reach a pipe with 2>&1.');
  return text;
}

/** `targets` are what the `sources` that were typed mean. */
interface Asked {
  query: string;
  sources: string[];
  targets: Target[];
}

async function printContext(
  shell: Shell,
  { query, targets }: Asked,
  options: SearchOptions,
  maxTokens: number,
): Promise<number> {
  const { mode, readAs, filter: filters } = options;
  const { answer, repos } = await shell.askAbout(
    outermost(targets),
    (asked) => contextFor(asked, query, { mode, readAs, filters, maxTokens }),
    needsHistory(query, { filters, readAs }) ? {} : DURING_BUILD,
  );
  for (const repo of repos) shell.warnIfStale(repo);
  shell.print(options, answer, () => answer.split('\n').map(printable).join('\n'));
  if (!answer) shell.say(['No results, or none that fits the budget.']);
  return answer ? 0 : 1;
}

export async function search(typed: string, sources: string[], options: SearchOptions): Promise<number> {
  const query = typed === '-' ? await standardInput() : typed;
  return searchIn(ownShell, { query, sources, targets: sources.map(targetOf) }, options);
}

export async function searchIn(shell: Shell, asked: Asked, options: SearchOptions): Promise<number> {
  const { query, sources, targets: given } = asked;
  if (options.asContext !== undefined) return printContext(shell, asked, options, options.asContext);
  const { limit = DEFAULT_LIMIT, offset, context, mode, weak, readAs, filter: filters } = options;
  const output: Output = options.count ? 'count' : options.files ? 'files' : 'hits';
  const targets = outermost(given);
  // The output is formatted inside the callback, so that formatting also overlaps with the daemon's scan.
  const question = async (asked: QueryContext): Promise<[SearchResult, string]> => {
    const result = await searchRepos(asked, query, { limit, offset, context, mode, weak, output, readAs, filters });
    const places = new Map(asked.repos.map(({ id }, i) => [id, sources[given.indexOf(targets[i])]]));
    return [result, options.json ? '' : shell.format(() => textOf(withRepoPrefixes(result, places), output, options))];
  };
  const { answer, repo, repos } = await shell.askAbout(targets, question, {
    asksEarly: true,
    ...(!needsHistory(query, { filters, readAs }) && DURING_BUILD),
  });
  const [result, text] = answer;
  if (result.readAs === 'text' && !readAs) shell.say(['Read as text. --read-as query reads operators.']);
  shell.say([...noticeLines(result, 'Run tidemark skipped to list them.'), ...widerLines(result)]);
  if (
    repos.some(({ modelWork, servingModel }) => modelWork && !modelWork.error && servingModel.provider === 'built-in')
  )
    shell.say([BUILT_IN_MODEL_NOTICE]);
  shell.print(options, { ...result, freshness: repo.freshness, ...(repos.length > 1 && { repos }) }, () => text);
  const found = (result.commits ?? result.files?.slice(offset) ?? result.hits).length;
  if (found === 0 && offset > 0) shell.say([`There are no results past the offset ${offset}.`]);
  if (result.notes.some(({ kind }) => kind === 'too-slow')) return 2;
  return found > 0 ? 0 : 1;
}
