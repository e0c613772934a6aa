/** State that belongs to an entry of the browser's history. */
import { type RefObject, useCallback, useEffectEvent, useLayoutEffect, useRef, useSyncExternalStore } from 'react';
import { arrivals, details, keep, onLeaving, recall } from '../../client/visits';
import { useObserved } from './hooks';

export function useDetail<T>(slot: string, subject: string): [T | undefined, (value: T | undefined) => void] {
  const value = useSyncExternalStore(details.subscribe, () => recall<T>(slot, subject));
  return [value, useCallback((next) => keep(slot, subject, next), [slot, subject])];
}

interface Pane<Position> {
  /** What the pane shows. Undefined while that is not what the view asks for. */
  subject: string | undefined;
  /** All of it is there, so a position in it can be found again. */
  isWhole?: boolean;
  read(): Position;
  /** No position means that this entry has not shown the subject before. */
  restore(position: Position | undefined): void;
}

/** Records a pane's position when its entry is left, and restores it on arrival. */
export function useKeptPosition<Position>(slot: string, { subject, isWhole = true, ...pane }: Pane<Position>): void {
  const arrival = useObserved(arrivals);
  const read = useEffectEvent(pane.read);
  const restore = useEffectEvent(pane.restore);
  const restored = useRef('');
  useLayoutEffect(() => {
    const stamp = `${arrival} ${subject}`;
    if (restored.current !== stamp) restored.current = '';
    if (subject === undefined) return;
    if (restored.current === '') {
      const position = recall<Position>(slot, subject);
      if (position !== undefined && !isWhole) return;
      restored.current = stamp;
      restore(position);
    }
    // After a quick second step, what is on screen is still that of the entry before.
    return onLeaving(() => arrivals.get() === arrival && keep(slot, subject, read()));
  }, [slot, subject, isWhole, arrival]);
}

interface Scrolled {
  top: number;
  /** The first `data-anchor` in view and how far down it stood, which still holds when what is above it has another height. */
  anchor?: [name: string, offset: number];
}

const NEAR_PX = 120;
const GROWS_FOR_MS = 2000;

/** What loads late can make a pane too short for that place. It gives up when the reader scrolls or takes a step. */
function scrollAsItGrows(scroller: HTMLElement, top: number, until = performance.now() + GROWS_FOR_MS): void {
  scroller.scrollTop = top;
  const [reached, arrival] = [scroller.scrollTop, arrivals.get()];
  if (reached >= top - 1 || performance.now() > until) return;
  requestAnimationFrame(
    () => scroller.scrollTop >= reached && arrivals.get() === arrival && scrollAsItGrows(scroller, top, until),
  );
}

/** Returns the ref for an element that scrolls. `start` scrolls it for a subject that is new. */
export function useKeptScroll<E extends HTMLElement>(
  slot: string,
  { start, ...pane }: Pick<Pane<Scrolled>, 'subject' | 'isWhole'> & { start?(scroller: E): void },
): RefObject<E | null> {
  const [ref, lastScroller] = [useRef<E>(null), useRef<E>(null)];
  const anchors = (): HTMLElement[] => [...(ref.current?.querySelectorAll<HTMLElement>('[data-anchor]') ?? [])];
  const boxOf = (element: Element): { top: number; bottom: number } => {
    const [{ top, bottom }, origin] = [element.getBoundingClientRect(), ref.current?.getBoundingClientRect().top ?? 0];
    return { top: top - origin, bottom: bottom - origin };
  };
  useKeptPosition<Scrolled>(slot, {
    ...pane,
    read() {
      const top = ref.current?.scrollTop ?? 0;
      const first = top > 0 ? anchors().find((one) => boxOf(one).bottom > 0) : undefined;
      // What stands above one that is further down can still be loading on the way back.
      const isNear = first && boxOf(first).top < NEAR_PX;
      return { top, anchor: isNear ? [first.dataset.anchor as string, boxOf(first).top] : undefined };
    },
    restore(position) {
      const scroller = ref.current;
      if (!scroller) return;
      // One that is new is at its top already, and to scroll it would force a layout.
      const isNew = lastScroller.current !== scroller;
      lastScroller.current = scroller;
      if (isNew && !position) return start?.(scroller);
      const [name, offset = 0] = position?.anchor ?? [];
      const all = anchors();
      const at = all.findIndex(({ dataset }) => dataset.anchor === name);
      // Out of view they have a guessed height, and the end of the list could stop the scrolling short.
      for (const one of at < 0 ? [] : all.slice(at, at + 8)) one.style.contentVisibility = 'visible';
      scrollAsItGrows(scroller, at < 0 ? (position?.top ?? 0) : scroller.scrollTop + boxOf(all[at]).top - offset);
      if (!position) start?.(scroller);
    },
  });
  return ref;
}
