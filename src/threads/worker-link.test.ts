import { expose } from 'comlink';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { WorkerLink } from './worker-link';

beforeEach(() => vi.useFakeTimers({ toFake: ['setTimeout', 'clearTimeout'] }));
afterEach(() => vi.useRealTimers());

/** Each worker takes its time to start, where `null` stands for one that dies without a word. */
function linkOver(...startTimes) {
  const threads = [];
  const link = new WorkerLink(({ ready }) => {
    const [{ port1, port2 }, ms, number] = [new MessageChannel(), startTimes[threads.length], threads.length];
    expose({ number: () => number }, port2);
    if (ms !== null) setTimeout(ready, ms);
    threads.push({ endpoint: port1, terminate: vi.fn(() => port1.close()) });
    return threads.at(-1);
  });
  return { link, threads };
}

test.each([
  ['starts at once is kept', [0], 0],
  ['dies while it starts is replaced', [null, 0], 1],
  ['is slow to load gets more time', [40_000, 40_000, 40_000], 2],
])('a worker that %s', async (_, startTimes, answering) => {
  const { link, threads } = linkOver(...startTimes);
  const answer = link.call((remote) => remote.number());
  await vi.advanceTimersByTimeAsync(600_000);
  expect(await answer).toBe(answering);
  expect(threads.map(({ terminate }) => terminate.mock.calls.length)).toEqual([...Array(answering).fill(1), 0]);
  link.close();
});

test('a worker that is stopped while it starts is not started again', async () => {
  const { link, threads } = linkOver(null);
  const refused = expect(link.call((remote) => remote.number())).rejects.toMatchObject({ code: 'worker-crashed' });
  await link.stop();
  await refused;
  await vi.advanceTimersByTimeAsync(600_000);
  expect(threads).toHaveLength(1);
});
