import { useEffect, useEffectEvent } from 'react';
import { fileWantsFocus } from '../app/focus';
import { useObserved } from '../controls/hooks';

/** The file takes the focus when it is asked to, and when what had the focus has gone with the step that led here. */
export function useFileFocus(subject: string | undefined, focus: () => void): void {
  const isWanted = useObserved(fileWantsFocus);
  const take = useEffectEvent(focus);
  useEffect(() => {
    if (subject === undefined || !(isWanted || document.activeElement === document.body)) return;
    take();
    fileWantsFocus.set(false);
  }, [subject, isWanted]);
}
