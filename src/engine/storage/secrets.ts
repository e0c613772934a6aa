import type { Bus, EnginePorts, Store } from '../ports';

/** Tokens and keys. They stay in this engine's memory unless the user asks to keep one. */
export class Secrets {
  readonly #store: Store;
  readonly #bus: Bus;
  readonly #isGuest: boolean;
  readonly #held = new Map<string, string>();

  constructor({ store, bus, isGuest = false }: Pick<EnginePorts, 'store' | 'bus' | 'isGuest'>) {
    this.#isGuest = isGuest;
    this.#store = store;
    this.#bus = bus;
    if (!isGuest) bus.listen((event) => event.type === 'secret-forgotten' && this.#held.delete(event.id));
  }

  async get(name: string): Promise<string | undefined> {
    return this.#held.get(name) ?? this.kept(name);
  }

  async kept(name: string): Promise<string | undefined> {
    return this.#isGuest ? undefined : this.#store.get('secrets', name);
  }

  /** An empty value forgets it. */
  hold(name: string, value: string): void {
    if (value) this.#held.set(name, value);
    else this.#held.delete(name);
  }

  /** Without `keep`, it is kept if the one before it was. An empty value forgets it, in every tab. */
  async set(name: string, value: string, keep?: boolean): Promise<void> {
    if (this.#isGuest) return this.hold(name, value);
    const isKept = value !== '' && (keep ?? (await this.kept(name)) !== undefined);
    await this.#store.write([{ table: 'secrets', key: name, value: isKept ? value : undefined }]);
    this.hold(name, isKept ? '' : value);
    if (!value) this.#bus.send({ type: 'secret-forgotten', id: name });
    this.#bus.send({ type: 'changed' });
  }
}
