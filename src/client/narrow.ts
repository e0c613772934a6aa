import { Observable } from './observable';

const query = matchMedia('(width < 860px)');

/** Whether the window is so narrow that it shows one pane at a time. */
export const isNarrow = new Observable(query.matches);
query.addEventListener('change', () => isNarrow.set(query.matches));
