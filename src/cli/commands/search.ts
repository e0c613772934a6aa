import type { SearchMode } from '../../engine/api';
import { type Output, search as searchRepos, withPlaces } from '../questions/search';
import { budgetOf, NO_BUDGET } from '../text/budget';
import { noticeLines } from '../text/format';
import { hitsText } from '../text/hits';
import { fileList } from '../text/lines';
import { askAbout, type Printing, print } from './output';

const HITS = 10;
const TOKENS_PER_HIT = 200;

interface Options extends Printing {
  limit?: number;
  offset: number;
  context: number;
  mode: SearchMode;
  weak?: boolean;
  files?: boolean;
  count?: boolean;
}

export async function search(query: string, sources: string[], options: Options): Promise<number> {
  const { limit = HITS, offset, context, mode, weak } = options;
  const output: Output = options.count ? 'count' : options.files ? 'files' : 'hits';
  const { answer, repo, repos } = await askAbout(
    sources,
    (asked) => searchRepos(asked, query, { limit, offset, context, mode, weak, output }),
    { asksEarly: true },
  );
  const notes = answer.notes.filter(({ kind }) => output === 'hits' || kind !== 'capped');
  for (const line of noticeLines({ notes }, 'Run tidemark skipped to list them.')) console.error(line);
  for (const { modelWork, servingModel } of repos)
    if (modelWork && !modelWork.error && servingModel.provider === 'built-in')
      console.error(
        'The built-in model has answered, as the provider’s vectors are not made yet. tidemark index makes them.',
      );
  const result = withPlaces(answer, new Map(repos.map(({ id }, i) => [id, sources[i]])));
  const page = { offset, hasFooter: false };
  const searched = repos.length > 1 && { repos };
  print(options, { ...answer, freshness: repo.freshness, ...searched }, () =>
    output === 'hits' || result.commits
      ? hitsText(result, result.total ? NO_BUDGET : budgetOf(TOKENS_PER_HIT * Math.max(limit, HITS)), page)
      : fileList(result, output === 'count', { ...page, limit: options.limit ?? Number.POSITIVE_INFINITY }, NO_BUDGET),
  );
  if (notes.some(({ kind }) => kind === 'too-slow')) return 2;
  return (answer.commits ?? answer.files ?? answer.hits).length > 0 ? 0 : 1;
}
