import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function confirmRemove(repo: Repo): void {
  showDialog((close) => <RemoveDialog repo={repo} close={close} />);
}

function RemoveDialog({ repo, close }: { repo: Repo; close(): void }): ReactNode {
  const remove = useAction(() => tidemark.remove(repo.id).then(close));
  return (
    <Dialog title={`Remove ${repo.name}?`} onClose={close}>
      <p>Its index is deleted from this browser. The source itself is not touched.</p>
      <Problem message={remove.failure?.message} />
      <div className="row end">
        <button type="button" onClick={close} data-autofocus>
          Keep
        </button>
        <button type="button" className="danger" disabled={remove.pending} onClick={remove.run}>
          Remove
        </button>
      </div>
    </Dialog>
  );
}
