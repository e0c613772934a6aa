import { CloudCheck } from 'lucide-react';
import type { ReactNode } from 'react';
import { isReadyOffline, newVersion, switchTo } from '../../client/offline';
import type { Repo } from '../../engine/api';
import { useObserved } from '../controls/hooks';

export function OfflineMark(): ReactNode {
  return (
    <span role="status" className="row dim figures wide-only">
      {useObserved(isReadyOffline) && (
        <>
          <CloudCheck size={15} /> Ready offline
        </>
      )}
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
