/**
 * The ranked searches that are under way. Each reads the snapshots that were live when it began, so it needs their
 * rows, and the files that held those rows, even after a push has replaced them.
 */
import type { DocKey } from '../../core/segment/segment';
import type { Holder, SearchLease } from '../../engine/external/port';

export class RunningSearches {
  /** The key is the lease id, and the oldest search comes first. */
  readonly #running = new Map<number, SearchLease & { beganAt: number }>();
  /** The files that repos have released while an older search was running. */
  #released: { generation: number; files: readonly Holder[] }[] = [];
  #lastId = 0;
  #generation = 0;

  begin(): SearchLease {
    const lease = { id: ++this.#lastId, generation: this.#generation, beganAt: Date.now() };
    this.#running.set(lease.id, lease);
    return lease;
  }

  end(id: number): void {
    this.#running.delete(id);
    this.#dropUnneeded();
  }

  endAll(): void {
    this.#running.clear();
    this.#dropUnneeded();
  }

  /** No running search needs rows that were released before this time. */
  get neededSince(): number {
    const [oldest] = this.#running.values();
    return oldest?.beganAt ?? Date.now();
  }

  noteReleased(files: readonly Holder[]): void {
    this.#released.push({ generation: ++this.#generation, files });
    this.#dropUnneeded();
  }

  releasedHolders(keys: readonly DocKey[]): Holder[] {
    const wanted = new Set(keys);
    return this.#released.flatMap(({ files }) => files.filter(({ key }) => wanted.has(key)));
  }

  #dropUnneeded(): void {
    const [oldest] = this.#running.values();
    this.#released = this.#released.filter(({ generation }) => oldest && generation > oldest.generation);
  }
}
