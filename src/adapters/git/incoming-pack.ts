import { hasCode } from '../../core/errors';
import type { PackBytes } from './index-pack';
import { PART_BYTES, type PackFiles, partsReader, type StoredPack } from './pack-parts';

/** The journal is told of this many parts at a time. They are then written concurrently, while the download goes on. */
const PARTS_PER_NOTE = 16;
/** A pack of up to this many parts also stays in memory until it is saved, so it can be read although storage is full. */
const MOST_PARTS_HELD = 32;

/**
 * Stores a pack part by part as it is downloaded. Call `write` for each piece, then `end`, and then `save`. After a
 * failure, await `written` before the parts are deleted.
 */
export class IncomingPack {
  readonly #files: PackFiles;
  readonly #stored: StoredPack;
  #part = new Uint8Array(PART_BYTES);
  #held: Uint8Array[] | undefined = [];
  readonly #writes: Promise<void>[] = [];
  /** The error of the first write that failed. No write starts after it. */
  #failure: unknown;

  constructor(files: PackFiles, name: string) {
    this.#files = files;
    this.#stored = { name, bytes: 0, partBytes: PART_BYTES };
  }

  async write(piece: Uint8Array): Promise<void> {
    for (let at = 0; at < piece.length; ) {
      const filled = this.#stored.bytes % PART_BYTES;
      const fitting = piece.subarray(at, at + PART_BYTES - filled);
      this.#part.set(fitting, filled);
      at += fitting.length;
      this.#stored.bytes += fitting.length;
      if (filled + fitting.length < PART_BYTES) return;
      await this.#store(this.#part);
      this.#part = new Uint8Array(PART_BYTES);
    }
  }

  async end(): Promise<PackBytes> {
    const { name, bytes } = this.#stored;
    if (bytes % PART_BYTES > 0) await this.#store(this.#part.slice(0, bytes % PART_BYTES));
    this.#part = new Uint8Array();
    if (!this.#held) await this.#throwIfUnreadable();
    return { bytes, read: partsReader(this.#stored, (part) => this.#held?.[part] ?? this.#files.readPart(name, part)) };
  }

  /** Whether the pack can be read although `save` has failed. */
  get isInMemory(): boolean {
    return this.#held !== undefined;
  }

  /** `saveState` is called once all the pack's files are durable. */
  async save(index: Uint8Array, saveState: (pack: StoredPack) => Promise<void>): Promise<void> {
    await this.written();
    if (this.#failure) throw this.#failure;
    await this.#files.writeIndex(this.#stored.name, index);
    await saveState(this.#stored);
    this.#held = undefined;
  }

  /** Resolves when no write is under way. */
  async written(): Promise<void> {
    await Promise.all(this.#writes.splice(0));
  }

  async #store(bytes: Uint8Array): Promise<void> {
    const part = Math.ceil(this.#stored.bytes / PART_BYTES) - 1;
    if (part < MOST_PARTS_HELD) this.#held?.push(bytes);
    else this.#held = undefined;
    if (part % PARTS_PER_NOTE === 0) {
      await this.#attempt(() => this.#files.note([{ ...this.#stored, bytes: (part + PARTS_PER_NOTE) * PART_BYTES }]));
      await this.#throwIfUnreadable();
    }
    this.#writes.push(this.#attempt(() => this.#files.writePart(this.#stored.name, part, bytes)));
  }

  async #attempt(write: () => Promise<void>): Promise<void> {
    if (this.#failure) return;
    await write().catch((error: unknown) => {
      this.#failure ??= error;
    });
  }

  async #throwIfUnreadable(): Promise<void> {
    await this.written();
    if (this.#failure && !(this.#held && hasCode(this.#failure, 'storage-full'))) throw this.#failure;
  }
}
