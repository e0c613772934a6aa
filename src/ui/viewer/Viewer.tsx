import { lazy, type ReactNode, Suspense, useReducer, useRef, useState } from 'react';
import { flushSync } from 'react-dom';
import { commitIfNotIndexed } from '../../client/address';
import * as state from '../../client/state';
import { view as currentView, navigate, type View } from '../../client/view';
import type { Definition } from '../../core/chunking/outline';
import { fileName } from '../../core/paths';
import { revisionName } from '../../core/wording';
import type { Repo } from '../../engine/api';
import { focusFile } from '../app/focus';
import { useAction, useLoaded, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { useVisitState } from '../controls/visit-hooks';
import { FileTree } from '../files/FileTree';
import { versionOf } from '../files/indexed-file';
import { viewOf } from '../graph/links';
import { type Relations, RelationsPanel } from '../graph/RelationsPanel';
import { HistoryDownload } from '../history/HistoryStatus';
import { commitView } from '../history/links';
import { RepoCard } from '../repos/RepoCard';
import { LinkedCommit } from '../sharing/LinkedCommit';
import { CodeView, type CodeViewHandle } from './CodeView';
import { definitionsAround } from './enclosing';
import { definitionsOf, hoverCard } from './look-up';
import type { Name } from './names';
import { Outline } from './Outline';
import { isRendered, type OpenFile, readFile } from './open-file';
import { useBlame } from './use-blame';
import { useQueryMarks } from './use-query-marks';
import { ViewerHeader } from './ViewerHeader';

const RenderedView = lazy(() => import('./RenderedView'));

interface Props {
  repo: Repo;
  path: string;
  view: View;
  /** There is room for the file tree, unless the view says otherwise. */
  hasRoom: boolean;
}

export default function Viewer({ repo, path, view, hasRoom }: Props): ReactNode {
  const { lines, side = hasRoom ? 'tree' : 'none' } = view;
  const isAtIndex = repo.source.kind === 'remote' && view.at === repo.index?.commit;
  const at = view.at ? (isAtIndex ? undefined : view.at) : commitIfNotIndexed(view.commit, repo);
  const [tries, retry] = useReducer((count: number) => count + 1, 0);
  // A first build stores files in batches, so the read is retried after each batch.
  const draftEpoch = useObserved(state.searchEpoch) * Number((!repo.index || repo.building !== undefined) && !at);
  const { value: file, failure } = useLoaded(
    (signal) => readFile(repo.id, path, at, signal),
    [repo.id, path, at, tries, draftEpoch, repo.index?.builtAt, repo.freshness.checkedAt, repo.freshness.changedFiles],
  );
  // The previous file stays on screen until the next has loaded.
  const isArrived = file?.path === path && file.at === at;
  const [rendered, setRendered] = useState(false);
  if (isArrived && rendered !== isRendered(path, view)) setRendered(!rendered);
  const subject = isArrived ? JSON.stringify([repo.id, path, at, rendered]) : undefined;

  const blame = useBlame(repo, view.blame && repo.hasHistory ? file : undefined);
  const marks = useQueryMarks(view.q, file?.text);
  // Relations are dropped on an update, since their line numbers may then point to other symbols.
  const [relations, setRelations] = useVisitState<Relations>('relations', versionOf(repo));
  const code = useRef<CodeViewHandle>(null);
  const lastAsked = useRef<Name>(undefined);
  const lookUp = useAction(async (name: Name, jump: boolean) => {
    lastAsked.current = name;
    const found = await definitionsOf(repo, file as OpenFile, name);
    if (lastAsked.current !== name || currentView.get().file !== path) return;
    const isHere = found[0]?.path === path && found[0].line === name.line;
    if (jump && !isHere && (found.length === 1 || found[0]?.resolved)) return navigate(viewOf(repo.id, found[0]));
    const targets = found.length > 0 ? found : [{ name: name.name, kind: 'name', path, line: name.line }];
    flushSync(() => setRelations({ targets }));
    code.current?.showCaret();
  });
  const changeRelations = (next: Relations | undefined): void => {
    if (!next && document.activeElement?.closest('.relations')) focusFile();
    setRelations(next);
  };
  const [innermost, setInnermost] = useState<Definition>();
  const around = (line: number): Definition[] => definitionsAround(file?.definitions ?? [], line);
  const symbols = innermost && isArrived && !rendered ? around(innermost.line) : [];
  const [renderedView, codeLine] = [useRef<{ lineInView(): number }>(null), useRef(1)];
  const switchForm = (): void => {
    const line = renderedView.current?.lineInView() ?? codeLine.current;
    const chosen: View['lines'] = line === lines?.[0] ? lines : line > 1 ? [line, line] : undefined;
    navigate({ as: rendered ? 'source' : 'rendered', blame: false, lines: chosen }, { replace: true });
  };

  return (
    <section className="viewer" aria-label="File" aria-busy={!isArrived && !failure}>
      <ViewerHeader
        {...{ repo, path, file, side, symbols }}
        view={{ ...view, at }}
        onSwitchForm={switchForm}
        onFind={() => code.current?.find()}
        onUses={() => setRelations({ targets: [{ name: fileName(path), kind: 'file', path, line: 1 }] })}
      />
      {at && !view.at && (
        <LinkedCommit key={tries} {...{ repo, path, lines }} commit={at} isMissing={Boolean(failure)} />
      )}
      {at && view.at && (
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
          {!view.blame && <HistoryDownload repoId={repo.id} />}
        </div>
      )}
      {failure && !repo.index && !at ? (
        <p className="notice">This file opens when the repo has been indexed.</p>
      ) : (
        <Problem message={(failure ?? lookUp.failure)?.message}>
          {failure && at && failure.code !== 'unknown-file' && (
            <button type="button" onClick={retry}>
              Try again
            </button>
          )}
        </Problem>
      )}
      {/* The repo list is collapsed here, so this card shows the first build's progress or failure. */}
      {!repo.index && (failure || repo.lastBuild?.status !== 'running') && (
        <ul className="repo-list">
          <RepoCard repo={repo} isCurrent={false} />
        </ul>
      )}
      <div
        className="viewer-body"
        onPointerOver={({ target }) => (target as Element).closest('.cm-gutters, .blame-card') || blame.onLeave()}
        onPointerLeave={blame.onLeave}
        onWheel={blame.onLeave}
      >
        {side !== 'none' && (
          <nav className="viewer-side" aria-label={side === 'tree' ? 'Files' : 'Outline'}>
            {side === 'tree' && <FileTree repo={repo} current={path} />}
            {side === 'outline' && file && (
              <Outline definitions={file.definitions} current={symbols.at(-1)} isRendered={rendered} />
            )}
          </nav>
        )}
        <div className="blame-anchor">{blame.card}</div>
        {file && rendered && (
          <Suspense fallback={<div aria-busy />}>
            <RenderedView
              ref={renderedView}
              key={`${file.path} ${file.at}`}
              {...{ repo, file, subject, lines, marks }}
              heading={view.heading}
            />
          </Suspense>
        )}
        {file && !rendered && (
          <CodeView
            ref={code}
            key={`${file.path} ${file.at}`}
            {...{ file, subject, lines, marks }}
            gutter={blame.gutter}
            onCaret={blame.onCaret}
            onLineInView={(line) => {
              codeLine.current = line;
              setInnermost(around(line).at(-1));
            }}
            onName={lookUp.run}
            cardFor={(name) => hoverCard(repo, file, name)}
          />
        )}
      </div>
      {blame.bar}
      {relations && <RelationsPanel repo={repo} relations={relations} onChange={changeRelations} />}
    </section>
  );
}
