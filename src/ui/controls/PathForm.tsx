import type { ReactNode } from 'react';
import { Form } from './Form';

/** A form with one field, which is named `path` in the submitted data. */
export function PathForm({ label, onSend }: { label: string; onSend(form: FormData): void }): ReactNode {
  return (
    <Form className="row" onSend={onSend}>
      <input
        name="path"
        className="grow"
        required
        aria-label={label}
        placeholder="/home/me/code/project"
        data-autofocus
        spellCheck={false}
      />
      <button type="submit" className="primary">
        Open
      </button>
    </Form>
  );
}
