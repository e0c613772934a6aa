/** A ref callback that scrolls a list's row into view. */
export const reveal = (row: HTMLElement | null): void => void row?.scrollIntoView({ block: 'nearest' });
