import { memo, type ReactNode, useCallback, useState, useSyncExternalStore } from 'react';
import { view } from '../../client/view';
import type { Highlighter } from '../../core/keyword/highlight';
import { counted } from '../../core/wording';
import type { Hit, Repo } from '../../engine/api';
import { CodeLines } from '../code/CodeLines';
import { useColouredFile } from '../code/use-tokens';
import { Menu } from '../controls/Menu';
import { NameLabel } from '../controls/NameLabel';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { whenVisible } from '../controls/when-visible';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { repoLabel } from '../repos/labels';
import { excerptActions } from './excerpt-actions';
import type { FileGroup } from './group-hits';
import { HitLink, HitView } from './HitView';
import { extend, isOpenIn } from './use-extent';

/** These limits keep one file from pushing all the others off the screen. */
const SHOWN = { chunks: 2, lines: 8, symbols: 4 };

interface Props {
  group: FileGroup;
  /** The hits are the lines that a phrase or a regex matched. */
  areLines: boolean;
  highlight: Highlighter;
  repos: Repo[];
  unfolded: readonly string[];
}

export const FileHits = memo(function FileHits({
  group: { key, hits, copies },
  areLines,
  highlight,
  repos,
  unfolded,
}: Props): ReactNode {
  const most = areLines ? SHOWN.lines : SHOWN.chunks;
  const hidesOpenHit = useSyncExternalStore(
    view.subscribe,
    () => hits.findIndex((hit) => isOpenIn(view.get(), hit)) >= most,
  );
  const shown = unfolded.includes(key) || hidesOpenHit ? hits : hits.slice(0, most);
  const inFile = hits[0].linesInFile ?? hits.length;
  const showAll = (): void =>
    extend(({ limit, unfolded }) => ({ limit: limit + inFile - hits.length, unfolded: [...unfolded, key] }));
  const toggle = (name: string): void =>
    extend(({ unfolded }) => ({
      unfolded: unfolded.includes(name) ? unfolded.filter((one) => one !== name) : [...unfolded, name],
    }));
  const repo = repos.find(({ id }) => id === hits[0].repoId);
  const [isSeen, setSeen] = useState(false);
  const watch = useCallback((article: HTMLElement) => whenVisible(article, () => setSeen(true)), []);
  const file = useColouredFile(repo, hits[0].path, isSeen);
  if (!repo) return null;
  return (
    <article ref={watch} className="file-hits" data-anchor={key}>
      <header>
        <FileLink hit={hits[0]} repos={repos} />
        <UpstreamMark upstream={hits[0].upstream} />
        <span className="grow" />
        {areLines && <Menu label="Hit actions" groups={() => excerptActions(repo, hits[0])} />}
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
            <CodeLines text={hit.text} file={file} firstLine={hit.startLine} marks={highlight(hit.text, hit.matches)} />
          </HitLink>
        ) : (
          <HitView
            key={`${hit.startLine} ${hit.text.slice(0, 80)}`}
            hit={hit}
            repo={repo}
            file={file}
            highlight={highlight}
            expanded={unfolded.includes(`${key}:${hit.startLine}`)}
            onToggle={() => toggle(`${key}:${hit.startLine}`)}
          />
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

/** Lists the file's matching definitions that have no excerpt on screen, one per line. */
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
        <NameLabel name={name} />
        <span className="figures">line {line}</span>
      </ViewLink>
    ));
}

function FileLink({ hit: { repoId, path }, repos }: { hit: Hit; repos: Repo[] }): ReactNode {
  const repo = repos.find(({ id }) => id === repoId);
  return (
    <ViewLink className="file-link" to={{ in: repoId, file: path, lines: undefined }}>
      {repo && repos.length > 1 && <span className="dim clipped repo-name">{repoLabel(repo, repos)}</span>}
      <PathLabel path={path} />
    </ViewLink>
  );
}
