import { Ellipsis, type LucideIcon } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { toast } from '../app/toast';
import { IconButton } from './IconButton';

export type MenuItem = { icon: LucideIcon; label: string } & ({ run(): void } | { href: string });

/** A rule stands between groups. */
export type MenuGroups = (MenuItem | false | null | undefined)[][];

/** A list has one on each row, so it is only a button until it is pressed. */
export function Menu({ label, groups }: { label: string; groups(): MenuGroups }): ReactNode {
  const [opened, setOpened] = useState<typeof import('./MenuPopup')>();
  const button = useRef<HTMLButtonElement>(null);
  const toggle = (): void => {
    if (opened) setOpened(undefined);
    else import('./MenuPopup').then(setOpened, () => toast('The menu could not be loaded. Reload the page.'));
  };
  return (
    <span className="menu-anchor">
      <IconButton
        ref={button}
        icon={Ellipsis}
        label={label}
        aria-haspopup="menu"
        aria-expanded={opened !== undefined}
        onClick={toggle}
      />
      {opened && (
        <opened.MenuPopup label={label} groups={groups()} button={button} onClose={() => setOpened(undefined)} />
      )}
    </span>
  );
}
