import { ClipboardCopy } from 'lucide-react';
import { memo, type ReactNode, type RefObject, useEffect, useMemo } from 'react';
import { hitRepos } from '../../client/address';
import { isOnTeam } from '../../client/host';
import { tidemark } from '../../client/page-api';
import { isAsLoaded, searchScope, view } from '../../client/view';
import { asMarkdown } from '../../core/excerpt';
import { highlighter } from '../../core/keyword/highlight';
import { isPlaced } from '../../core/paste/frame-list';
import { parseSyntax } from '../../core/query/query';
import { type ReadAs, readingOf } from '../../core/query/reading';
import { counted } from '../../core/wording';
import type { Repo, SearchResult } from '../../engine/api';
import { copyText } from '../app/toast';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { useSavedScroll } from '../controls/visit-hooks';
import { whenVisible } from '../controls/when-visible';
import { CommitHits } from '../history/CommitHits';
import { Deepen, HistoryDownload } from '../history/HistoryStatus';
import { Facets } from './Facets';
import { FileHits } from './FileHits';
import { Frames } from './Frames';
import { groupHits } from './group-hits';
import { pendingFirstHit, takeFirstHit } from './hit-keys';
import { NoResults } from './NoResults';
import { Notices } from './Notices';
import { ReadingSwitch } from './ReadingSwitch';
import { resultTerms } from './result-terms';
import { SearchScope } from './SearchScope';
import { extend, subjectOf, useExtent } from './use-extent';
import { useSearch } from './use-search';
import './search.css';

const HITS_COPIED = 10;
const LARGEST_PAGE = 400;

export function Results({ repos }: { repos: Repo[] }): ReactNode {
  const { q, mode, readAs, on, alone } = useObserved(view);
  const subject = subjectOf({ q, mode, readAs });
  const { limit, weak, unfolded } = useExtent(subject);
  const answer = useSearch({ q, mode, readAs, on, alone, limit, weak });
  const repair = useAction(() => Promise.all(repos.map(({ id }) => tidemark.verify(id))));
  const result = answer?.result;
  const copy = useAction(async () => {
    if (result?.readAs === 'text')
      copyText('as context', await tidemark.contextFor(q, { mode, readAs, ...searchScope(view.get()) }));
    else copyText('the top results', (result?.hits ?? []).slice(0, HITS_COPIED).map(asMarkdown).join('\n\n'));
  });
  const isCurrent = answer !== undefined && subjectOf(answer) === subject && answer.on === on && answer.alone === alone;
  const isFinal = isCurrent && !answer.isEarly && answer.limit === limit && answer.weak === weak;
  const pane = useSavedScroll<HTMLElement>('results', {
    subject: isCurrent ? subject : undefined,
    isComplete: isFinal,
  });
  useOpenHitInView(pane, isFinal);
  useEffect(() => {
    if (!isCurrent) return;
    resultTerms.set({ q, terms: result?.terms ?? [], hasPatterns: Boolean(result?.patterns.length) });
    hitRepos.set(result ? reposWithHits(result, repos) : []);
  }, [q, isCurrent, result, repos]);
  const pending = useObserved(pendingFirstHit);
  useEffect(() => {
    if (pending?.q !== q || !isFinal) return;
    pendingFirstHit.set(undefined);
    if (document.activeElement?.id === 'query') takeFirstHit(pending);
  }, [pending, q, isFinal]);
  return (
    <section ref={pane} className="results" aria-label="Results" aria-busy={!isFinal} tabIndex={-1}>
      <header className="results-bar">
        <p className="dim grow" role="status">
          {result && summary(result, isBuilding(repos))}
        </p>
        {isCurrent && answer.showBetter && (
          <button type="button" className="link" onClick={answer.showBetter}>
            Show the better ranking
          </button>
        )}
        {answer && (
          <ReadingSwitch
            query={answer.q}
            readAs={result?.readAs ?? readingOf(answer.q, answer.readAs).readAs}
            isChosen={Boolean(answer.readAs)}
          />
        )}
        {result && result.hits.length > 0 && (
          <button type="button" className="quiet" onClick={() => copy.run()}>
            <ClipboardCopy size={14} /> {result.readAs === 'text' ? 'Copy as context' : 'Copy top results'}
          </button>
        )}
      </header>
      <Problem message={copy.failure?.message} />
      <SearchScope repos={repos} />
      {repos.map(({ id }) => (
        <HistoryDownload key={id} repoId={id} />
      ))}
      <Problem message={answer?.failure?.message}>
        {answer?.failure?.repoId && <Deepen repoId={answer.failure.repoId} />}
        {answer?.failure?.code === 'storage-damaged' && !isOnTeam && (
          <button type="button" disabled={repair.pending} onClick={repair.run}>
            Repair
          </button>
        )}
      </Problem>
      {result && (
        <ResultList query={answer.q} readAs={answer.readAs} result={result} repos={repos} unfolded={unfolded} />
      )}
      {result?.hasMore && isFinal && (
        <MoreOnScroll key={limit} onReach={() => extend(() => ({ limit: limit + Math.min(limit, LARGEST_PAGE) }))} />
      )}
      {result?.hasWeak && !result.hasMore && (
        <button type="button" onClick={() => extend(() => ({ weak: true }))}>
          Show weaker matches
        </button>
      )}
    </section>
  );
}

/** Includes repos whose hits are not loaded yet. Only the facets list those, and only by name. */
function reposWithHits({ commits, hits, facets }: SearchResult, repos: readonly Repo[]): string[] {
  const loaded = new Set((commits ?? hits).map(({ repoId }) => repoId));
  const further = facets.repos.flatMap(({ label }) => {
    const namesakes = repos.filter(({ name }) => name === label);
    return namesakes.some(({ id }) => loaded.has(id)) ? [] : (namesakes[0]?.id ?? []);
  });
  return [...loaded, ...further];
}

/** Scrolls the open hit into view once, after the page has loaded with one in its URL. */
function useOpenHitInView(pane: RefObject<HTMLElement | null>, isFinal: boolean): void {
  useEffect(() => {
    const open = isFinal && isAsLoaded() ? pane.current?.querySelector('.hit-code[aria-current]') : undefined;
    const article = open?.closest('article');
    if (!article || hasShownOpenHit) return;
    hasShownOpenHit = true;
    article.style.contentVisibility = 'visible';
    open?.scrollIntoView({ block: 'nearest' });
  }, [pane, isFinal]);
}
let hasShownOpenHit = false;

const isBuilding = (repos: Repo[]): boolean =>
  repos.some(({ index, lastBuild }) => !index && lastBuild?.status === 'running');

function summary({ hits, commits, total, hasMore, leftOut }: SearchResult, isPartial: boolean): string {
  if (commits)
    return commits.length === 0 ? 'No commits' : `${hasMore ? 'First ' : ''}${counted(commits.length, 'commit')}`;
  if (hits.length === 0 && isPartial) return 'No results yet';
  if (hits.length === 0) return leftOut.unsearched > 0 ? 'No results before the search was stopped' : 'No results';
  if (total) return `${total.isCapped ? 'At least ' : ''}${counted(total.lines, 'matching line')}`;
  return `${hasMore ? 'Best ' : ''}${counted(hits.length, 'hit')} in ${counted(new Set(hits.map(({ repoId, path }) => repoId + path)).size, 'file')}`;
}

const ResultList = memo(function ResultList({
  query,
  readAs,
  result,
  repos,
  unfolded,
}: {
  query: string;
  readAs: ReadAs | undefined;
  result: SearchResult;
  repos: Repo[];
  unfolded: readonly string[];
}): ReactNode {
  const { hits, commits, terms, patterns, frames, wider } = result;
  const highlight = useMemo(() => highlighter(terms), [terms]);
  // The list of frames shows that hit already.
  const groups = useMemo(() => groupHits(hits.filter(({ origin }) => origin !== 'frame')), [hits]);
  return (
    <>
      <Facets
        query={query}
        readAs={result.readAs === readingOf(query).readAs ? readAs : result.readAs}
        result={result}
      />
      <Notices result={result} repos={repos} />
      {frames?.some(isPlaced) && <Frames frames={frames} repos={repos} />}
      {commits && (
        <CommitHits commits={commits} repos={repos} highlight={highlight} isRanked={parseSyntax(query).text !== ''} />
      )}
      {hits.length === 0 && !commits && !isBuilding(repos) && (
        <NoResults wider={wider} hasFolder={repos.some(({ source }) => source.kind === 'folder')} />
      )}
      {groups.map((group) => (
        <FileHits
          key={group.key}
          group={group}
          areLines={patterns.length > 0}
          highlight={highlight}
          repos={repos}
          unfolded={unfolded}
        />
      ))}
    </>
  );
});

function MoreOnScroll({ onReach }: { onReach(): void }): ReactNode {
  return (
    <button ref={(button: HTMLButtonElement) => whenVisible(button, onReach)} type="button" onClick={onReach}>
      Show more
    </button>
  );
}
