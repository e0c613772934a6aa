import * as Dropdown from '@radix-ui/react-dropdown-menu';
import { Ellipsis, type LucideIcon } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { IconButton } from './IconButton';

export type MenuItem = { icon: LucideIcon; label: string } & ({ run(): void } | { href: string });

/** A rule stands between groups. */
export type MenuGroups = (MenuItem | false | null | undefined)[][];

/** `groups` is called only once it opens, since a list has a menu on each row. */
export function Menu({ label, groups }: { label: string; groups(): MenuGroups }): ReactNode {
  const [isOpen, setOpen] = useState(false);
  const [trigger, chosen] = [useRef<HTMLButtonElement>(null), useRef<() => void>(undefined)];
  // Only now, so that the choice can move the focus, and a dialog has the button to give it back to.
  const afterClosing = (event: Event): void => {
    const run = chosen.current;
    if (!run) return;
    event.preventDefault();
    chosen.current = undefined;
    trigger.current?.focus();
    run();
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
          chosen.current = item.run;
        }}
      >
        <Icon size={15} /> {label}
      </Dropdown.Item>
    );
  return (
    <Dropdown.Root modal={false} open={isOpen} onOpenChange={setOpen}>
      <Dropdown.Trigger asChild>
        <IconButton ref={trigger} icon={Ellipsis} label={label} />
      </Dropdown.Trigger>
      <Dropdown.Portal>
        <Dropdown.Content
          className="menu"
          align="end"
          sideOffset={4}
          collisionPadding={8}
          onCloseAutoFocus={afterClosing}
        >
          {(isOpen ? groups() : [])
            .map((group) => group.filter((item): item is MenuItem => Boolean(item)))
            .map((group) => group[0] && <Dropdown.Group key={group[0].label}>{group.map(row)}</Dropdown.Group>)}
        </Dropdown.Content>
      </Dropdown.Portal>
    </Dropdown.Root>
  );
}
