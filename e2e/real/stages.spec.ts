import { spawnSync } from 'node:child_process';
import { expect, test } from '@playwright/test';
import { expectExactAtEveryStop } from '../support/stages';

function ripgrep(cwd, regex) {
  const { stdout, status } = spawnSync('rg', ['-ni', '--no-heading', '-e', regex, '.'], { cwd, encoding: 'utf8' });
  expect([0, 1]).toContain(status);
  return stdout.match(/(?<=^\.\/)[^:\n]+:\d+/gm) ?? [];
}

test('exact answers equal ripgrep’s wherever a build stops', async () => {
  const met = new Set();
  for (let seed = 11; seed <= 25; seed++)
    for (const stage of await expectExactAtEveryStop(seed, ripgrep)) met.add(stage);
  expect([...met]).toEqual(expect.arrayContaining(['listing', 'text', 'ended']));
});
