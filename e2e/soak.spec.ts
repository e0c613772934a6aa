import { expect, test } from '@playwright/test';
import { soak } from './soak/soak';

/** src/engine/faults.test.ts has the other kinds, at chosen moments. */
const ONLY_IN_A_BROWSER = ['browser killed', 'cache evicted', 'database evicted', 'quota reached', 'worker crashed'];

test('after each fault that takes a browser the app is whole, and the next update equals a fresh build', async () => {
  const met = [];
  const kinds = ONLY_IN_A_BROWSER;
  await soak({ faults: kinds.length, kinds, files: 40, seed: 1, onRound: ({ fault }) => met.push(fault) });
  expect(met.sort()).toEqual(kinds);
});
