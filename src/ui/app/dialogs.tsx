import type { ReactNode } from 'react';
import { Observable } from '../../client/observable';
import { useObserved } from '../controls/hooks';

type Render = (close: () => void) => ReactNode;

const open = new Observable<{ id: number; render: Render }[]>([]);
let lastId = 0;

/** Shows a dialog on top of any that is open. */
export function showDialog(render: Render): void {
  open.set([...open.get(), { id: ++lastId, render }]);
}

export function Dialogs(): ReactNode {
  return useObserved(open).map(({ id, render }) => (
    <div key={id}>{render(() => open.set(open.get().filter((dialog) => dialog.id !== id)))}</div>
  ));
}
