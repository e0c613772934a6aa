import { memo, type ReactNode, useState } from 'react';
import type { Highlighter } from '../../core/keyword/highlight';
import { counted } from '../../core/wording';
import type { Hit, Repo } from '../../engine/api';
import { CodeLines } from '../code/CodeLines';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { ExcerptActions } from './ExcerptActions';
import type { FileGroup } from './group-hits';
import { HitLink, HitView } from './HitView';

/** So that one file cannot push all others off the screen. */
const SHOWN = { chunks: 2, lines: 8, symbols: 4 };

interface Props {
  group: FileGroup;
  /** The hits are the lines that a phrase or a regex matched. */
  areLines: boolean;
  highlight: Highlighter;
  repos: Repo[];
  /** Asks for this many more hits, for a file that the limit has cut. */
  onMore(count: number): void;
}

export const FileHits = memo(function FileHits({
  group: { hits, copies },
  areLines,
  highlight,
  repos,
  onMore,
}: Props): ReactNode {
  const [showsAll, setShowsAll] = useState(false);
  const shown = showsAll ? hits : hits.slice(0, areLines ? SHOWN.lines : SHOWN.chunks);
  const inFile = hits[0].linesInFile ?? hits.length;
  const showAll = (): void => {
    setShowsAll(true);
    if (inFile > hits.length) onMore(inFile - hits.length);
  };
  const repo = repos.find(({ id }) => id === hits[0].repoId);
  if (!repo) return null;
  return (
    <article className="file-hits">
      <header>
        <FileLink hit={hits[0]} repos={repos} />
        <UpstreamMark upstream={hits[0].upstream} />
        {areLines && (
          <span className="hit-actions">
            <ExcerptActions repo={repo} excerpt={hits[0]} />
          </span>
        )}
      </header>
      {copies.length > 0 && (
        <details className="copies">
          <summary>{counted(copies.length, 'identical file')}</summary>
          {copies.map((copy) => (
            <FileLink key={copy.repoId + copy.path} hit={copy} repos={repos} />
          ))}
        </details>
      )}
      {shown.map((hit) =>
        areLines ? (
          <HitLink key={hit.startLine} hit={hit} className="line-hit">
            {hit.cell && <span className="dim cell-label">cell {hit.cell}</span>}
            <CodeLines
              text={hit.text}
              language={hit.language}
              firstLine={hit.startLine}
              marks={highlight(hit.text, hit.matches)}
            />
          </HitLink>
        ) : (
          <HitView key={`${hit.startLine} ${hit.text.slice(0, 80)}`} hit={hit} repo={repo} highlight={highlight} />
        ),
      )}
      {!areLines && <OtherSymbols hits={hits} shown={shown} />}
      {shown.length < inFile && (
        <button type="button" className="quiet more-hits" onClick={showAll}>
          {counted(inFile - shown.length, areLines ? 'more line' : 'more hit')} in this file
        </button>
      )}
    </article>
  );
});

/** The file's matching definitions that have no excerpt on screen, in a line each. */
function OtherSymbols({ hits, shown }: { hits: Hit[]; shown: Hit[] }): ReactNode {
  const { repoId, path, otherSymbols = [] } = hits[0];
  const folded = hits
    .slice(shown.length)
    .flatMap(({ qualifiedName: name, signature }) => (name && signature ? { name, line: signature.line } : []));
  const names = new Set(shown.map(({ qualifiedName }) => qualifiedName));
  return [...folded, ...otherSymbols]
    .filter(({ name }) => names.size < names.add(name).size)
    .slice(0, SHOWN.symbols)
    .map(({ name, line }) => (
      <ViewLink key={name} className="other-symbol" to={{ in: repoId, file: path, lines: [line, line] }}>
        <code className="clipped">{name}</code>
        <span className="figures">line {line}</span>
      </ViewLink>
    ));
}

function FileLink({ hit: { repoId, path }, repos }: { hit: Hit; repos: Repo[] }): ReactNode {
  const repo = repos.find(({ id }) => id === repoId);
  const hasSiblings = repos.some((other) => other !== repo && other.sourceId === repo?.sourceId);
  return (
    <ViewLink className="file-link" to={{ in: repoId, file: path, lines: undefined }}>
      {repos.length > 1 && (
        <span className="dim clipped repo-name">{hasSiblings ? `${repo?.name}@${repo?.ref}` : repo?.name}</span>
      )}
      <PathLabel path={path} />
    </ViewLink>
  );
}
