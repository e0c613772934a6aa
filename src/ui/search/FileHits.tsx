import { type ReactNode, useState } from 'react';
import type { Highlighter } from '../../core/keyword/highlight';
import { counted } from '../../core/wording';
import type { Hit, Repo } from '../../engine/api';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { HitView } from './HitView';

/** So that one file cannot push all others off the screen. */
const HITS_SHOWN = 2;

/** One file's hits, best first. `repo` is given when it needs naming. */
export function FileHits({
  hits,
  repo,
  highlight,
}: {
  hits: Hit[];
  highlight: Highlighter;
  repo: Repo | undefined;
}): ReactNode {
  const [{ repoId, path, upstream }] = hits;
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? hits : hits.slice(0, HITS_SHOWN);
  return (
    <article className="file-hits">
      <header>
        {repo && (
          <span className="dim clipped repo-name">
            {repo.name}
            {repo.ref && `@${repo.ref}`}
          </span>
        )}
        <ViewLink to={{ in: repoId, file: path, lines: undefined }}>
          <PathLabel path={path} />
        </ViewLink>
        <UpstreamMark upstream={upstream} />
      </header>
      {shown.map((hit) => (
        <HitView key={`${hit.startLine} ${hit.text.slice(0, 80)}`} hit={hit} highlight={highlight} />
      ))}
      {shown.length < hits.length && (
        <button type="button" className="quiet more-hits" onClick={() => setShowsAll(true)}>
          {counted(hits.length - shown.length, 'more hit')} in this file
        </button>
      )}
    </article>
  );
}
