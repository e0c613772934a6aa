/** On a phone, Back closes the topmost dialog or menu. That takes an entry of the history, which elsewhere would cost Forward. */
import { useEffect, useEffectEvent } from 'react';
import { isNarrow } from '../../client/narrow';
import { Observable } from '../../client/observable';
import { view } from '../../client/view';
import { catchBack, traversals } from '../../client/visits';

const closers = new Observable<(() => void)[]>([]);

for (const source of [closers, view])
  source.subscribe(() => catchBack(isNarrow.get() ? closers.get().at(-1) : undefined));
traversals.subscribe(() => {
  for (const close of closers.get()) close();
});

export function useClosedByBack(onClose: () => void): void {
  const latest = useEffectEvent(onClose);
  useEffect(() => {
    const close = (): void => latest();
    closers.set([...closers.get(), close]);
    return () => closers.set(closers.get().filter((other) => other !== close));
  }, []);
}
