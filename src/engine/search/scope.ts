/** Which repos a query searches, and what its conditions say about a repo or a path. */

import { groupBy } from '../../core/collections';
import { roleOf } from '../../core/inclusion/role';
import { languageOfPath } from '../../core/languages';
import type { RepoPath } from '../../core/paths';
import { type Condition, conditionsIn, evaluate } from '../../core/query/expression';
import { extensionTest, languageTest, pathTest } from '../../core/query/filters';
import { type Query, valuesOf } from '../../core/query/query';
import type { SearchOptions } from '../api';
import type { RepoRecord } from '../storage/records';
import { unknownRepo } from '../storage/repo-table';

export type Chosen = Pick<SearchOptions, 'repoId' | 'repoIds' | 'withRefs' | 'preferredRepoId'>;

export const chosenIds = ({ repoId, repoIds }: Chosen): string[] | undefined =>
  repoId === undefined ? repoIds : [repoId];

export const NO_SUCH_REPO = 'No indexed repo or ref matches the query’s repo: and rev: filters.';

/** A tag and a branch can share their short name. */
function fullRef({ source, ref }: RepoRecord): string | null {
  return 'ref' in source ? source.ref : ref && `refs/heads/${ref}`;
}

/** Undefined for a condition that is not about repos. A partial name matches only if no repo has it exactly. */
export function repoMeets(repo: RepoRecord, condition: Condition, all: readonly RepoRecord[]): boolean | undefined {
  if (condition.name === 'rev') {
    const isCommit =
      condition.value.length >= 7 && Boolean((repo.index?.commit ?? repo.ref)?.startsWith(condition.value));
    return repo.ref === condition.value || fullRef(repo) === condition.value || isCommit;
  }
  if (condition.name !== 'repo') return undefined;
  const wanted = condition.value.toLowerCase();
  const isExactly = ({ id, name }: RepoRecord): boolean =>
    id === wanted || `/${name.toLowerCase()}`.endsWith(`/${wanted}`);
  const url = repo.source.kind === 'remote' ? repo.source.url : '';
  const isPartly =
    repo.name.toLowerCase().includes(wanted) || (wanted.includes('/') && url.toLowerCase().includes(wanted));
  return isExactly(repo) || (isPartly && !all.some(isExactly));
}

/** Undefined for a condition that a file's path cannot decide. */
export function testByPath({ name, value }: Condition & { value: string }): ((path: RepoPath) => boolean) | undefined {
  if (name === 'path') return pathTest(value);
  if (name === 'ext') return extensionTest(value);
  if (name === 'lang') return (path) => languageTest(value)(languageOfPath(path));
  if (name !== 'is' || value.toLowerCase() === 'changed') return undefined;
  return (path) => roleOf(path, languageOfPath(path)) === value.toLowerCase();
}

/** The first-added ref of every source, unless the caller or the query names others. */
export function reposToSearch(all: readonly RepoRecord[], query: Query, chosen: Chosen = {}): RepoRecord[] {
  const ids = chosenIds(chosen);
  const [known, wanted] = [new Set(all.map(({ id }) => id)), new Set(ids)];
  const unknown = ids?.find((id) => !known.has(id));
  if (unknown !== undefined) throw unknownRepo(unknown);
  const namesRefs = conditionsIn(query.expression).some(({ name }) => name === 'rev');
  if (namesRefs && chosen.withRefs) {
    const sources = new Set(all.filter(({ id }) => wanted.has(id)).map(({ sourceId }) => sourceId));
    // Another folder of the same source is another checkout, and not a ref of this one.
    for (const { id, sourceId, source } of all) if (sources.has(sourceId) && source.kind !== 'folder') wanted.add(id);
  }
  const namesById = new Set([...valuesOf(query, 'repo'), ...wanted]);
  // A repo whose first build has failed must not stand for its source, if another does.
  const isDead = ({ index, draft, builds }: RepoRecord): boolean => !index && !draft && builds[0]?.status !== 'running';
  const allowed = all
    .filter((repo) =>
      ids
        ? wanted.has(repo.id)
        : !isDead(repo) || all.every((other) => other.sourceId !== repo.sourceId || isDead(other)),
    )
    .filter((repo) => evaluate(query.expression, (condition) => repoMeets(repo, condition, all)) !== false);
  const bySource = groupBy(allowed, ({ sourceId }) => sourceId);
  const firstRef = (sourceId: string): unknown => {
    const refs = bySource.get(sourceId) as RepoRecord[];
    return fullRef(refs.find(({ id }) => id === chosen.preferredRepoId) ?? refs[0]);
  };
  return allowed.filter((repo) => namesRefs || namesById.has(repo.id) || fullRef(repo) === firstRef(repo.sourceId));
}
