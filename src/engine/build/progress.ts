import type { Progress } from '../api';

const EVERY_MS = 150;
/** The rate at the very start of a phase says little. */
const ESTIMATED_AFTER_MS = 2000;

/** Passes on the start of each phase, and then a few reports a second, with the time that the phase has left. */
export function throttled(send: (progress: Progress) => void): (progress: Progress) => void {
  let start = { at: 0, share: 0, phase: '' };
  let lastAt = 0;
  return (progress) => {
    const { phase, done, total, share = total ? done / total : 0 } = progress;
    const now = Date.now();
    if (phase === start.phase && now - lastAt < EVERY_MS) return;
    if (phase !== start.phase || share < start.share || !total) start = { at: now, share, phase };
    lastAt = now;
    const isKnown = now - start.at >= ESTIMATED_AFTER_MS && share > start.share;
    const secondsLeft = Math.ceil((((now - start.at) / 1000) * (1 - share)) / (share - start.share));
    send({ ...progress, ...(isKnown && { secondsLeft }) });
  };
}
