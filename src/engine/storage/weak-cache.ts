import { shared } from '../../core/async';

/** Loads each value once for as long as something holds it. It holds none itself, so the last holder frees it. */
export class WeakCache<Key, Value extends object> {
  readonly #loading = new Map<Key, Promise<Value>>();
  readonly #loaded = new Map<Key, WeakRef<Value>>();
  readonly #freed = new FinalizationRegistry<Key>((key) => this.#loaded.get(key)?.deref() || this.#loaded.delete(key));

  async get(key: Key, load: () => Promise<Value>): Promise<Value> {
    return (
      this.#loaded.get(key)?.deref() ??
      shared(this.#loading, key, async () => {
        const value = await load();
        this.#loaded.set(key, new WeakRef(value));
        this.#freed.register(value, key);
        this.#loading.delete(key);
        return value;
      })
    );
  }
}
