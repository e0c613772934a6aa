import { ChevronDown, ChevronUp } from 'lucide-react';
import { type ReactNode, useState } from 'react';
import { navigate, steadyView, type View } from '../../client/view';
import { doubtAbout, foldLabel, type Placed, runsOf } from '../../core/paste/frame-list';
import { counted } from '../../core/wording';
import type { Frame, Repo } from '../../engine/api';
import { CodeLines } from '../code/CodeLines';
import { useColouredFile } from '../code/use-tokens';
import { Ago } from '../controls/Ago';
import { useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { NameLabel } from '../controls/NameLabel';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { commitView } from '../history/links';
import { repoLabel } from '../repos/labels';

/** A deep trace must not push the hits off the screen. */
const SHOWN_AT_FIRST = 8;
const NO_MARKS: never[] = [];

type PlacedFrame = Placed<Frame>;

const viewOf = ({ repoId, path, line }: PlacedFrame): Partial<View> => ({
  in: repoId,
  file: path,
  lines: [line, line],
});

export function Frames({ frames, repos }: { frames: Frame[]; repos: Repo[] }): ReactNode {
  const shown = useObserved(steadyView);
  const runs = runsOf(frames);
  const placed = runs.flatMap((run) => (Array.isArray(run) ? [] : run));
  // A recursion has one line in many frames, so the view alone cannot say which of them is open.
  const [chosen, setChosen] = useState(0);
  const [isWhole, setWhole] = useState(false);
  const isOpen = (frame?: PlacedFrame): boolean =>
    frame !== undefined && shown.in === frame.repoId && shown.file === frame.path && shown.lines?.[0] === frame.line;
  const open = isOpen(placed[chosen]) ? chosen : placed.findIndex(isOpen);
  const step = (by: number): void => {
    const next = open < 0 && by > 0 ? 0 : (Math.max(open, 0) + by + placed.length) % placed.length;
    setChosen(next);
    navigate(viewOf(placed[next]));
  };
  const firstHidden = isWhole || open >= SHOWN_AT_FIRST ? undefined : placed[SHOWN_AT_FIRST];
  return (
    <section className="file-hits frames" aria-label="Frames">
      <header>
        <span className="grow">
          {counted(frames.length, 'frame')}
          {frames.length > 1 && <span className="dim">, innermost first</span>}
        </span>
        {placed.length > 1 && (
          <>
            <IconButton id="previous-frame" icon={ChevronUp} label="Previous frame (p)" onClick={() => step(-1)} />
            <IconButton id="next-frame" icon={ChevronDown} label="Next frame (n)" onClick={() => step(1)} />
          </>
        )}
      </header>
      {runs.slice(0, firstHidden ? runs.indexOf(firstHidden) : undefined).map((run) =>
        Array.isArray(run) ? (
          <details key={frames.indexOf(run[0])} className="copies">
            <summary>{foldLabel(run)}</summary>
            <pre>{run.map(({ text }) => text).join('\n')}</pre>
          </details>
        ) : (
          <FrameRow
            key={frames.indexOf(run)}
            frame={run}
            repos={repos}
            isOpen={run === placed[open]}
            onOpen={() => setChosen(placed.indexOf(run))}
          />
        ),
      )}
      {firstHidden && (
        <button type="button" className="quiet more-hits" onClick={() => setWhole(true)}>
          {counted(frames.length - frames.indexOf(firstHidden), 'more frame')}
        </button>
      )}
    </section>
  );
}

interface RowProps {
  frame: PlacedFrame;
  repos: Repo[];
  isOpen: boolean;
  onOpen(): void;
}

function FrameRow({ frame, repos, isOpen, onOpen }: RowProps): ReactNode {
  const { repoId, path, line, code = '', symbol, certainty, lastChange } = frame;
  const repo = repos.find(({ id }) => id === repoId);
  const file = useColouredFile(repo, path);
  const doubt = doubtAbout(frame);
  return (
    <div className="hit">
      <div className="hit-bar">
        {repo && repos.length > 1 && <span className="clipped repo-name">{repoLabel(repo, repos)}</span>}
        <PathLabel path={path} line={line} />
        {symbol && <NameLabel name={symbol} />}
        {doubt && <span className={certainty === 'unsure' ? 'badge warn' : 'badge'}>{doubt}</span>}
        <span className="grow" />
        {lastChange && (
          <ViewLink
            className="last-change clipped"
            title={`${lastChange.author}: ${lastChange.subject}`}
            to={commitView(repoId, lastChange.id, path)}
          >
            changed <Ago time={lastChange.authorTime * 1000} />
          </ViewLink>
        )}
      </div>
      <ViewLink
        ref={isOpen ? reveal : undefined}
        className="hit-code"
        aria-current={isOpen || undefined}
        aria-label={`${path}:${line} ${code.trim()}`}
        to={viewOf(frame)}
        draggable={false}
        onClick={onOpen}
      >
        <CodeLines text={code || ' '} file={file} firstLine={line} marks={NO_MARKS} />
      </ViewLink>
    </div>
  );
}

/** The focus follows the open frame, unless it is outside the list. */
function reveal(link: HTMLElement | null): void {
  link?.scrollIntoView({ block: 'nearest' });
  if (document.activeElement?.matches('.frames .hit-code')) link?.focus();
}
