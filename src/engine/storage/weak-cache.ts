import { shared } from '../../core/async';

/** Loads each value once for as long as something holds it. It holds none itself, so the last holder frees it. */
export class WeakCache<Key, Value extends object> {
  readonly #loading = new Map<Key, Promise<Value>>();
  readonly #loaded = new Map<Key, WeakRef<Value>>();
  readonly #freed = new FinalizationRegistry<Key>((key) => this.peek(key) || this.#loaded.delete(key));

  peek(key: Key): Value | undefined {
    return this.#loaded.get(key)?.deref();
  }

  set(key: Key, value: Value): void {
    this.#loaded.set(key, new WeakRef(value));
    this.#freed.register(value, key);
  }

  async get(key: Key, load: () => Promise<Value>): Promise<Value> {
    return (
      this.peek(key) ??
      shared(this.#loading, key, async () => {
        const value = await load();
        this.set(key, value);
        this.#loading.delete(key);
        return value;
      })
    );
  }
}
