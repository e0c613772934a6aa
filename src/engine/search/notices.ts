import { counted, failedUpdate } from '../../core/wording';
import { isBuilding } from '../build/record';
import { freshnessOf } from '../freshness/describe';
import type { RepoRecord } from '../storage/records';

/** What a searcher should know about an index before trusting its results. */
export function noticesAbout(repo: RepoRecord): string[] {
  const { name, index } = repo;
  if (!index) {
    const cause = isBuilding(repo) ? 'is still being indexed' : 'has no finished index';
    return [`${name} ${cause}, so results are partial.`];
  }
  const { isStale, hint } = freshnessOf(repo);
  const notices = isStale === false ? [] : [`${name}: ${hint}`];
  const failure = failedUpdate(repo.builds[0], index.builtAt);
  if (failure) notices.push(`${name}: ${failure}`);
  if (index.whyEmpty) notices.push(`${name}: ${index.whyEmpty}`);
  if (index.embedded < index.chunks) {
    notices.push(`${name}: ${counted(index.chunks - index.embedded, 'chunk')} can be found by keywords only.`);
  }
  return notices;
}
