/** Wraps the WASM SIMD kernel, which holds the matrices and runs the loops that are too slow in JavaScript. */
import { remembered } from '../../core/collections';
import { TidemarkError } from '../../core/errors';
import { bytesOf } from '../../core/segment/bytes';
import type { PackedMatrix } from '../../core/vector/packed';
import type { Matrix, ScannableMatrix, Vector } from '../../core/vector/vectors';
import type { Scanner } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';

interface Exports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  release(pointer: number): void;
  cosines(
    rows: number,
    halved: number,
    scales: number,
    count: number,
    width: number,
    query: number,
    queryScale: number,
    out: number,
  ): void;
  signs(rows: number, halved: number, values: number, out: number): void;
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

export class Kernel implements Scanner {
  readonly #wasm: Exports;
  readonly #unused = new FinalizationRegistry<number>((pointer) => this.#wasm.release(pointer));

  static async load(loadAsset: LoadAsset): Promise<Kernel> {
    const { instance } = await WebAssembly.instantiate(await (await loadAsset('kernel.wasm')).arrayBuffer());
    return new Kernel(instance.exports as unknown as Exports);
  }

  private constructor(wasm: Exports) {
    this.#wasm = wasm;
  }

  load(source: Matrix | PackedMatrix): ScannableMatrix {
    const wasm = this.#wasm;
    const { width, scales } = source;
    const [values, halved] = 'halves' in source ? [source.halves, 1] : [source.values, 0];
    const [count, rowBytes] = [scales.length, width >> halved];
    const rowsAt = wasm.allocate(values.length + scales.byteLength + (count * width) / 8) >>> 0;
    const [scalesAt, signsAt] = [rowsAt + values.length, rowsAt + values.length + scales.byteLength];
    new Uint8Array(wasm.memory.buffer).set(bytesOf(values), rowsAt);
    new Float32Array(wasm.memory.buffer, scalesAt, count).set(scales);
    wasm.signs(rowsAt, halved, count * width, signsAt);
    const widened = (query: Vector): Int16Array => {
      if (query.values.length === width) return new Int16Array(query.values);
      throw new TidemarkError(
        'model-failed',
        'The model’s vectors now have a different number of dimensions than the stored ones.',
      );
    };
    const matrix: ScannableMatrix = {
      cosines: (query, into = new Float32Array(count)) =>
        this.#withBuffers(widened(query), 4 * count, (queryAt, out) => {
          wasm.cosines(rowsAt, halved, scalesAt, count, width, queryAt, query.scale, out);
          into.set(new Float32Array(wasm.memory.buffer, out, count));
          return into;
        }),
      cosinesOf: (query, rows) =>
        this.#withBuffers(widened(query), 4 * rows.length, (queryAt, out) => {
          for (let i = 0; i < rows.length; i++)
            wasm.cosines(
              rowsAt + rows[i] * rowBytes,
              halved,
              scalesAt + 4 * rows[i],
              1,
              width,
              queryAt,
              query.scale,
              out + 4 * i,
            );
          return new Float32Array(wasm.memory.buffer, out, rows.length).slice();
        }),
      signDistances: (query, into) =>
        this.#withBuffers(signMasksOf(query), 2 * count, (masksAt, out) => {
          wasm.signDistances(signsAt, count, width / 8, masksAt, masksAt + width / 8, out);
          into.set(new Uint16Array(wasm.memory.buffer, out, count));
        }),
      release: () => {
        if (this.#unused.unregister(matrix)) wasm.release(rowsAt);
      },
    };
    this.#unused.register(matrix, rowsAt, matrix);
    return matrix;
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

  /** Calls `use` with pointers to a copy of the input and to an output buffer, and frees both afterwards. */
  #withBuffers<T>(input: ArrayBufferView, outputBytes: number, use: (input: number, output: number) => T): T {
    const pointers = [this.#copyIn(input), this.#wasm.allocate(outputBytes) >>> 0];
    const result = use(pointers[0], pointers[1]);
    for (const pointer of pointers) this.#wasm.release(pointer);
    return result;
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
