import { Command, Keyboard, Settings, Share2 } from 'lucide-react';
import { type ReactNode, useDeferredValue } from 'react';
import { isOnTeam, WHERE_KEPT } from '../../client/host';
import * as state from '../../client/state';
import { homeView, NO_FILE, NO_LINK, NO_PAGE, navigate, steadyView } from '../../client/view';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { SearchBar } from '../search/SearchBar';
import { LinkLanding } from '../sharing/LinkLanding';
import { OtherCommit } from '../sharing/OtherCommit';
import { showShare } from '../sharing/ShareDialog';
import { Welcome } from '../welcome/Welcome';
import { showHelp, showPalette } from './commands';
import { DropTarget } from './DropTarget';
import { Dialogs } from './dialogs';
import { showSettings } from './linked-dialogs';
import { NewVersion, OfflineMark, StorageMark } from './OfflineStatus';
import { Toast } from './toast';
import { useKeys } from './use-keys';
import { Workspace } from './Workspace';
import './app.css';

interface Props {
  /** An extension can add `actions` to the top bar, and a `banner` below it. */
  actions?: ReactNode;
  banner?: ReactNode;
}

export function App({ actions, banner }: Props): ReactNode {
  const repos = useObserved(state.repos);
  const problem = useObserved(state.startProblem);
  const daemonProblem = useObserved(state.daemonProblem);
  const migration = useObserved(state.migration);
  useKeys();
  const shown = useObserved(steadyView);
  const isLink = Boolean(shown.repo || shown.index);
  const needed = shown.compare ?? shown.log ?? shown.map ?? (shown.file && shown.in);
  const hasRepos = repos !== undefined && repos.length > 0 && !isLink;
  const isFull = hasRepos && shown.full && shown.file && repos.some(({ id }) => id === shown.in);
  // An open file is shown at the link's commit, but results and maps come from the local index.
  const showsIndex = !shown.file || shown.q.trim() || shown.map;
  // The workspace renders at low priority, so that the search box takes keys while the first build starts.
  const showsWorkspace = useDeferredValue(hasRepos);
  return (
    <div className={isFull ? 'app full' : 'app'}>
      <header className="top-bar">
        <ViewLink className="brand" to={{ ...NO_LINK, ...homeView(undefined) }} aria-label="Tidemark">
          <img src="icon.svg" alt="" width={22} height={22} />
          <span>Tidemark</span>
        </ViewLink>
        {hasRepos && (
          <Guarded name="The search box">
            <SearchBar repos={repos} />
          </Guarded>
        )}
        <div className="top-actions">
          {actions}
          <StorageMark />
          <OfflineMark />
          {hasRepos && <IconButton icon={Share2} label="Share" onClick={() => showShare()} />}
          {hasRepos && (
            <IconButton icon={Command} label="Go to a file, symbol or command (Ctrl+K)" onClick={() => showPalette()} />
          )}
          <span className="wide-only">
            <IconButton icon={Keyboard} label="Keys and filters (?)" onClick={showHelp} />
          </span>
          {!isOnTeam && <IconButton icon={Settings} label="Settings" onClick={showSettings} />}
        </div>
      </header>
      {banner}
      <Problem message={daemonProblem?.message} />
      <Problem message={daemonProblem ? undefined : problem?.message}>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Problem>
      {repos && needed && !isLink && !repos.some(({ id }) => id === needed) && (
        <Problem
          message={`This address refers to a repo that is not ${WHERE_KEPT}.${isOnTeam ? '' : ' Add the repo first, or ask for the link that Share gives.'}`}
        >
          <button type="button" onClick={() => navigate({ ...NO_PAGE, ...NO_FILE, in: undefined })}>
            Dismiss
          </button>
        </Problem>
      )}
      {migration && (
        <div className="row new-version" role="status">
          Bringing the stored indexes to this version’s format: {Math.floor((100 * migration.done) / migration.total)}%.
          Searches wait for it.
        </div>
      )}
      {hasRepos && shown.commit && showsIndex && (
        <OtherCommit commit={shown.commit} repo={repos.find(({ id }) => id === shown.in)} />
      )}
      <NewVersion repos={repos ?? []} />
      {repos &&
        (isLink ? (
          <LinkLanding key={[shown.repo, shown.ref, shown.root, shown.index].join()} repos={repos} />
        ) : hasRepos ? (
          showsWorkspace && <Workspace repos={repos} />
        ) : (
          <Welcome />
        ))}
      <Dialogs />
      {!isOnTeam && <DropTarget />}
      <Toast />
    </div>
  );
}
