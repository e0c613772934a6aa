import type { ReactNode } from 'react';
import { Observable } from '../../client/observable';
import { useClosedByBack } from '../controls/closed-by-back';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';

type Render = (close: () => void) => ReactNode;

const open = new Observable<{ id: number; render: Render }[]>([]);
let lastId = 0;

/** Shows a dialog on top of any that is open. */
export function showDialog(render: Render): void {
  open.set([...open.get(), { id: ++lastId, render }]);
}

export function Dialogs(): ReactNode {
  return useObserved(open).map((dialog) => <OneDialog key={dialog.id} {...dialog} />);
}

function OneDialog({ id, render }: { id: number; render: Render }): ReactNode {
  const close = useClosedByBack(() => open.set(open.get().filter((dialog) => dialog.id !== id)));
  return <Guarded name="The dialog">{render(close)}</Guarded>;
}
