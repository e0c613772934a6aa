import type { MouseEvent, ReactNode } from 'react';
import { showDialog } from '../app/dialogs';
import { Dialog } from './Dialog';
import { useAction } from './hooks';
import { Problem } from './Problem';

interface ConfirmOptions {
  title: string;
  consequence: string;
  /** The label of the confirming button. */
  verb: string;
  /** The action destroys nothing, and needs confirming only because it is expensive. */
  isHarmless?: boolean;
  whileActing?: ReactNode;
  act(): Promise<unknown>;
  /** A second choice, which destroys nothing. */
  alternative?: Pick<ConfirmOptions, 'verb' | 'act'>;
}

/** Asks for confirmation of an action that is irreversible or expensive. */
export function confirm(options: ConfirmOptions, onClosed?: () => void): void {
  showDialog((close) => <Confirmation {...options} close={close} />, onClosed);
}

/** Resolves with the user's answer once the dialog has closed, for a caller that acts on it itself. */
export function confirmed(options: Omit<ConfirmOptions, 'act'>): Promise<boolean> {
  let isYes = false;
  const act = async (): Promise<void> => {
    isYes = true;
  };
  return new Promise((resolve) => confirm({ ...options, act }, () => resolve(isYes)));
}

function Confirmation({
  title,
  consequence,
  verb,
  isHarmless,
  whileActing,
  act,
  alternative,
  close,
}: ConfirmOptions & { close(): void }): ReactNode {
  const action = useAction((chosen: ConfirmOptions['act']) => chosen().then(close));
  // The second click of a double click that opened the dialog must not confirm it.
  const answerWith =
    (chosen: ConfirmOptions['act']) =>
    ({ detail }: MouseEvent): unknown =>
      detail < 2 && action.run(chosen);
  return (
    <Dialog title={title} isConfirmation onClose={close}>
      <p>{consequence}</p>
      {action.pending && whileActing}
      <Problem message={action.failure?.message} />
      <div className="row end">
        <button type="button" onClick={close} data-autofocus>
          Cancel
        </button>
        <button
          type="button"
          className={isHarmless ? 'primary' : 'danger'}
          disabled={action.pending}
          onClick={answerWith(act)}
        >
          {verb}
        </button>
        {alternative && (
          <button type="button" className="primary" disabled={action.pending} onClick={answerWith(alternative.act)}>
            {alternative.verb}
          </button>
        )}
      </div>
    </Dialog>
  );
}
