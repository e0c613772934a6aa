import { expect, test } from '@playwright/test';
import { STAGES, soak } from './soak/soak';

/** src/engine/faults.test.ts has the other kinds, at chosen moments. */
const ONLY_IN_A_BROWSER = ['browser killed', 'cache evicted', 'database evicted', 'quota reached', 'worker crashed'];

test('after each fault that takes a browser the app is whole, and the next update equals a fresh build', async () => {
  const met = [];
  const kinds = ONLY_IN_A_BROWSER;
  await soak({ faults: kinds.length, kinds, files: 40, seed: 1, onRound: ({ fault }) => met.push(fault) });
  expect(met.sort()).toEqual(kinds);
});

test('a browser that is killed in any stage of a large build loses nothing', async () => {
  const met = [];
  await soak({
    faults: 3,
    kinds: ['browser killed'],
    stages: STAGES,
    files: 20,
    seed: 1,
    onRound: ({ stage }) => met.push(stage),
  });
  expect(met.sort()).toEqual(STAGES.toSorted());
});
