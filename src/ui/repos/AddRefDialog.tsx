import type { ReactNode } from 'react';
import { tidemark } from '../../client/page-api';
import type { Repo } from '../../engine/api';
import { showDialog } from '../app/dialogs';
import { Dialog } from '../controls/Dialog';
import { Form } from '../controls/Form';
import { useAction } from '../controls/hooks';
import { Problem } from '../controls/Problem';

export function showAddRef(repo: Repo, url: string): void {
  showDialog((close) => <AddRefDialog repo={repo} url={url} close={close} />);
}

function AddRefDialog({ repo: { name, root }, url, close }: { repo: Repo; url: string; close(): void }): ReactNode {
  const add = useAction((form: FormData) =>
    tidemark.addRemote({ url, root, name, ref: String(form.get('ref')) }).then(close),
  );
  return (
    <Dialog title={`Another ref of ${name}`} onClose={close}>
      <Form className="row" onSend={add.run}>
        <input
          name="ref"
          className="grow"
          required
          aria-label="Branch or tag"
          placeholder="Branch or tag"
          data-autofocus
          spellCheck={false}
        />
        <button type="submit" className="primary" disabled={add.pending}>
          Add
        </button>
      </Form>
      <Problem message={add.failure?.message} />
      <p className="dim">
        It starts with the first ref’s patterns, and only the files that differ are indexed. Search it with{' '}
        <code>rev:name</code>.
      </p>
    </Dialog>
  );
}
