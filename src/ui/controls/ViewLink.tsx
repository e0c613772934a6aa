import type { ComponentProps, ReactNode, SyntheticEvent } from 'react';
import { linkTo, navigate, type View } from '../../client/view';

/** A real link, so that it can be copied or opened in a new tab. */
export function ViewLink({ to, onClick, ...anchor }: { to: Partial<View> } & ComponentProps<'a'>): ReactNode {
  // The rest of the view may have changed since the link was rendered, so `href` is refreshed before use.
  const refresh = ({ currentTarget }: SyntheticEvent): void => currentTarget.setAttribute('href', linkTo(to));
  return (
    <a
      {...anchor}
      href={linkTo(to)}
      onPointerEnter={refresh}
      onFocus={refresh}
      onClick={(event) => {
        if (event.ctrlKey || event.metaKey || event.shiftKey) return;
        event.preventDefault();
        navigate(to);
        onClick?.(event);
      }}
    />
  );
}
