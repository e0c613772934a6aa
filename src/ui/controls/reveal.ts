/** A ref for the row of a list that is to be in view. */
export const reveal = (row: HTMLElement | null): void => void row?.scrollIntoView({ block: 'nearest' });
