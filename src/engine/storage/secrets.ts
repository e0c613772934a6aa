import type { Store } from '../ports';

/** Tokens and keys. They stay in this tab's memory unless the user asks to keep one. */
export class Secrets {
  readonly #store: Store;
  readonly #held = new Map<string, string>();

  constructor(store: Store) {
    this.#store = store;
  }

  async get(name: string): Promise<string | undefined> {
    return this.#held.get(name) ?? this.#store.get('secrets', name);
  }

  /** An empty value forgets it. */
  hold(name: string, value: string): void {
    if (value) this.#held.set(name, value);
    else this.#held.delete(name);
  }

  async set(name: string, value: string, keep: boolean): Promise<void> {
    this.hold(name, value);
    await this.#store.write([{ table: 'secrets', key: name, value: keep && value ? value : undefined }]);
  }
}
