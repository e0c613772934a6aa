import { useEffect } from 'react';
import { moveAlongHits } from '../search/hit-keys';
import { commandsFor } from './commands';
import { focusSearch } from './focus';

export function useKeys(): void {
  useEffect(() => {
    const onKeyDown = (event: KeyboardEvent): void => {
      const { key, ctrlKey, metaKey, altKey, target } = event;
      if (event.defaultPrevented || event.isComposing || document.querySelector('dialog[open], [role=menu]')) return;
      const keys = (ctrlKey || metaKey) && !altKey ? `Ctrl+${key.toUpperCase()}` : key;
      const isTyping = (target as HTMLElement).matches('input, textarea, select') && keys.length === 1;
      const command = isTyping ? undefined : commandsFor([]).find((command) => command.keys === keys);
      command?.run();
      if (command || moveAlongHits(event, focusSearch)) event.preventDefault();
    };
    addEventListener('keydown', onKeyDown);
    return () => removeEventListener('keydown', onKeyDown);
  }, []);
}
