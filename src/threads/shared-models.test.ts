import { expose } from 'comlink';
import { expect, test, vi } from 'vitest';
import { sharedModels } from './shared-models';

test('cards and queries share one worker, in which a query goes before the cards that wait', async () => {
  const [embedded, { port1, port2 }] = [[], new MessageChannel()];
  const spawn = vi.fn(({ ready }) => {
    expose({ embed: (text) => embedded.push(text) }, port2);
    ready();
    return { endpoint: port1, terminate() {} };
  });
  const { embed } = sharedModels(spawn);
  await Promise.all([...['one', 'two', 'three'].map((text) => embed(text, 'document')), embed('asked', 'query')]);
  port1.close();
  expect([spawn.mock.calls.length, embedded]).toEqual([1, ['one', 'asked', 'two', 'three']]);
});
