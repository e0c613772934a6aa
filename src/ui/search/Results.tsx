import { Info } from 'lucide-react';
import { type ReactNode, useEffect, useMemo, useRef } from 'react';
import { view } from '../../client/view';
import { groupBy } from '../../core/collections';
import { highlighter } from '../../core/keyword/highlight';
import { counted } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { FileHits } from './FileHits';
import { SearchTips } from './SearchTips';
import { useSearch } from './use-search';
import './search.css';

export function Results({ repos }: { repos: Repo[] }): ReactNode {
  const { q, mode, scope } = useObserved(view);
  const answer = useSearch(q, { mode, repoId: repos.find(({ id }) => id === scope)?.id });
  const pane = useRef<HTMLElement>(null);
  // biome-ignore lint/correctness/useExhaustiveDependencies: another query's results start at the top
  useEffect(() => void pane.current?.scrollTo(0, 0), [answer?.query]);
  const highlight = useMemo(() => highlighter(answer?.result?.terms ?? []), [answer]);
  const hits = answer?.result?.hits ?? [];
  const files = [...groupBy(hits, ({ repoId, path }) => `${repoId}/${path}`)];
  return (
    <section ref={pane} className="results" aria-label="Results">
      {!q.trim() && <SearchTips />}
      <Problem message={answer?.failure?.message} />
      {answer?.result && (
        <>
          <p className="result-count" role="status">
            {hits.length > 0
              ? `Best ${counted(hits.length, 'hit')} in ${counted(files.length, 'file')}`
              : 'No results. Try other words, or a part of a name.'}
          </p>
          {answer.result.notices.map((notice) => (
            <p key={notice} className="notice">
              <Info size={14} /> {notice}
            </p>
          ))}
          {files.map(([key, inFile]) => (
            <FileHits
              key={key}
              hits={inFile}
              highlight={highlight}
              repo={repos.length > 1 ? repos.find(({ id }) => id === inFile[0].repoId) : undefined}
            />
          ))}
        </>
      )}
    </section>
  );
}
