/** A growing list of 32-bit integers, for hot loops. Those read `items` directly, and again after each write. */
export class IntList {
  items: Int32Array<ArrayBuffer> = new Int32Array(64);
  length = 0;

  push(value: number): void {
    if (this.length === this.items.length) this.reserve(this.length + 1);
    this.items[this.length++] = value;
  }

  /** Makes room for this many items in all. Those that were never written are 0. */
  reserve(count: number): Int32Array<ArrayBuffer> {
    if (count <= this.items.length) return this.items;
    const larger = new Int32Array(Math.max(count, 2 * this.items.length));
    larger.set(this.items);
    this.items = larger;
    return larger;
  }

  get values(): Int32Array<ArrayBuffer> {
    return this.items.subarray(0, this.length);
  }
}
