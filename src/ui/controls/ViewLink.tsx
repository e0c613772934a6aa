import type { ComponentProps, ReactNode } from 'react';
import { linkTo, navigate, type View } from '../../client/view';

/** A real link, so that it can be copied or opened in a new tab. */
export function ViewLink({ to, onClick, ...anchor }: { to: Partial<View> } & ComponentProps<'a'>): ReactNode {
  return (
    <a
      {...anchor}
      href={linkTo(to)}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        navigate(to);
        onClick?.(event);
      }}
    />
  );
}
