import { AppWindow, CloudCheck, HardDrive } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnDaemon } from '../../client/host';
import { isReadyOffline, newVersion, switchTo } from '../../client/offline';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';

/** Says which side holds the index. */
export function StorageMark(): ReactNode {
  const isReady = useObserved(isReadyOffline);
  const [Icon, words, title] = isOnDaemon
    ? [HardDrive, 'Index in the daemon', 'The tidemark command and your agents use the same index.']
    : [
        AppWindow,
        'Index in this browser',
        'The tidemark command has an index of its own. tidemark open shows that one.',
      ];
  return (
    <span className={`row dim figures ${isOnDaemon ? '' : 'wide-only'}`}>
      <span className="row" title={title}>
        <Icon size={15} aria-label={words} />{' '}
        <span className="wide-only" aria-hidden>
          {words}
        </span>
      </span>
      <span role="status" className="row">
        {isReady && (
          <>
            <CloudCheck size={15} /> Ready offline
          </>
        )}
      </span>
    </span>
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
