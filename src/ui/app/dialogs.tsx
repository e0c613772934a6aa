import type { ReactNode } from 'react';
import { isNarrow } from '../../client/narrow';
import { Observable } from '../../client/observable';
import { view } from '../../client/view';
import { catchBack, traversals } from '../../client/visits';
import { Guarded } from '../controls/Guarded';
import { useObserved } from '../controls/hooks';

type Render = (close: () => void) => ReactNode;

const open = new Observable<{ id: number; render: Render }[]>([]);
let lastId = 0;

// On a phone, Back closes a dialog. That takes an entry of the history, which elsewhere would cost Forward.
for (const source of [open, view])
  source.subscribe(() =>
    catchBack(open.get().length > 0 && isNarrow.get() ? () => open.set(open.get().slice(0, -1)) : undefined),
  );
traversals.subscribe(() => open.set([]));

/** Shows a dialog on top of any that is open. */
export function showDialog(render: Render): void {
  open.set([...open.get(), { id: ++lastId, render }]);
}

export function Dialogs(): ReactNode {
  return useObserved(open).map(({ id, render }) => (
    <Guarded key={id} name="The dialog">
      {render(() => open.set(open.get().filter((dialog) => dialog.id !== id)))}
    </Guarded>
  ));
}
