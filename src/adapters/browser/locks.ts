import type { Locks } from '../../engine/ports';

export const webLocks: Locks = {
  hold: (name, mode, work, signal) => navigator.locks.request(name, { mode, signal }, work),
  holdIfFree: (name, work) =>
    navigator.locks.request(name, { ifAvailable: true }, (lock) => (lock ? work() : undefined)),
};
