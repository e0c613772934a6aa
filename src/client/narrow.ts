import { Observable } from './observable';

const query = matchMedia('(width < 860px)');

/** Where one pane fills the screen. */
export const isNarrow = new Observable(query.matches);
query.addEventListener('change', () => isNarrow.set(query.matches));
