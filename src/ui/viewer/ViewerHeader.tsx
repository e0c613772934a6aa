import {
  FolderTree,
  GitCommitVertical,
  History,
  ListRestart,
  ListTree,
  Maximize2,
  Minimize2,
  Network,
  TextSearch,
  X,
} from 'lucide-react';
import type { ComponentProps, ReactNode } from 'react';
import { homeView, navigate, type View } from '../../client/view';
import type { Definition } from '../../core/chunking/outline';
import { fileName } from '../../core/paths';
import type { Repo } from '../../engine/api';
import { closeFile } from '../app/focus';
import { IconButton } from '../controls/IconButton';
import { Menu } from '../controls/Menu';
import type { MenuGroups } from '../controls/menu-items';
import { PathLabel } from '../controls/PathLabel';
import { ViewLink } from '../controls/ViewLink';
import { UpstreamMark } from '../freshness/UpstreamMark';
import { logView } from '../history/links';
import { excerptActions } from '../search/excerpt-actions';
import { canBeRendered, isRendered, type OpenFile } from './open-file';

interface Props {
  repo: Repo;
  path: string;
  file: OpenFile | undefined;
  view: View;
  side: View['side'];
  /** The definitions that enclose the line in view, outermost first. */
  symbols: Definition[];
  /** Switches between the source and the rendered file. */
  onSwitchForm(): void;
  onFind(): void;
  onUses(): void;
}

const adjust = (changes: Partial<View>): void => navigate(changes, { replace: true });

function QuietButton(button: ComponentProps<'button'>): ReactNode {
  return <button type="button" className="quiet" {...button} />;
}

export function ViewerHeader({
  repo,
  path,
  file,
  view,
  side,
  symbols,
  onSwitchForm,
  onFind,
  onUses,
}: Props): ReactNode {
  const { lines, at, blame, full } = view;
  const rendered = isRendered(path, view);
  const sideButton = (which: 'tree' | 'outline'): ComponentProps<'button'> => ({
    'aria-pressed': side === which,
    onClick: () => adjust({ side: side === which ? 'none' : which }),
  });
  const showLog = (range?: View['lines']): void => navigate(logView(repo.id, { path, lines: range, from: at }));
  const moreActions = (): MenuGroups => {
    const rows = file?.text.trimEnd().split('\n') ?? [];
    const [startLine, endLine] = lines ?? [1, rows.length];
    const text = rows.slice(startLine - 1, endLine).join('\n');
    return [
      [
        !at && { icon: Network, label: 'What uses this file', run: onUses },
        lines && repo.hasHistory && { icon: ListRestart, label: 'Log of the chosen lines', run: () => showLog(lines) },
      ],
      ...(file && !at ? excerptActions(repo, { ...file, startLine, endLine, text }) : []),
    ];
  };
  return (
    <header className="viewer-header">
      <nav className="breadcrumb" aria-label="Breadcrumb">
        <ViewLink className="repo-crumb" to={homeView(repo.id)} title={`${repo.name} ${repo.ref ?? ''}`}>
          {fileName(repo.name)}
        </ViewLink>
        <PathLabel path={path} />
        {symbols.map(({ name, line }) => (
          <ViewLink key={`${line} ${name}`} className="symbol-crumb" to={{ lines: [line, line] }}>
            {name}
          </ViewLink>
        ))}
      </nav>
      {file && <UpstreamMark upstream={file.upstream} />}
      <div className="viewer-actions">
        <QuietButton title="File tree" {...sideButton('tree')}>
          <FolderTree size={14} /> Files
        </QuietButton>
        <QuietButton {...sideButton('outline')}>
          <ListTree size={14} /> Outline
        </QuietButton>
        <span className="grow" />
        {canBeRendered(path) && <QuietButton onClick={onSwitchForm}>{rendered ? 'Source' : 'Rendered'}</QuietButton>}
        {repo.hasHistory && (
          <>
            <QuietButton
              id="blame"
              title="Who changed each line (b)"
              aria-pressed={Boolean(blame)}
              onClick={() => adjust({ blame: !blame })}
            >
              <GitCommitVertical size={14} /> Blame
            </QuietButton>
            <QuietButton aria-label="Log of this file" onClick={() => showLog()}>
              <History size={14} /> Log
            </QuietButton>
          </>
        )}
        {!rendered && (
          <QuietButton aria-label="Find in file" onClick={onFind}>
            <TextSearch size={14} /> Find
          </QuietButton>
        )}
        <Menu label="File actions" groups={moreActions} />
      </div>
      <IconButton
        id="fill"
        icon={full ? Minimize2 : Maximize2}
        label={full ? 'Back to the panes (w)' : 'Fill the window (w)'}
        onClick={() => adjust({ full: !full })}
      />
      <IconButton icon={X} label="Close file" onClick={closeFile} />
    </header>
  );
}
