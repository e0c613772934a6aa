import type { Client } from '../engine/ports';
import type { Unmet } from '../engine/stages/want';
import type { EngineCaller } from './parts';

/** A want comes back after each new listing of the source. One that keeps coming back is given up. */
const MOST_REPEATS = 10;

/** While a build runs, the searcher can reply with what it lacks. The build is asked for that, and the searcher again. */
export async function untilAnswered(
  engine: EngineCaller,
  client: Client,
  signal: AbortSignal | undefined,
  ask: (client: Client) => Promise<unknown>,
): Promise<unknown> {
  const deadline = client.waitsUntil ?? Number.POSITIVE_INFINITY;
  const rounds = new Map<string, number>();
  for (let asking = client; ; ) {
    const answer = await ask(asking);
    const { unmet } = (answer ?? {}) as Partial<Unmet>;
    if (!unmet) return answer;
    const waitMs = deadline - Date.now();
    await Promise.all(unmet.map(([repoId, wants]) => engine('meetWants', repoId, wants, { signal, waitMs })));
    signal?.throwIfAborted();
    const key = JSON.stringify(unmet);
    rounds.set(key, (rounds.get(key) ?? 0) + 1);
    if (Date.now() >= deadline || rounds.get(key) === MOST_REPEATS) asking = { ...client, isOutOfPatience: true };
  }
}
