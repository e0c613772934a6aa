const SPARES_KEPT = 12;
const spares: ArrayBuffer[] = [];

/** Lends pooled arrays to one search. In a large corpus, allocating one costs ten times as much as clearing one. */
export class Scratch {
  readonly #lent: ArrayBuffer[] = [];

  zeros(length: number): Float32Array {
    const bytes = length * Float32Array.BYTES_PER_ELEMENT;
    const at = spares.findIndex(({ byteLength }) => bytes <= byteLength && byteLength <= 2 * bytes);
    // A new buffer gets spare room, so that it still fits after an update grows the corpus.
    const [buffer] = at < 0 ? [new ArrayBuffer(bytes + (bytes >> 4))] : spares.splice(at, 1);
    this.#lent.push(buffer);
    return new Float32Array(buffer, 0, length).fill(0);
  }

  /** Returns the arrays to the pool. They must not be used afterwards. */
  giveBack(): void {
    spares.unshift(...this.#lent.splice(0));
    spares.splice(SPARES_KEPT);
  }
}
