import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { useAction } from '../controls/hooks';
import { PathForm } from '../controls/PathForm';
import { Problem } from '../controls/Problem';

/** The daemon needs a folder's full path, which a browser's picker does not reveal. */
export function askForPath(onAdded: (() => void) | undefined): void {
  showDialog((close) => <FolderPathDialog close={close} onAdded={onAdded} />);
}

function FolderPathDialog({ close, onAdded }: { close(): void; onAdded?(): void }): ReactNode {
  const add = useAction(async (form: FormData) => {
    await tidemark.addFolder(String(form.get('path')).trim());
    close();
    onAdded?.();
  });
  return (
    <Dialog title="Open folder" onClose={close}>
      <p>The daemon indexes it, and follows its edits.</p>
      <PathForm label="Full path of the folder" onSend={add.run} />
      <Problem message={add.failure?.message} />
    </Dialog>
  );
}
