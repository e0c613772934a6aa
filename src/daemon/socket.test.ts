import { once } from 'node:events';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { tempFolder } from '../../e2e/support/git';
import { claim } from './socket';

test('a claim that meets several rivals hangs up on each, since an open line can be reset and end the process', async () => {
  const folder = tempFolder('run');
  const hungUp = new Set();
  const rivals = ['1.a', '2.b', '3.c'].map((name) =>
    createServer((socket) => socket.on('close', () => hungUp.add(name)).resume()).listen(join(folder, name)),
  );
  await Promise.all(rivals.map((rival) => once(rival, 'listening')));
  expect(await claim(folder, () => {})).toBeUndefined();
  await expect.poll(() => hungUp.size).toBe(3);
  for (const rival of rivals) rival.close();
});
