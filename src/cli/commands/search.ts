import type { SearchMode, SearchResult } from '../../engine/api';
import { type Output, search as searchRepos, withRepoPrefixes } from '../questions/search';
import type { QueryContext } from '../session';
import { outermost, targetOf } from '../target';
import { budgetOf, NO_BUDGET } from '../text/budget';
import { noticeLines } from '../text/format';
import { hitsText } from '../text/hits';
import { fileList } from '../text/lines';
import { askAbout, type PrintOptions, print, say } from './output';

const DEFAULT_LIMIT = 10;
const TOKENS_PER_HIT = 200;
const BUILT_IN_MODEL_NOTICE =
  'This search used the built-in model, since the provider’s vectors are not ready. Run tidemark index to finish them.';

interface Options extends PrintOptions {
  limit?: number;
  offset: number;
  context: number;
  mode: SearchMode;
  weak?: boolean;
  files?: boolean;
  count?: boolean;
}

function textOf(result: SearchResult, output: Output, { limit, offset }: Options): string {
  const page = { offset, hasFooter: false };
  if (output !== 'hits' && !result.commits) {
    return fileList(result, output === 'count', { ...page, limit: limit ?? Number.POSITIVE_INFINITY }, NO_BUDGET);
  }
  const budget = result.total ? NO_BUDGET : budgetOf(TOKENS_PER_HIT * Math.max(limit ?? DEFAULT_LIMIT, DEFAULT_LIMIT));
  return hitsText(result, budget, page);
}

export async function search(query: string, sources: string[], options: Options): Promise<number> {
  const { limit = DEFAULT_LIMIT, offset, context, mode, weak } = options;
  const output: Output = options.count ? 'count' : options.files ? 'files' : 'hits';
  const given = sources.map(targetOf);
  const targets = outermost(given);
  // The output is formatted inside the callback, so that formatting also overlaps with the daemon's scan.
  const question = async (asked: QueryContext): Promise<[SearchResult, string]> => {
    const result = await searchRepos(asked, query, { limit, offset, context, mode, weak, output });
    const places = new Map(asked.repos.map(({ id }, i) => [id, sources[given.indexOf(targets[i])]]));
    return [result, options.json ? '' : textOf(withRepoPrefixes(result, places), output, options)];
  };
  const { answer, repo, repos } = await askAbout(targets, question, { asksEarly: true });
  const [result, text] = answer;
  say(noticeLines(result, 'Run tidemark skipped to list them.'));
  if (
    repos.some(({ modelWork, servingModel }) => modelWork && !modelWork.error && servingModel.provider === 'built-in')
  )
    say([BUILT_IN_MODEL_NOTICE]);
  print(options, { ...result, freshness: repo.freshness, ...(repos.length > 1 && { repos }) }, () => text);
  const found = (result.commits ?? result.files?.slice(offset) ?? result.hits).length;
  if (found === 0 && offset > 0) say([`There are no results past the offset ${offset}.`]);
  if (result.notes.some(({ kind }) => kind === 'too-slow')) return 2;
  return found > 0 ? 0 : 1;
}
