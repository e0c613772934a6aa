import { memoiseAsync } from '../../core/async';
import type { EnginePorts } from '../ports';

type Ports = Pick<EnginePorts, 'store' | 'bus' | 'isGuest' | 'isStoreShared'>;

/** Tokens and keys. They stay in this engine's memory unless the user asks to keep one, and the store is private. */
export class Secrets {
  readonly #ports: Ports;
  readonly #held = new Map<string, string>();

  constructor(ports: Ports) {
    this.#ports = ports;
    if (!ports.isGuest) ports.bus.listen((event) => event.type === 'secret-forgotten' && this.#held.delete(event.id));
    // If the store cannot be opened now, the next use of a secret tries again and reports the failure.
    this.#clearSharedStore().catch(() => {});
  }

  async get(name: string): Promise<string | undefined> {
    await this.#clearSharedStore();
    return this.#held.get(name) ?? this.kept(name);
  }

  async kept(name: string): Promise<string | undefined> {
    await this.#clearSharedStore();
    return this.#ports.isGuest ? undefined : this.#ports.store.get('secrets', name);
  }

  async keptNames(): Promise<string[]> {
    await this.#clearSharedStore();
    return this.#ports.store.keys('secrets');
  }

  /** An empty value forgets it. */
  hold(name: string, value: string): void {
    if (value) this.#held.set(name, value);
    else this.#held.delete(name);
  }

  /**
   * Uses the value from now on. `keep` true stores it, false deletes the stored one, and undefined leaves the store as
   * it is. An empty value forgets the secret, in every tab.
   */
  async set(name: string, value: string, keep?: boolean): Promise<void> {
    const { store, bus, isGuest, isStoreShared } = this.#ports;
    if (isGuest) return this.hold(name, value);
    if (keep !== undefined || !value) {
      const stored = value && keep && !isStoreShared ? value : undefined;
      await store.write([{ table: 'secrets', key: name, value: stored }]);
    }
    // A stored value is read at each use, so that another tab can replace it.
    this.hold(name, value === (await this.kept(name)) ? '' : value);
    if (!value) bus.send({ type: 'secret-forgotten', id: name });
    bus.send({ type: 'changed' });
  }

  /** Earlier releases kept secrets in a shared store too. They move to memory, and work until the tab is closed. */
  readonly #clearSharedStore = memoiseAsync(async (): Promise<void> => {
    const { store, isStoreShared } = this.#ports;
    for (const key of isStoreShared ? await store.keys('secrets') : []) {
      if (!this.#held.has(key)) this.hold(key, (await store.get('secrets', key)) ?? '');
      await store.write([{ table: 'secrets', key }]);
    }
  });
}
