/** Finds the `symbol:` names that any searched repo defines. Those must match exactly in every repo. */
import { pacer } from '../../core/async';
import { conditionsIn } from '../../core/query/expression';
import type { Query } from '../../core/query/query';
import { lastName } from '../../core/query/words';
import { Corpus } from '../../core/rank/corpus';
import { TermIndex } from '../../core/rank/term-index';
import { chunksDefining, SYMBOL_FIELDS } from '../search/conditions';
import type { SearchInputs } from '../search/context';
import type { RepoRecord } from '../storage/records';

export async function namesDefined(context: SearchInputs, { expression }: Query): Promise<Set<string>> {
  const names = conditionsIn(expression).flatMap((one) => (one.name === 'symbol' ? lastName(one.value) : []));
  const [defined, pace] = [new Set<string>(), pacer(context.signal)];
  for (const name of names) {
    for (const repo of context.repos) {
      if (defined.has(name)) break;
      await pace();
      if (await defines(context, repo, name)) defined.add(name);
    }
  }
  return defined;
}

async function defines({ cache, reader }: SearchInputs, repo: RepoRecord, name: string): Promise<boolean> {
  const segments = await Promise.all((repo.index?.segments ?? []).map((id) => cache.catalog.open(id, reader)));
  const lists = await Promise.all(
    segments.flatMap((segment) => SYMBOL_FIELDS.map((field) => reader.list(segment, 'terms', field + name))),
  );
  if (lists.every(({ length }) => length === 0)) return false;
  // A segment can also hold docs that are not in this repo, so the live ones must be checked.
  const { parts, wanted } = await cache.contentsOf([repo], reader);
  return (await chunksDefining(new TermIndex(new Corpus(parts, wanted), reader), name)).size > 0;
}
