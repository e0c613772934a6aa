const SPARES_KEPT = 12;
const spares: ArrayBuffer[] = [];

/** Lends arrays to one search. In a large corpus, a new one costs ten times as much as clearing a used one. */
export class Scratch {
  readonly #lent: ArrayBuffer[] = [];

  zeros(length: number): Float32Array {
    const bytes = length * Float32Array.BYTES_PER_ELEMENT;
    const at = spares.findIndex(({ byteLength }) => bytes <= byteLength && byteLength <= 2 * bytes);
    // With some room, so that it still fits after an update.
    const [buffer] = at < 0 ? [new ArrayBuffer(bytes + (bytes >> 4))] : spares.splice(at, 1);
    this.#lent.push(buffer);
    return new Float32Array(buffer, 0, length).fill(0);
  }

  /** Its arrays must not be used afterwards. */
  giveBack(): void {
    spares.unshift(...this.#lent.splice(0));
    spares.splice(SPARES_KEPT);
  }
}
