import { Command, Keyboard, Settings, Share2 } from 'lucide-react';
import { type ReactNode, useDeferredValue } from 'react';
import { WHERE_KEPT } from '../../client/host';
import * as state from '../../client/state';
import { closePage, homeView, NO_LINK, steadyView } from '../../client/view';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';
import { IconButton } from '../controls/IconButton';
import { Problem } from '../controls/Problem';
import { ViewLink } from '../controls/ViewLink';
import { SearchBar } from '../search/SearchBar';
import { showSettings } from '../settings/SettingsDialog';
import { LinkLanding } from '../sharing/LinkLanding';
import { showShare } from '../sharing/ShareDialog';
import { Welcome } from '../welcome/Welcome';
import { showHelp, showPalette } from './commands';
import { DropTarget } from './DropTarget';
import { Dialogs } from './dialogs';
import { NewVersion, StorageMark } from './OfflineStatus';
import { Toast } from './toast';
import { useKeys } from './use-keys';
import { Workspace } from './Workspace';
import './app.css';

export function App(): ReactNode {
  const repos = useObserved(state.repos);
  const problem = useObserved(state.startProblem);
  const daemonProblem = useObserved(state.daemonProblem);
  const migration = useObserved(state.migration);
  useKeys();
  const shown = useObserved(steadyView);
  const isLink = Boolean(shown.repo || shown.index);
  const page = shown.compare ?? shown.log ?? shown.map;
  const hasRepos = repos !== undefined && repos.length > 0 && !isLink;
  const isFull = hasRepos && shown.full && shown.file && repos.some(({ id }) => id === shown.in);
  // In slices, since the first build starts at the same moment and the search box is to take keys at once.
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
          <StorageMark />
          {hasRepos && <IconButton icon={Share2} label="Share" onClick={() => showShare(page ?? shown.in)} />}
          {hasRepos && (
            <IconButton icon={Command} label="Go to a file, symbol or command (Ctrl+K)" onClick={() => showPalette()} />
          )}
          <span className="wide-only">
            <IconButton icon={Keyboard} label="Keys and filters (?)" onClick={showHelp} />
          </span>
          <IconButton icon={Settings} label="Settings" onClick={showSettings} />
        </div>
      </header>
      <Problem message={daemonProblem?.message} />
      <Problem message={daemonProblem ? undefined : problem?.message}>
        <button type="button" onClick={() => location.reload()}>
          Reload
        </button>
      </Problem>
      {repos && page && !isLink && !repos.some(({ id }) => id === page) && (
        <Problem
          message={`This address is of a repo that is not ${WHERE_KEPT}. Add the repo first, or ask for the link that Share gives.`}
        >
          <button type="button" onClick={closePage}>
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
      <NewVersion repos={repos ?? []} />
      {repos &&
        (isLink ? (
          <LinkLanding repos={repos} />
        ) : hasRepos ? (
          showsWorkspace && <Workspace repos={repos} />
        ) : (
          <Welcome />
        ))}
      <Dialogs />
      <DropTarget />
      <Toast />
    </div>
  );
}
