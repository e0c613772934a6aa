/** `def`, `refs`, `outline` and `changes`. */

import { realFolder } from '../../adapters/node/checkout-top';
import { type Explored, explore, type Relation, type SymbolRef } from '../questions/explore';
import { review } from '../questions/review';
import { pathIn, wholeCheckout } from '../target';
import { NO_BUDGET } from '../text/budget';
import { placeLine } from '../text/format';
import { outlineText } from '../text/outline';
import { reviewText } from '../text/review';
import { exploredText } from '../text/symbols';
import { DURING_BUILD, type PrintOptions, shell } from './output';

function sourceFor(typed: string | undefined, file?: string): ReturnType<typeof wholeCheckout> {
  if (typed !== undefined) return { source: typed, file };
  const whole = wholeCheckout(file);
  if (whole.source !== realFolder('.')) shell.say([`Paths are from ${whole.source}.`]);
  return whole;
}

function isFound(explored: Explored, relation: Relation): boolean {
  if ('steps' in explored) return explored.steps.length > 0;
  if (relation === 'definition' || relation === 'source') return explored.definitions.length > 0;
  if (relation === 'references') return explored.references.length > 0;
  return relation !== 'path' && Boolean(explored.neighbourhoods?.some((found) => found[relation].length > 0));
}

export async function showSymbol(
  symbol: string,
  typed: string | undefined,
  options: PrintOptions & Omit<SymbolRef, 'symbol'> & { relation: Relation; to?: string },
): Promise<number> {
  const relation = options.to ? 'path' : options.relation;
  const { source, file } = sourceFor(typed, options.file);
  const { answer, repo } = await shell.askAbout(
    source,
    (asked) => explore(asked, { ...options, relation, file, symbol }),
    DURING_BUILD,
  );
  const isStale = shell.warnIfStale(repo);
  shell.say(answer.notices);
  shell.print(options, { ...answer, freshness: repo.freshness }, () =>
    'definitions' in answer && (relation === 'definition' || (relation === 'source' && !answer.sources))
      ? answer.definitions.map((place) => placeLine(place)).join('\n')
      : exploredText({ ...answer, notices: [] }, relation, NO_BUDGET),
  );
  return isStale ? 2 : isFound(answer, relation) ? 0 : 1;
}

export async function outline(path: string, typed: string, options: PrintOptions): Promise<number> {
  const { answer, repo } = await shell.askAbout(
    typed,
    ({ service, repo, target }) => service.outline(repo.id, pathIn(target, path)),
    DURING_BUILD,
  );
  shell.warnIfStale(repo);
  shell.say(answer.notices);
  shell.print(options, answer, () => outlineText({ ...answer, notices: [] }, NO_BUDGET));
  return 0;
}

export async function changes(
  typed: string | undefined,
  options: PrintOptions & { against?: string },
): Promise<number> {
  const { answer, repo } = await shell.askAbout(sourceFor(typed).source, (asked) => review(asked, options.against));
  const isStale = shell.warnIfStale(repo);
  shell.say(answer.notices);
  shell.print(options, { ...answer, freshness: repo.freshness }, () =>
    reviewText({ ...answer, notices: [] }, NO_BUDGET),
  );
  return isStale ? 2 : 0;
}
