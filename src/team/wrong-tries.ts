/**
 * Limits the guessing of a secret. A client that is over the limit is refused even with the right secret, since it
 * could otherwise go on guessing.
 *
 * Behind a reverse proxy all requests come from one address, so clients are also told apart by `X-Forwarded-For`. Anyone
 * can forge that header, so there is a second limit for all clients together. It spares those that have been right.
 */
import { createHash } from 'node:crypto';
import type { IncomingMessage } from 'node:http';
import { LRUCache } from 'lru-cache';
import { remembered } from '../core/collections';

const WINDOW_MS = 60_000;
const MOST_WRONG = { byOneClient: 10, byAll: 100 };
const KNOWN_CLIENTS = 10_000;

export type Verdict = { kind: 'admitted' | 'refused' } | { kind: 'limited'; retryAfterSeconds: number };

/** Only the last address is used: the proxy appends it, and the client can forge the earlier ones. */
function clientOf({ socket, headers }: IncomingMessage): string {
  const forwardedFor = String(headers['x-forwarded-for'] ?? '').split(',');
  return `${socket.remoteAddress} ${forwardedFor.at(-1)?.trim()}`;
}

export class WrongTries {
  readonly #knownClients = new LRUCache<string, true>({ max: KNOWN_CLIENTS });
  /** The hashes of each client's wrong guesses. A repeated guess, such as an outdated token, counts once. */
  readonly #guesses = new Map<string, Set<string>>();
  #count = 0;
  #windowEndsAt = 0;

  judge(request: IncomingMessage, guess: string, isRight: boolean): Verdict {
    const [client, now] = [clientOf(request), Date.now()];
    if (now >= this.#windowEndsAt) {
      this.#guesses.clear();
      this.#count = 0;
    }
    const isLimited =
      (this.#guesses.get(client)?.size ?? 0) >= MOST_WRONG.byOneClient ||
      (this.#count >= MOST_WRONG.byAll && !this.#knownClients.has(client));
    if (isLimited) return { kind: 'limited', retryAfterSeconds: Math.ceil((this.#windowEndsAt - now) / 1000) };
    if (isRight) {
      this.#knownClients.set(client, true);
      return { kind: 'admitted' };
    }
    if (this.#count === 0) this.#windowEndsAt = now + WINDOW_MS;
    const guesses = remembered(this.#guesses, client, () => new Set<string>());
    if (guesses.size < guesses.add(createHash('sha256').update(guess).digest('hex')).size) this.#count++;
    return { kind: 'refused' };
  }
}
