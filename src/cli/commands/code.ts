/** `def`, `refs`, `outline` and `changes`. */
import { type Explored, explore, type Named, type Relation } from '../questions/explore';
import { review } from '../questions/review';
import { pathIn } from '../target';
import { NO_BUDGET } from '../text/budget';
import { placeLine } from '../text/format';
import { outlineText } from '../text/outline';
import { reviewText } from '../text/review';
import { exploredText } from '../text/symbols';
import { askAbout, type Printing, print, say, sayIfStale } from './output';

function isFound(explored: Explored, relation: Relation): boolean {
  if ('steps' in explored) return explored.steps.length > 0;
  if (relation === 'definition' || relation === 'source') return explored.definitions.length > 0;
  if (relation === 'references') return explored.references.length > 0;
  return relation !== 'path' && Boolean(explored.neighbourhoods?.some((found) => found[relation].length > 0));
}

export async function follow(
  symbol: string,
  typed: string,
  options: Printing & Omit<Named, 'symbol'> & { relation: Relation; to?: string },
): Promise<number> {
  const { relation } = options;
  const { answer, repo } = await askAbout(typed, (asked) => explore(asked, { ...options, symbol }));
  sayIfStale(repo);
  say(answer.notices);
  print(options, { ...answer, freshness: repo.freshness }, () =>
    'definitions' in answer && (relation === 'definition' || (relation === 'source' && !answer.sources))
      ? answer.definitions.map((place) => placeLine(place)).join('\n')
      : exploredText({ ...answer, notices: [] }, relation, NO_BUDGET),
  );
  return isFound(answer, relation) ? 0 : 1;
}

export async function outline(path: string, typed: string, options: Printing): Promise<number> {
  const { answer, repo } = await askAbout(typed, ({ service, repo, target }) =>
    service.outline(repo.id, pathIn(target, path)),
  );
  sayIfStale(repo);
  say(answer.notices);
  print(options, answer, () => outlineText({ ...answer, notices: [] }, NO_BUDGET));
  return 0;
}

export async function changes(typed: string, options: Printing & { against?: string }): Promise<number> {
  const { answer, repo } = await askAbout(typed, (asked) => review(asked, options.against));
  sayIfStale(repo);
  say(answer.notices);
  print(options, { ...answer, freshness: repo.freshness }, () => reviewText({ ...answer, notices: [] }, NO_BUDGET));
  return 0;
}
