/** Moves the keyboard focus as files open and close. */
import { flushSync } from 'react-dom';
import { Observable } from '../../client/observable';
import { NO_FILE, navigate, view } from '../../client/view';
import { forget } from '../../client/visits';
import { hitToResumeFrom } from '../search/hit-keys';

/** Whether the open file should take the focus once it has loaded. */
export const fileWantsFocus = new Observable(false);
// If the user focuses something else while the file loads, the file must not take the focus away.
addEventListener('focusin', ({ target }) => (target as Element).closest('.viewer') || fileWantsFocus.set(false));

export function focusFile(): void {
  fileWantsFocus.set(view.get().file !== undefined);
}

export function focusSearch(): void {
  if (view.get().full) flushSync(() => navigate({ full: undefined }, { replace: true }));
  const box = document.querySelector<HTMLInputElement>('#query, [name=url]');
  box?.focus();
  box?.select();
}

export function closeFile(): void {
  const hit = hitToResumeFrom();
  flushSync(() => {
    navigate(NO_FILE);
    forget('relations');
  });
  if (document.activeElement === document.body) hit?.focus({ preventScroll: true });
}

/** Restores the focus after a navigation has removed the focused element, which resets it to the top of the page. */
export function rescueFocus(): void {
  if (document.activeElement !== document.body || fileWantsFocus.get()) return;
  if (view.get().file && !view.get().q) focusFile();
  else
    (hitToResumeFrom() ?? document.querySelector<HTMLElement>('.home, .map, .results'))?.focus({ preventScroll: true });
}
