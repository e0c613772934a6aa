import { ClipboardCopy } from 'lucide-react';
import { memo, type ReactNode, useCallback, useEffect, useMemo, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { view } from '../../client/view';
import { asMarkdown } from '../../core/excerpt';
import { highlighter } from '../../core/keyword/highlight';
import { parseQuery } from '../../core/query/query';
import { counted } from '../../core/wording';
import type { Repo, SearchMode, SearchResult } from '../../engine/api';
import { copyText } from '../app/toast';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { CommitHits } from '../history/CommitHits';
import { Deepen, HistoryDownload } from '../history/HistoryStatus';
import { Facets } from './Facets';
import { FileHits } from './FileHits';
import { groupHits } from './group-hits';
import { NoResults } from './NoResults';
import { Notices } from './Notices';
import { SearchTips } from './SearchTips';
import { useSearch } from './use-search';
import './search.css';

const FIRST_PAGE = 20;
const HITS_COPIED = 10;
const LARGEST_PAGE = 400;

export function Results({ repos }: { repos: Repo[] }): ReactNode {
  const { q, mode } = useObserved(view);
  const [more, setMore] = useState({ q, limit: FIRST_PAGE });
  const limit = more.q === q ? more.limit : FIRST_PAGE;
  const [weakFor, setWeakFor] = useState<string>();
  const answer = useSearch(q, { mode, limit, weak: weakFor === q });
  const repair = useAction(() => Promise.all(repos.map(({ id }) => tidemark.verify(id))));
  const pane = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another query's results start at the top
  useEffect(() => void pane.current?.scrollTo(0, 0), [answer?.query]);
  const result = answer?.result;
  const [shownQuery, shownHits] = [answer?.query ?? '', result?.hits.length ?? 0];
  const showMore = useCallback(
    (count: number) => setMore({ q: shownQuery, limit: shownHits + count }),
    [shownQuery, shownHits],
  );
  return (
    <section ref={pane} className="results" aria-label="Results" aria-busy={Boolean(answer?.isEarly)}>
      <header className="results-bar" hidden={!q.trim()}>
        <p className="dim grow" role="status">
          {result && summary(result)}
        </p>
        {Boolean(result?.hits.length) && (
          <button
            type="button"
            className="quiet"
            onClick={() =>
              copyText('the top results', (result?.hits ?? []).slice(0, HITS_COPIED).map(asMarkdown).join('\n\n'))
            }
          >
            <ClipboardCopy size={14} /> Copy top results
          </button>
        )}
      </header>
      {!q.trim() && <SearchTips hasSample={repos.some(({ source }) => source.kind === 'sample')} />}
      {q.trim() && repos.map(({ id }) => <HistoryDownload key={id} repoId={id} />)}
      <Problem message={answer?.failure?.message}>
        {answer?.failure?.limit === 'history' && <Deepen repoId={repos[0].id} />}
        {answer?.failure?.code === 'storage-damaged' && (
          <button type="button" disabled={repair.pending} onClick={repair.run}>
            Repair
          </button>
        )}
      </Problem>
      {result && <ResultList query={answer.query} mode={mode} result={result} repos={repos} onMore={showMore} />}
      {result?.hasMore && answer?.limit === limit && (
        <MoreOnScroll key={limit} onReach={() => setMore({ q, limit: limit + Math.min(limit, LARGEST_PAGE) })} />
      )}
      {result?.hasWeak && !result.hasMore && (
        <button type="button" onClick={() => setWeakFor(q)}>
          Show weaker matches
        </button>
      )}
    </section>
  );
}

function summary({ hits, commits, total, hasMore, leftOut }: SearchResult): string {
  if (commits)
    return commits.length === 0 ? 'No commits' : `${hasMore ? 'First ' : ''}${counted(commits.length, 'commit')}`;
  if (hits.length === 0) return leftOut.unsearched > 0 ? 'No results before the search was stopped' : 'No results';
  if (total) return `${total.isCapped ? 'At least ' : ''}${counted(total.lines, 'matching line')}`;
  return `${hasMore ? 'Best ' : ''}${counted(hits.length, 'hit')} in ${counted(new Set(hits.map(({ repoId, path }) => repoId + path)).size, 'file')}`;
}

const ResultList = memo(function ResultList({
  query,
  mode,
  result,
  repos,
  onMore,
}: {
  query: string;
  mode: SearchMode;
  result: SearchResult;
  repos: Repo[];
  onMore(count: number): void;
}): ReactNode {
  const { hits, commits, terms, patterns, facets } = result;
  const highlight = useMemo(() => highlighter(terms), [terms]);
  const groups = useMemo(() => groupHits(hits), [hits]);
  return (
    <>
      <Facets query={query} facets={facets} />
      <Notices result={result} repos={repos} />
      {commits && (
        <CommitHits commits={commits} repos={repos} highlight={highlight} isRanked={parseQuery(query).text !== ''} />
      )}
      {hits.length === 0 && !commits && (
        <NoResults query={query} mode={mode} hasFolder={repos.some(({ source }) => source.kind === 'folder')} />
      )}
      {groups.map((group) => (
        <FileHits
          key={group.key}
          group={group}
          areLines={patterns.length > 0}
          highlight={highlight}
          repos={repos}
          onMore={onMore}
        />
      ))}
    </>
  );
});

function MoreOnScroll({ onReach }: { onReach(): void }): ReactNode {
  const watch = (button: HTMLButtonElement): (() => void) => {
    const observer = new IntersectionObserver(([{ isIntersecting }]) => isIntersecting && onReach());
    observer.observe(button);
    return () => observer.disconnect();
  };
  return (
    <button ref={watch} type="button" onClick={onReach}>
      Show more
    </button>
  );
}
