/**
 * Wraps the WASM SIMD kernel, which runs the loops that are too slow in JavaScript. Matrices pass through a small window
 * of its memory. That memory never shrinks, whereas a matrix outside it is freed with its segment.
 */
import { remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import type { PackedMatrix } from '../../core/vector/packed';
import { type AnyMatrix, rowsOf, type Scanner, type Sketch } from '../../core/vector/scanner';
import type { Matrix, Vector } from '../../core/vector/vectors';
import type { LoadAsset } from '../assets/manifest';

interface Exports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  release(pointer: number): void;
  cosines(
    rows: number,
    shift: number,
    scales: number,
    count: number,
    width: number,
    query: number,
    queryScale: number,
    out: number,
  ): void;
  sketch(rows: number, shift: number, scales: number, count: number, width: number, out: number): void;
  signDistances(rows: number, count: number, bytes: number, query: number, strong: number, out: number): void;
  sumRows(
    total: number,
    table: number,
    centre: number,
    width: number,
    rows: number,
    weights: number,
    count: number,
  ): void;
}

/** This fits in the processor's cache, so the kernel reads a copy at almost no cost. */
const WINDOW_BYTES = 2 ** 17;

/** Some consecutive rows of a matrix in the kernel's memory, and room for as many bytes of results. */
interface Window {
  first: number;
  count: number;
  rows: number;
  scales: number;
  out: number;
}

export class Kernel implements Scanner {
  readonly #wasm: Exports;

  static async load(loadAsset: LoadAsset): Promise<Kernel> {
    const { instance } = await WebAssembly.instantiate(await (await loadAsset('kernel.wasm')).arrayBuffer());
    return new Kernel(instance.exports as unknown as Exports);
  }

  private constructor(wasm: Exports) {
    this.#wasm = wasm;
  }

  cosines(matrix: AnyMatrix, query: Vector, into: Float32Array = new Float32Array(matrix.scales.length)): Float32Array {
    const [{ width }, { shift }] = [matrix, rowsOf(matrix)];
    if (query.values.length !== width)
      throw new TidemarkError(
        'model-failed',
        'The model’s vectors now have a different number of dimensions than the stored ones.',
      );
    this.#scan(matrix, new Int16Array(query.values), ({ first, count, rows, scales, out }, input) => {
      this.#wasm.cosines(rows, shift, scales, count, width, input, query.scale, out);
      into.set(new Float32Array(this.#wasm.memory.buffer, out, count), first);
    });
    return into;
  }

  sketch(matrix: Matrix | PackedMatrix): Sketch {
    const [{ width, scales: given }, { shift }] = [matrix, rowsOf(matrix)];
    const sketch = { width, scales: new Float32Array(given.length), signs: new Uint8Array((given.length * width) / 8) };
    this.#scan(matrix, new Uint8Array(), ({ first, count, rows, scales, out }) => {
      this.#wasm.sketch(rows, shift, scales, count, width, out);
      const { buffer } = this.#wasm.memory;
      sketch.scales.set(new Float32Array(buffer, scales, count), first);
      sketch.signs.set(new Uint8Array(buffer, out, (count * width) / 8), (first * width) / 8);
    });
    return sketch;
  }

  signDistances(sketch: Sketch, query: Vector, into: Uint16Array): void {
    const bytes = sketch.width / 8;
    this.#scan(sketch, signMasksOf(query), ({ first, count, rows, out }, masks) => {
      this.#wasm.signDistances(rows, count, bytes, masks, masks + bytes, out);
      into.set(new Uint16Array(this.#wasm.memory.buffer, out, count), first);
    });
  }

  /** Returns a function that sums weighted rows of a table, each centred on the mean of the rows from `centreFrom`. */
  rowSummer(
    table: Uint8Array,
    width: number,
    centreFrom: number,
  ): (rows: readonly number[], weights: readonly number[]) => Float32Array {
    const tableAt = this.#copyIn(table);
    const [centreAt, totalAt] = [this.#copyIn(new Float32Array(width)), this.#copyIn(new Float32Array(width))];
    const floats = (at: number): Float32Array => new Float32Array(this.#wasm.memory.buffer, at, width);
    const sum = (rows: readonly number[], weights: readonly number[]): Float32Array => {
      const count = rows.length;
      const rowsAt = this.#wasm.allocate(8 * count) >>> 0;
      const { buffer } = this.#wasm.memory;
      new Int32Array(buffer, rowsAt, count).set(rows);
      new Float32Array(buffer, rowsAt + 4 * count, count).set(weights);
      this.#wasm.sumRows(totalAt, tableAt, centreAt, width, rowsAt, rowsAt + 4 * count, count);
      this.#wasm.release(rowsAt);
      return floats(totalAt);
    };
    const centred = Array.from({ length: table.length / width - centreFrom }, (_, i) => centreFrom + i);
    floats(centreAt).set(sum(centred, Array(centred.length).fill(1)).map((total) => total / centred.length));
    return sum;
  }

  /** Calls `use` for each window of the matrix, with a pointer to a copy of the input. */
  #scan(matrix: AnyMatrix, input: ArrayBufferView, use: (window: Window, input: number) => void): void {
    const { bytes, shift } = rowsOf(matrix);
    const [rowBytes, total] = [matrix.width >> shift, matrix.scales.length];
    const step = Math.min(total, Math.ceil(WINDOW_BYTES / rowBytes));
    const sizes = [step * rowBytes, 4 * step, step * Math.max(4, rowBytes)];
    const pointers = [...sizes.map((size) => this.#wasm.allocate(size) >>> 0), this.#copyIn(input)];
    const [[rows, scales, out, inputAt], { buffer }] = [pointers, this.#wasm.memory];
    for (let first = 0; first < total; first += step) {
      const count = Math.min(step, total - first);
      new Uint8Array(buffer).set(bytes.subarray(first * rowBytes, (first + count) * rowBytes), rows);
      new Float32Array(buffer, scales, count).set(matrix.scales.subarray(first, first + count));
      use({ first, count, rows, scales, out }, inputAt);
    }
    for (const pointer of pointers) this.#wasm.release(pointer);
  }

  #copyIn(data: ArrayBufferView): number {
    const at = this.#wasm.allocate(data.byteLength) >>> 0;
    new Uint8Array(this.#wasm.memory.buffer).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), at);
    return at;
  }
}

const signMasks = new WeakMap<Vector, Uint8Array>();

/** Returns two bit masks in one array: the negative values, and the values whose magnitude is above the median. */
function signMasksOf(query: Vector): Uint8Array {
  return remembered(signMasks, query, () => {
    const { values } = query;
    const median = values.map(Math.abs).sort()[values.length / 2];
    const masks = new Uint8Array(values.length / 4);
    values.forEach((value, i) => {
      if (value < 0) masks[i >> 3] |= 1 << (i & 7);
      if (Math.abs(value) > median) masks[(values.length + i) >> 3] |= 1 << (i & 7);
    });
    return masks;
  });
}
