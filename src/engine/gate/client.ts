import type { Client } from '../ports';

/** A part of the engine whose methods answer for one client. It is bound by a call, since it may live in another thread. */
export abstract class ClientBound {
  readonly #boundTo: (client: Client) => object;

  /** `boundTo` gives a copy that shares all but the client. */
  constructor(boundTo: (client: Client) => object) {
    this.#boundTo = boundTo;
  }

  async callAs(client: Client, method: string, ...args: unknown[]): Promise<unknown> {
    const bound = this.#boundTo(client);
    return Reflect.apply(Reflect.get(bound, method), bound, args);
  }
}
