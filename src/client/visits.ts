/**
 * The entries of the browser's history. Beside its URL each has details, such as how far a list was scrolled, so that Back,
 * Forward and a reload show what was on screen.
 */
import { Observable } from './observable';

const KEY = 'tidemark.visits.v1';
const VISITS_KEPT = 100;
const SPARE_KEPT_MS = 200;

/** By slot. A detail holds only for its subject, such as one query or one file. */
type Details = Readonly<Record<string, { subject: string; value: unknown } | undefined>>;

const visits = new Map<string, Details>(JSON.parse(sessionStorage.getItem(KEY) ?? '[]'));
const newId = (): string => Math.random().toString(36).slice(2);

/** An entry that the browser has made, for a typed address, has none yet. */
function idOfEntry(): string {
  if (!history.state?.visit) history.replaceState({ visit: newId() }, '');
  return history.state.visit;
}

let visit = idOfEntry();

/** The address is for other people too. An entry that the page has written holds its own view beside it. */
export const fragmentOfEntry = (): string => history.state?.fragment ?? location.hash;

/** Those of the present entry. A new entry starts with those of the last. */
export const details = new Observable<Details>(visits.get(visit) ?? {});
/** Rises when the panes are to scroll to where `details` says. */
export const arrivals = new Observable(0);

export function recall<T>(slot: string, subject: string): T | undefined {
  const kept = details.get()[slot];
  return kept?.subject === subject ? (kept.value as T) : undefined;
}

export function keep(slot: string, subject: string, value: unknown): void {
  details.set({ ...details.get(), [slot]: { subject, value } });
}

export function forget(slot: string): void {
  details.set({ ...details.get(), [slot]: undefined });
}

const recorders = new Set<() => void>();

/** `record` runs while the entry that is being left is still on screen. Returns how to stop that. */
export function onLeaving(record: () => void): () => void {
  recorders.add(record);
  return () => recorders.delete(record);
}

/** The pane of that slot scrolls to what the view names, and the others stay. */
export function startAfresh(slot: string): void {
  for (const record of recorders) record();
  forget(slot);
  arrivals.set(arrivals.get() + 1);
}

function leave(): void {
  for (const record of recorders) record();
  visits.delete(visit);
  visits.set(visit, details.get());
}

let isErased = false;
addEventListener('pagehide', () => {
  leave();
  if (!isErased) sessionStorage.setItem(KEY, JSON.stringify([...visits].slice(-VISITS_KEPT)));
});

export function eraseVisits(): void {
  isErased = true;
  sessionStorage.removeItem(KEY);
}

/** While the top entry is a spare one, only there for Back to take away: what Back then does. */
let onBack: (() => void) | undefined;
/** Going back takes a moment, and an entry that is written meanwhile would be the one to go. */
let deferred: (() => void)[] | undefined;

function write(change: () => void): void {
  if (deferred) deferred.push(change);
  else change();
}

export function enter(address: string, fragment: string, { replace }: { replace: boolean }): void {
  if (!replace || onBack) {
    leave();
    visit = newId();
  }
  const [state, method] = [{ visit, fragment }, replace || onBack ? 'replaceState' : 'pushState'] as const;
  onBack = undefined;
  write(() => history[method](state, '', address));
}

export function readdress(address: string, fragment: string): void {
  write(() => {
    if (address !== (location.hash || '#')) history.replaceState({ ...history.state, fragment }, '', address);
  });
}

let releasing: ReturnType<typeof setTimeout> | undefined;

/** The next Back runs `act` and stays on the page. Undefined gives Back its usual meaning again. */
export function catchBack(act: (() => void) | undefined): void {
  clearTimeout(releasing);
  if (act && !onBack) write(() => history.pushState({ ...history.state, isSpare: true }, ''));
  // A step that follows at once takes the spare entry's place, and saves going back.
  if (!act && onBack) releasing = setTimeout(dropSpareEntry, SPARE_KEPT_MS);
  onBack = act ?? (onBack && (() => history.back()));
}

function dropSpareEntry(): void {
  if (!onBack) return;
  onBack = undefined;
  write(() => {
    deferred = [];
    history.back();
  });
}

// A reload has closed what the spare entry stood for.
if (history.state?.isSpare) {
  onBack = () => {};
  dropSpareEntry();
}

/** Rises when Back, Forward or a typed address has led to another entry. */
export const traversals = new Observable(0);

addEventListener('popstate', () => {
  const [waiting, caught] = [deferred, onBack];
  deferred = undefined;
  if (waiting) return waiting.forEach(write);
  onBack = undefined;
  if (caught && idOfEntry() === visit) return caught();
  leave();
  visit = idOfEntry();
  details.set(visits.get(visit) ?? {});
  traversals.set(traversals.get() + 1);
  arrivals.set(arrivals.get() + 1);
});
