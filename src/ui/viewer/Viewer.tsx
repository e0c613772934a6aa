import { FolderTree, GitCommitVertical, History, ListRestart, ListTree, Network, TextSearch, X } from 'lucide-react';
import { type ReactNode, useEffect, useRef, useState } from 'react';
import { tidemark } from '../../client/page-api';
import { closeFile, type LineRange, navigate } from '../../client/view';
import { languageOfPath } from '../../core/languages';
import { fileName } from '../../core/paths';
import { revisionName } from '../../core/wording';
import type { IndexedFile, Place, Repo } from '../../engine/api';
import { narrow } from '../app/narrow';
import { useAction, useLoaded, useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { PathLabel } from '../controls/PathLabel';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { FileTree } from '../files/FileTree';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { viewOf } from '../graph/PlaceLink';
import { RelationsPanel } from '../graph/RelationsPanel';
import { HistoryDownload } from '../history/HistoryStatus';
import { commitView, hasHistory, logView } from '../history/links';
import { ExcerptActions } from '../search/ExcerptActions';
import { CodeView, type CodeViewHandle } from './CodeView';
import { Outline } from './Outline';
import { sidePanel } from './side-panel';
import { useBlame } from './use-blame';

interface Props {
  repo: Repo;
  path: string;
  lines: LineRange | undefined;
  /** A revision, in place of the index. */
  at: string | undefined;
  isBlamed: boolean;
}

async function readFile(
  repoId: string,
  path: string,
  at: string | undefined,
  signal: AbortSignal,
): Promise<IndexedFile & { at?: string }> {
  if (!at) return tidemark.readFile(repoId, path);
  const text = await tidemark.textAt(repoId, path, at, { signal });
  return { path, at, text, language: languageOfPath(path), definitions: [], upstream: 'same' };
}

export default function Viewer({ repo, path, lines, at, isBlamed }: Props): ReactNode {
  const { value: file, failure } = useLoaded(
    (signal) => readFile(repo.id, path, at, signal),
    [repo.id, path, at, repo.index?.builtAt, repo.freshness.checkedAt, repo.freshness.changedFiles],
  );
  const blame = useBlame(repo, isBlamed && hasHistory(repo) ? file : undefined);
  const side = useObserved(sidePanel);
  const [targets, setTargets] = useState<Place[]>();
  // biome-ignore lint/correctness/useExhaustiveDependencies: after an update, their lines may be another symbol's
  useEffect(() => setTargets(undefined), [repo.index?.merkleRoot]);
  const code = useRef<CodeViewHandle>(null);
  const lookUp = useAction(async (line: number, column: number, jump: boolean) => {
    // The graph is that of the index, whose lines are others.
    if (at) return;
    const found = await tidemark.definitionAt(repo.id, path, line, column);
    if (jump && found.length > 0) navigate(viewOf(repo.id, found[0]));
    else if (found.length > 0) setTargets(found);
  });
  const toggle = (which: typeof side): void => sidePanel.set(side === which ? undefined : which);
  // On a narrow screen the file would hide the log.
  const showLog = (range?: LineRange): void => {
    navigate({ ...logView(repo.id, { path, lines: range, from: at }), ...(narrow.matches && { file: undefined }) });
  };
  const [startLine, endLine] = lines ?? [1, file?.text.trimEnd().split('\n').length ?? 1];

  return (
    <section className="viewer" aria-label="File">
      <header className="pane-header">
        <IconButton icon={FolderTree} label="File tree" aria-pressed={side === 'tree'} onClick={() => toggle('tree')} />
        <IconButton
          icon={ListTree}
          label="Outline"
          aria-pressed={side === 'outline'}
          onClick={() => toggle('outline')}
        />
        <PathLabel path={path} />
        {file && <UpstreamMark upstream={file.upstream} />}
        <span className="grow" />
        <span className="viewer-actions">
          {hasHistory(repo) && (
            <>
              <IconButton
                icon={GitCommitVertical}
                label="Blame (b)"
                id="blame"
                aria-pressed={isBlamed}
                onClick={() => navigate({ blame: !isBlamed }, { replace: true })}
              />
              <IconButton icon={History} label="Log of this file" onClick={() => showLog()} />
              {lines && (
                <IconButton icon={ListRestart} label="Log of the chosen lines" onClick={() => showLog(lines)} />
              )}
            </>
          )}
          {file && !at && (
            <ExcerptActions
              repo={repo}
              excerpt={{
                ...file,
                startLine,
                endLine,
                text: file.text
                  .split('\n')
                  .slice(startLine - 1, endLine)
                  .join('\n'),
              }}
            />
          )}
          <IconButton
            icon={Network}
            label="What uses this file"
            disabled={at !== undefined}
            onClick={() => setTargets([{ name: fileName(path), kind: 'file', path, line: 1 }])}
          />
          <IconButton icon={TextSearch} label="Find in file" onClick={() => code.current?.find()} />
        </span>
        <IconButton icon={X} label="Close file" onClick={closeFile} />
      </header>
      {at && (
        <div className="revision-bar">
          <span>
            As of <code>{revisionName(at)}</code>, and not as indexed.
          </span>
          <ViewLink className="link" to={commitView(repo.id, at, path)}>
            Show that commit
          </ViewLink>
          <ViewLink className="link" to={{ at: undefined, lines: undefined }}>
            The indexed file
          </ViewLink>
          {!isBlamed && <HistoryDownload repoId={repo.id} />}
        </div>
      )}
      {failure && !repo.index && !at ? (
        <p className="notice">This file opens when the repo has been indexed.</p>
      ) : (
        <Problem message={(failure ?? lookUp.failure)?.message} />
      )}
      <div
        className="viewer-body"
        onPointerOver={({ target }) => (target as Element).closest('.cm-gutters, .blame-card') || blame.onLeave()}
        onPointerLeave={blame.onLeave}
        onWheel={blame.onLeave}
      >
        {side && (
          <nav className="viewer-side" aria-label={side === 'tree' ? 'Files' : 'Outline'}>
            {side === 'tree' && <FileTree repo={repo} current={path} />}
            {side === 'outline' && file && (
              <Outline
                definitions={file.definitions}
                onChoose={(chosen) => chosen.kind !== 'section' && setTargets([{ ...chosen, path }])}
              />
            )}
          </nav>
        )}
        <div className="blame-anchor">{blame.card}</div>
        {file && (
          <CodeView
            ref={code}
            key={`${file.path} ${file.at}`}
            file={file}
            lines={file.path === path && file.at === at ? lines : undefined}
            gutter={blame.gutter}
            onCaret={blame.onCaret}
            onName={lookUp.run}
          />
        )}
      </div>
      {blame.bar}
      <RelationsPanel repo={repo} targets={targets} onClose={() => setTargets(undefined)} />
    </section>
  );
}
