/** Stores details such as scroll positions with each history entry, for Back, Forward and reload to restore. */
import { Observable } from './observable';

const KEY = 'tidemark.visits.v1';
const VISITS_KEPT = 100;
const SPARE_KEPT_MS = 200;

/** Details are keyed by slot. A value is valid only for its subject, such as one query or one file. */
type Details = Readonly<Record<string, { subject: string; value: unknown } | undefined>>;

const visits = new Map<string, Details>(JSON.parse(sessionStorage.getItem(KEY) ?? '[]'));
const newId = (): string => Math.random().toString(36).slice(2);

/** Returns the history entry's id. An entry that the browser made for a typed URL gets one here. */
function idOfEntry(): string {
  if (!history.state?.visit) history.replaceState({ visit: newId() }, '');
  return history.state.visit;
}

let visit = idOfEntry();

/** The URL is a shareable link and can omit local state, so entries that the page writes also store the full view. */
export const fragmentOfEntry = (): string => history.state?.fragment ?? location.hash;

/** The current entry's details. A new entry inherits those of the previous one. */
export const details = new Observable<Details>(visits.get(visit) ?? {});
/** Incremented when the panes should restore their scroll positions from `details`. */
export const scrollEpoch = new Observable(0);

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

/** Calls `record` just before an entry is left, while it is still on screen. Returns a function that unsubscribes. */
export function onLeaving(record: () => void): () => void {
  recorders.add(record);
  return () => recorders.delete(record);
}

/** Makes this slot's pane scroll to the place that the view names. Other panes keep their positions. */
export function resetScroll(slot: string): void {
  for (const record of recorders) record();
  forget(slot);
  scrollEpoch.set(scrollEpoch.get() + 1);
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

/** What Back does while a spare entry, pushed only to intercept Back, is on top of the history. */
let onBack: (() => void) | undefined;
/** Writes wait here during `history.back()`, which is asynchronous and would undo an entry written meanwhile. */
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

export function replaceAddress(address: string, fragment: string): void {
  write(() => {
    if (address !== (location.hash || '#')) history.replaceState({ ...history.state, fragment }, '', address);
  });
}

let releasing: ReturnType<typeof setTimeout> | undefined;

/** Makes the next Back run `act` instead of navigating. Undefined restores the usual behaviour. */
export function interceptBack(act: (() => void) | undefined): void {
  clearTimeout(releasing);
  if (act && !onBack) write(() => history.pushState({ ...history.state, isSpare: true }, ''));
  // The delay lets an immediate navigation replace the spare entry, which avoids a `history.back()`.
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

// A reload has closed the dialog or menu that the spare entry was pushed for.
if (history.state?.isSpare) {
  onBack = () => {};
  dropSpareEntry();
}

/** Incremented when Back, Forward or a typed URL leads to another entry. */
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
  scrollEpoch.set(scrollEpoch.get() + 1);
});
