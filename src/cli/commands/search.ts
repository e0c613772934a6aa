import type { SearchMode } from '../../engine/api';
import { type Output, search as searchRepos, withPlaces } from '../questions/search';
import { outermost, targetOf } from '../target';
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
  const given = sources.map(targetOf);
  const targets = outermost(given);
  const { answer, repo, repos } = await askAbout(
    targets,
    (asked) => searchRepos(asked, query, { limit, offset, context, mode, weak, output }),
    { asksEarly: true },
  );
  const { notes } = answer;
  for (const line of noticeLines({ notes }, 'Run tidemark skipped to list them.')) console.error(line);
  for (const { modelWork, servingModel } of repos)
    if (modelWork && !modelWork.error && servingModel.provider === 'built-in')
      console.error(
        'The built-in model has answered, as the provider’s vectors are not made yet. tidemark index makes them.',
      );
  const result = withPlaces(answer, new Map(repos.map(({ id }, i) => [id, sources[given.indexOf(targets[i])]])));
  const page = { offset, hasFooter: false };
  const searched = repos.length > 1 && { repos };
  print(options, { ...answer, freshness: repo.freshness, ...searched }, () =>
    output === 'hits' || result.commits
      ? hitsText(result, result.total ? NO_BUDGET : budgetOf(TOKENS_PER_HIT * Math.max(limit, HITS)), page)
      : fileList(result, output === 'count', { ...page, limit: options.limit ?? Number.POSITIVE_INFINITY }, NO_BUDGET),
  );
  const found = (answer.commits ?? answer.files?.slice(offset) ?? answer.hits).length;
  if (found === 0 && offset > 0) console.error(`Nothing lies past the offset ${offset}.`);
  if (notes.some(({ kind }) => kind === 'too-slow')) return 2;
  return found > 0 ? 0 : 1;
}
