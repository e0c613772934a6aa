import type { Progress } from '../api';

const EVERY_MS = 150;

/** Passes on the start of each phase, and then a few reports a second. */
export function throttled(send: (progress: Progress) => void): (progress: Progress) => void {
  let last: { at: number; phase?: Progress['phase'] } = { at: 0 };
  return (progress) => {
    if (progress.phase === last.phase && Date.now() - last.at < EVERY_MS) return;
    last = { at: Date.now(), phase: progress.phase };
    send(progress);
  };
}
