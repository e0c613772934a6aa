import { isSameModel } from '../../core/models/choice';
import { counted, failedUpdate } from '../../core/wording';
import type { Hit } from '../api';
import { isBuilding } from '../build/record';
import { freshnessOf } from '../freshness/describe';
import type { RepoRecord } from '../storage/records';

const REPOS_NAMED = 8;

/** What a searcher should know about these indexes before trusting their results. Those with hits are named first. */
export function noticesAboutRepos(repos: readonly RepoRecord[], hits: readonly Hit[]): string[] {
  const withHits = new Set(hits.map(({ repoId }) => repoId));
  const each = repos.map((repo) => ({ repo, notices: noticesAbout(repo) })).filter(({ notices }) => notices.length > 0);
  if (each.length <= REPOS_NAMED + 1) return each.flatMap(({ notices }) => notices);
  each.sort((a, b) => Number(withHits.has(b.repo.id)) - Number(withHits.has(a.repo.id)));
  return [
    ...each.slice(0, REPOS_NAMED).flatMap(({ notices }) => notices),
    `The indexes of ${counted(each.length - REPOS_NAMED, 'more repo')} are also behind, unchecked or incomplete.`,
  ];
}

function noticesAbout(repo: RepoRecord): string[] {
  const { name, index } = repo;
  if (!index) {
    const cause = isBuilding(repo) ? 'is still being indexed' : 'has no finished index';
    return [`${name} ${cause}, so results are partial.`];
  }
  const { state, isStale, leftOutDiffers, hint } = freshnessOf(repo);
  const notices =
    isStale === false && !leftOutDiffers
      ? []
      : [`${name}: ${state === 'unknown' ? 'Freshness is unknown. ' : ''}${hint}`];
  if (repo.updateError)
    notices.push(`${name}: ${failedUpdate(repo.builds[0].startedAt, index.builtAt)} ${repo.updateError.message}`);
  if (index.whyEmpty) notices.push(`${name}: ${index.whyEmpty}`);
  if (index.embedded < index.chunks) {
    notices.push(`${name}: ${counted(index.chunks - index.embedded, 'chunk')} can be found by keywords only.`);
  }
  const { modelWork: work, servingModel, settings } = repo;
  if (
    work &&
    settings.model.provider !== 'built-in' &&
    (work.error || (servingModel && isSameModel(servingModel, settings.model)))
  ) {
    notices.push(
      `${name}: ${settings.model.name} has made ${work.done} of ${counted(work.total, 'vector')}. ${work.error?.message ?? ''}`.trim(),
    );
  }
  return notices;
}
