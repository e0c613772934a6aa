/** State that belongs to an entry of the browser's history. */
import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useRef, useSyncExternalStore } from 'react';
import { details, keep, onLeaving, recall, scrollEpoch } from '../../client/visits';
import { useObserved } from './hooks';

export function useVisitState<T>(slot: string, subject: string): [T | undefined, (value: T | undefined) => void] {
  const value = useSyncExternalStore(details.subscribe, () => recall<T>(slot, subject));
  return [value, useCallback((next) => keep(slot, subject, next), [slot, subject])];
}

interface Pane<Position> {
  /** Identifies what the pane shows. Undefined while the pane has not caught up with the view. */
  subject: string | undefined;
  /** The content has fully loaded, so a saved position can be restored. */
  isComplete?: boolean;
  read(): Position;
  /** `position` is undefined if this history entry has not shown the subject before. */
  restore(position: Position | undefined): void;
}

/** Saves a pane's position when its history entry is left, and restores it on return. */
export function useSavedPosition<Position>(
  slot: string,
  { subject, isComplete = true, ...pane }: Pane<Position>,
): void {
  const arrival = useObserved(scrollEpoch);
  const read = useEffectEvent(pane.read);
  const restore = useEffectEvent(pane.restore);
  const restored = useRef('');
  useLayoutEffect(() => {
    const stamp = `${arrival} ${subject}`;
    if (restored.current !== stamp) restored.current = '';
    if (subject === undefined) return;
    if (restored.current === '') {
      const position = recall<Position>(slot, subject);
      if (position !== undefined && !isComplete) return;
      restored.current = stamp;
      restore(position);
    }
    // After two quick navigations the pane still shows the earlier entry, so its position is not saved.
    return onLeaving(() => scrollEpoch.get() === arrival && keep(slot, subject, read()));
  }, [slot, subject, isComplete, arrival]);
}

interface Scrolled {
  top: number;
  /** The first visible `data-anchor` and its offset, which stay valid if the content above changes height. */
  anchor?: [name: string, offset: number];
}

const NEAR_PX = 120;
const GROWS_FOR_MS = 2000;

/** Retries the scroll while late content makes the pane grow, until a timeout, a scroll up or a navigation. */
function scrollAsItGrows(scroller: HTMLElement, top: number, until = performance.now() + GROWS_FOR_MS): void {
  scroller.scrollTop = top;
  const [reached, arrival] = [scroller.scrollTop, scrollEpoch.get()];
  if (reached >= top - 1 || performance.now() > until) return;
  requestAnimationFrame(
    () => scroller.scrollTop >= reached && scrollEpoch.get() === arrival && scrollAsItGrows(scroller, top, until),
  );
}

/** Returns a ref for a scrolling element. `start` sets the scroll position for a subject that has no saved one. */
export function useSavedScroll<E extends HTMLElement>(
  slot: string,
  { start, ...pane }: Pick<Pane<Scrolled>, 'subject' | 'isComplete'> & { start?(scroller: E): void },
): RefObject<E | null> {
  const [ref, lastScroller] = [useRef<E>(null), useRef<E>(null)];
  const anchors = (): HTMLElement[] => [...(ref.current?.querySelectorAll<HTMLElement>('[data-anchor]') ?? [])];
  const boxOf = (element: Element): { top: number; bottom: number } => {
    const [{ top, bottom }, origin] = [element.getBoundingClientRect(), ref.current?.getBoundingClientRect().top ?? 0];
    return { top: top - origin, bottom: bottom - origin };
  };
  useSavedPosition<Scrolled>(slot, {
    ...pane,
    read() {
      const top = ref.current?.scrollTop ?? 0;
      const first = top > 0 ? anchors().find((one) => boxOf(one).bottom > 0) : undefined;
      // A distant anchor is unreliable, since the content above it may still be loading when the user returns.
      const isNear = first && boxOf(first).top < NEAR_PX;
      return { top, anchor: isNear ? [first.dataset.anchor as string, boxOf(first).top] : undefined };
    },
    restore(position) {
      const scroller = ref.current;
      if (!scroller) return;
      // A new element is already at the top, and scrolling it would force a layout.
      const isNew = lastScroller.current !== scroller;
      lastScroller.current = scroller;
      if (isNew && !position) return start?.(scroller);
      const [name, offset = 0] = position?.anchor ?? [];
      const all = anchors();
      const at = all.findIndex(({ dataset }) => dataset.anchor === name);
      // Off-screen rows have only an estimated height, which could make the list too short to scroll that far.
      for (const one of at < 0 ? [] : all.slice(at, at + 8)) one.style.contentVisibility = 'visible';
      scrollAsItGrows(scroller, at < 0 ? (position?.top ?? 0) : scroller.scrollTop + boxOf(all[at]).top - offset);
      if (!position) start?.(scroller);
    },
  });
  return ref;
}
