/** On a phone, Back closes the topmost dialog or menu. Wide screens skip this, since the extra entry clears Forward. */
import { useLayoutEffect, useRef, useState } from 'react';
import { isInEditor } from '../../client/host';
import { isNarrow } from '../../client/narrow';
import { Observable } from '../../client/observable';
import { view } from '../../client/view';
import { interceptBack, traversals } from '../../client/visits';

const closers = new Observable<(() => void)[]>([]);
const leave = (close: () => void): void => closers.set(closers.get().filter((other) => other !== close));

for (const source of [closers, view])
  source.subscribe(() => interceptBack(isNarrow.get() && !isInEditor ? closers.get().at(-1) : undefined));
traversals.subscribe(() => {
  for (const close of closers.get()) close();
});

/** Returns a `close` function for all other ways of closing. It releases Back before it calls `onClose`. */
export function useClosedByBack(onClose: () => void): () => void {
  const latest = useRef(onClose);
  latest.current = onClose;
  const [close] = useState(() => (): void => {
    leave(close);
    latest.current();
  });
  useLayoutEffect(() => {
    closers.set([...closers.get(), close]);
    return () => leave(close);
  }, [close]);
  return close;
}
