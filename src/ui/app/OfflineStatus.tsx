import { AppWindow, CloudAlert, CloudCheck, CloudDownload, HardDrive, Server } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnDaemon, isOnTeam } from '../../client/host';
import { missingParts, newVersion, offlineGaps, offlineReady, switchTo } from '../../client/offline';
import type { Repo } from '../../engine/api';
import { Dialog } from '../controls/Dialog';
import { useAction, useObserved } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { showDialog } from './dialogs';

/** Shows where the index is stored: in the browser, the daemon or a team's server. */
export function StorageMark(): ReactNode {
  if (isOnTeam)
    return (
      <a
        className="row dim"
        href="status"
        title="Every repo’s freshness and last error"
        aria-label="Team server status"
      >
        <Server size={15} /> <span className="wide-only">Team server status</span>
      </a>
    );
  const [Icon, words, title] = isOnDaemon
    ? [HardDrive, 'Index in the daemon', 'The tidemark command and your agents use the same index.']
    : [
        AppWindow,
        'Index in this browser',
        'The tidemark command has an index of its own. tidemark open shows that one.',
      ];
  return (
    <span className={`row dim ${isOnDaemon ? '' : 'wide-only'}`} title={title}>
      <Icon size={15} aria-label={words} />{' '}
      <span className="wide-only" aria-hidden>
        {words}
      </span>
    </span>
  );
}

export function OfflineMark(): ReactNode {
  const gaps = useObserved(offlineGaps);
  if (gaps === undefined) return null;
  const [Icon, words] = !gaps
    ? [CloudCheck, 'Ready offline']
    : gaps.message
      ? [CloudAlert, 'Not ready offline']
      : [CloudDownload, `Saving for offline: ${Math.floor(100 * gaps.share)}%`];
  return (
    <button
      type="button"
      className={`quiet figures offline-mark ${gaps?.message ? 'failed' : ''}`}
      aria-label={words}
      onClick={() => showDialog((close) => <OfflineDialog close={close} />)}
    >
      <Icon size={15} /> <span className="wide-only">{words}</span>
    </button>
  );
}

function OfflineDialog({ close }: { close(): void }): ReactNode {
  const gaps = useObserved(offlineGaps);
  const retry = useAction(offlineReady);
  return (
    <Dialog title="Offline use" onClose={close}>
      <p role="status">
        {gaps
          ? `Still to be saved: ${missingParts(gaps)}. Saving continues while this tab is open, and pauses during builds.`
          : 'The whole app is saved in this browser. It opens, searches and indexes folders with no network.'}
      </p>
      {gaps && <progress aria-label="Saved" value={gaps.share} />}
      <Problem message={gaps?.message}>
        <button type="button" disabled={retry.pending} onClick={retry.run}>
          Try again
        </button>
      </Problem>
    </Dialog>
  );
}

export function NewVersion({ repos }: { repos: Repo[] }): ReactNode {
  const version = useObserved(newVersion);
  const isBuilding = repos.some(({ lastBuild }) => lastBuild?.status === 'running');
  if (!version) return null;
  return (
    <div className="row new-version" role="status">
      A new version of Tidemark is ready.
      <button type="button" disabled={isBuilding} onClick={() => switchTo(version)}>
        {isBuilding ? 'After this build' : 'Reload to update'}
      </button>
    </div>
  );
}
