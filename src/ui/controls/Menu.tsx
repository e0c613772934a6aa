import { Ellipsis } from 'lucide-react';
import { type ReactNode, useRef, useState } from 'react';
import { toast } from '../app/toast';
import { IconButton } from './IconButton';
import type { MenuGroups } from './menu-items';

/** Lists have a menu on every row, so only the button is rendered until it is pressed. */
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
