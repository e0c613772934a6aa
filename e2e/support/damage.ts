import fc from 'fast-check';
import { expect, vi } from 'vitest';

const HUGE = 16 * 2 ** 20;

/** A copy with some runs of bytes overwritten or left out. Runs of high bytes make huge lengths. */
export function anyDamage(bytes) {
  const run = fc.oneof(
    fc.uint8Array({ maxLength: 4 }),
    fc.integer({ min: 1, max: 6 }).map((length) => new Uint8Array(length).fill(255)),
  );
  const change = fc.tuple(fc.nat(bytes.length - 1), run, fc.option(fc.nat(bytes.length), { freq: 2, nil: undefined }));
  return fc.array(change, { minLength: 1, maxLength: 3 }).map((changes) => {
    const damaged = [...bytes];
    for (const [at, values, dropped] of changes)
      damaged.splice(at, dropped % 4 === 0 ? dropped : values.length, ...values);
    return Uint8Array.from(damaged);
  });
}

export async function withoutHugeAllocations(work) {
  let largest = 0;
  const construct = (Type, args) => {
    if (typeof args[0] === 'number') largest = Math.max(largest, args[0]);
    return new Type(...args);
  };
  vi.stubGlobal('Uint8Array', new Proxy(Uint8Array, { construct }));
  try {
    await work();
  } finally {
    vi.unstubAllGlobals();
  }
  expect(largest).toBeLessThan(HUGE);
}
