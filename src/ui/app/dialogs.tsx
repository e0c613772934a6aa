import type { ReactNode } from 'react';
import { Observable } from '../../client/observable';
import { useClosedByBack } from '../controls/closed-by-back';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';

type Render = (close: () => void) => ReactNode;

interface Shown {
  id: number;
  render: Render;
  onClosed(): void;
}

const open = new Observable<Shown[]>([]);
let lastId = 0;

/** Shows a dialog on top of any that is open. `onClosed` is called however it is closed. */
export function showDialog(render: Render, onClosed = (): void => {}): void {
  open.set([...open.get(), { id: ++lastId, render, onClosed }]);
}

export function Dialogs(): ReactNode {
  return useObserved(open).map((dialog) => <OneDialog key={dialog.id} {...dialog} />);
}

function OneDialog({ id, render, onClosed }: Shown): ReactNode {
  const close = useClosedByBack(() => {
    open.set(open.get().filter((dialog) => dialog.id !== id));
    onClosed();
  });
  return <Guarded name="The dialog">{render(close)}</Guarded>;
}
