import { useEffect, useEffectEvent } from 'react';
import { fileWantsFocus } from '../app/focus';
import { useObserved } from '../controls/hooks';

/** Focuses the file on request, or when the navigation that opened it has removed the focused element. */
export function useFileFocus(subject: string | undefined, focus: () => void): void {
  const isWanted = useObserved(fileWantsFocus);
  const take = useEffectEvent(focus);
  useEffect(() => {
    if (subject === undefined || !(isWanted || document.activeElement === document.body)) return;
    take();
    fileWantsFocus.set(false);
  }, [subject, isWanted]);
}
