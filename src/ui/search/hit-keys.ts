/** The arrow keys move the real focus between hits, so Enter, Tab and screen readers work without extra code. */
import { Observable } from '../../client/observable';
import { rememberSearch } from '../../client/recent';
import { view } from '../../client/view';

/** Set when a key in the search box should focus or open the first hit. It waits until the results for `q` arrive. */
export const pendingFirstHit = new Observable<{ q: string; opens: boolean } | undefined>(undefined);
view.subscribe(() => pendingFirstHit.set(undefined));

const HITS = '.hit-code, .commits .commit-subject';
const hits = (): HTMLElement[] => [...document.querySelectorAll<HTMLElement>(HITS)];

let lastFocused: HTMLElement | undefined;
addEventListener('focusin', ({ target }) => {
  if ((target as Element).matches(HITS)) lastFocused = target as HTMLElement;
});

/** Returns the open hit, or else the hit that last had the focus. */
export function hitToResumeFrom(): HTMLElement | undefined {
  const all = hits();
  return all.find((hit) => hit.hasAttribute('aria-current')) ?? all.find((hit) => hit === lastFocused);
}

export function takeFirstHit({ opens }: { opens: boolean }): void {
  const [first] = hits();
  first?.focus();
  if (opens) first?.click();
}

/** Returns whether it handled the key. */
export function moveAlongHits({ key, shiftKey, target }: KeyboardEvent, toSearchBox: () => void): boolean {
  if ((target as HTMLElement).id === 'query' && (key === 'Enter' || key === 'ArrowDown')) {
    const { q } = view.get();
    // Shift+Enter starts a new row, and the arrow first moves through the rows of a text.
    const hasRowBelow = q
      .slice((target as HTMLTextAreaElement).selectionEnd)
      .trimEnd()
      .includes('\n');
    if (key === 'Enter' ? shiftKey : hasRowBelow) return false;
    if (key === 'Enter') rememberSearch(view.get());
    pendingFirstHit.set(q.trim() ? { q, opens: key === 'Enter' } : undefined);
    return true;
  }
  const all = hits();
  const from = target === document.body ? hitToResumeFrom() : target;
  const at = all.indexOf(from as HTMLElement);
  if (all.length === 0 || (from && at < 0)) return false;
  if (key === 'ArrowDown') all[at + 1]?.focus();
  else if (key === 'ArrowUp' && at > 0) all[at - 1].focus();
  else if (key === 'ArrowUp' && at === 0) toSearchBox();
  else return false;
  return true;
}
