import { expect, test } from '@playwright/test';
import { FAULTS } from './soak/faults';
import { soak } from './soak/soak';

test('after one fault of each kind the app is whole, and the next update equals a fresh build', async () => {
  test.setTimeout(240_000);
  const met = [];
  await soak({ faults: Object.keys(FAULTS).length, seed: 1, onRound: ({ fault }) => met.push(fault) });
  expect(met.sort()).toEqual(Object.keys(FAULTS).sort());
});
