import { type ReactNode, useEffect, useState } from 'react';
import { toFailure } from '../../core/errors';
import { Dialog } from '../controls/Dialog';
import { Problem } from '../controls/Problem';
import { addDropped, showAdded } from '../repos/local-files';
import { showDialog } from './dialogs';

/** Lets the user drop folders and archives anywhere in the window. */
export function DropTarget(): ReactNode {
  const [message, setMessage] = useState<string>();
  useEffect(() => {
    const listening = new AbortController();
    const on = (
      type: 'dragenter' | 'dragover' | 'dragleave' | 'drop',
      handle: (data: DataTransfer, event: DragEvent) => void,
    ): void => {
      const listener = (event: DragEvent): void => {
        if (!event.dataTransfer?.types.includes('Files')) return;
        event.preventDefault();
        handle(event.dataTransfer, event);
      };
      addEventListener(type, listener, { signal: listening.signal });
    };
    for (const type of ['dragenter', 'dragover'] as const)
      on(type, () => setMessage('Drop a folder, a .zip, a .tar.gz or an index file'));
    on('dragleave', (_, { relatedTarget }) => relatedTarget ?? setMessage(undefined));
    on('drop', (data) => {
      setMessage('Opening…');
      addDropped(data)
        .then(([first]) => showAdded(first), showRefusal)
        .finally(() => setMessage(undefined));
    });
    return () => listening.abort();
  }, []);
  return message && <div className="drop-target">{message}</div>;
}

function showRefusal(error: unknown): void {
  const { message } = toFailure(error);
  showDialog((close) => (
    <Dialog title="That could not be added" onClose={close}>
      <Problem message={message} />
    </Dialog>
  ));
}
