import { FileArchive, FolderOpen } from 'lucide-react';
import type { ReactNode } from 'react';
import { isOnDaemon } from '../../client/host';
import type { Repo } from '../../engine/api';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';
import { askForPath } from './FolderPathDialog';
import { pickArchive, pickFolder, showAdded } from './local-files';

export function OpenLocal({ onAdded }: { onAdded?(): void }): ReactNode {
  const open = useAction(async (pick: () => Promise<Repo | undefined>) => {
    const repo = await pick();
    showAdded(repo);
    if (repo) onAdded?.();
  });
  return (
    <>
      <div className="row open-local">
        <button type="button" onClick={() => (isOnDaemon ? askForPath(onAdded) : open.run(pickFolder))}>
          <FolderOpen size={15} /> Open folder
        </button>
        <button type="button" onClick={() => open.run(pickArchive)}>
          <FileArchive size={15} /> Open archive or index
        </button>
        <span className="dim">
          {open.pending ? 'Opening…' : isOnDaemon ? 'or drop an archive anywhere' : 'or drop one anywhere'}
        </span>
      </div>
      <Problem message={open.failure?.message} />
    </>
  );
}
