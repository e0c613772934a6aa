import { useEffect } from 'react';
import { rememberSearch } from '../../client/recent';
import { view } from '../../client/view';
import { commandsFor, focusSearch } from './commands';

/** Arrows move the focus itself along the hits, so Enter, Tab and screen readers need nothing more. */
function moveAlongHits({ key, target }: KeyboardEvent): boolean {
  const hits = [...document.querySelectorAll<HTMLElement>('.hit-code, .commits .commit-subject')];
  const isInBox = (target as HTMLElement).id === 'query';
  const at = hits.indexOf(target as HTMLElement);
  if (!isInBox && at < 0 && target !== document.body) return false;
  if (key === 'Enter' && isInBox) {
    rememberSearch(view.get().q);
    hits[0]?.click();
    hits[0]?.focus();
  } else if (key === 'ArrowDown') hits[at + 1]?.focus();
  else if (key === 'ArrowUp' && at > 0) hits[at - 1].focus();
  else if (key === 'ArrowUp' && at === 0) focusSearch();
  else return false;
  return true;
}

export function useKeys(): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, ctrlKey, metaKey, altKey, target } = event;
      if (event.defaultPrevented || event.isComposing || document.querySelector('dialog[open]')) return;
      const keys = (ctrlKey || metaKey) && !altKey ? `Ctrl+${key.toUpperCase()}` : key;
      const isTyping = (target as HTMLElement).matches('input, textarea, select') && keys.length === 1;
      const command = isTyping ? undefined : commandsFor([]).find((command) => command.keys === keys);
      command?.run();
      if (command || moveAlongHits(event)) event.preventDefault();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
