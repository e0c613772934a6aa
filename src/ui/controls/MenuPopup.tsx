import * as Dropdown from '@radix-ui/react-dropdown-menu';
import { type ReactNode, type RefObject, useRef } from 'react';
import { flushSync } from 'react-dom';
import { useClosedByBack } from './closed-by-back';
import type { MenuGroups, MenuItem } from './menu-items';

interface Props {
  label: string;
  groups: MenuGroups;
  button: RefObject<HTMLElement | null>;
  onClose(): void;
}

export function MenuPopup({ label, groups, button, onClose }: Props): ReactNode {
  useClosedByBack(onClose);
  // Radix mounts after the key press that opened the menu, so it does not focus the first item itself.
  const startsOnItem = useRef(button.current?.matches(':focus-visible'));
  // The button is focused before an item runs, so that the item can move the focus and a dialog can restore it.
  const leave = (): void => {
    flushSync(onClose);
    button.current?.focus();
  };
  const row = ({ icon: Icon, label, ...item }: MenuItem): ReactNode =>
    'href' in item ? (
      <Dropdown.Item key={label} asChild>
        <a href={item.href} target="_blank" rel="noreferrer">
          <Icon size={15} /> {label}
        </a>
      </Dropdown.Item>
    ) : (
      <Dropdown.Item
        key={label}
        onSelect={() => {
          leave();
          item.run();
        }}
      >
        <Icon size={15} /> {label}
      </Dropdown.Item>
    );
  return (
    <Dropdown.Root open modal={false} onOpenChange={onClose}>
      <Dropdown.Trigger asChild>
        <span aria-hidden />
      </Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          className="menu"
          aria-label={label}
          aria-labelledby={undefined}
          align="end"
          sideOffset={4}
          collisionPadding={8}
          onFocus={({ currentTarget }) => {
            if (!startsOnItem.current) return;
            startsOnItem.current = false;
            currentTarget.querySelector<HTMLElement>('[role=menuitem]')?.focus({ preventScroll: true });
          }}
          onEscapeKeyDown={(event) => {
            event.preventDefault();
            leave();
          }}
          onInteractOutside={(event) => button.current?.contains(event.target as Node) && event.preventDefault()}
          onCloseAutoFocus={(event) => event.preventDefault()}
        >
          {groups
            .map((group) => group.filter((item): item is MenuItem => Boolean(item)))
            .map((group) => group[0] && <Dropdown.Group key={group[0].label}>{group.map(row)}</Dropdown.Group>)}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
