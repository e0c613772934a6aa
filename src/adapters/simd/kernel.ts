/** The two loops that are too slow in JavaScript, over matrices that live in the kernel's memory. */
import { TidemarkError } from '../../core/errors';
import type { Matrix, ScannableMatrix } from '../../core/vector/vectors';
import type { Scanner } from '../../engine/ports';
import type { LoadAsset } from '../assets/manifest';

interface Exports {
  memory: WebAssembly.Memory;
  allocate(bytes: number): number;
  release(pointer: number): void;
  cosines(
    rows: number,
    scales: number,
    count: number,
    width: number,
    query: number,
    queryScale: number,
    out: number,
  ): void;
  addRow(total: number, row: number, centre: number, width: number, weight: number): void;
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

  load({ width, values, scales }: Matrix): ScannableMatrix {
    const [rowsAt, scalesAt] = [this.#copyIn(values), this.#copyIn(scales)];
    const count = scales.length;
    const matrix: ScannableMatrix = {
      cosines: (query, into = new Float32Array(count)) => {
        if (query.values.length !== width)
          throw new TidemarkError(
            'model-failed',
            'The model now gives vectors of another width than those that are stored.',
          );
        const queryAt = this.#copyIn(new Int16Array(query.values));
        const out = this.#wasm.allocate(count * 4) >>> 0;
        this.#wasm.cosines(rowsAt, scalesAt, count, width, queryAt, query.scale, out);
        into.set(new Float32Array(this.#wasm.memory.buffer, out, count));
        this.#wasm.release(out);
        this.#wasm.release(queryAt);
        return into;
      },
      release: () => {
        if (this.#unused.unregister(matrix)) for (const pointer of [rowsAt, scalesAt]) this.#wasm.release(pointer);
      },
    };
    this.#unused.register(matrix, rowsAt, matrix);
    this.#unused.register(matrix, scalesAt, matrix);
    return matrix;
  }

  /** Sums weighted rows of a uint8 table, each less the mean of the rows from `centreFrom` on. */
  rowSummer(
    table: Uint8Array,
    width: number,
    centreFrom: number,
  ): (rows: readonly number[], weights: readonly number[]) => Float32Array {
    const tableAt = this.#copyIn(table);
    const [centreAt, totalAt] = [this.#copyIn(new Float32Array(width)), this.#copyIn(new Float32Array(width))];
    const floats = (at: number): Float32Array => new Float32Array(this.#wasm.memory.buffer, at, width);
    const sum = (rows: readonly number[], weights: readonly number[]): Float32Array => {
      const total = floats(totalAt).fill(0);
      for (let i = 0; i < rows.length; i++)
        this.#wasm.addRow(totalAt, tableAt + rows[i] * width, centreAt, width, weights[i]);
      return total;
    };
    const centred = Array.from({ length: table.length / width - centreFrom }, (_, i) => centreFrom + i);
    floats(centreAt).set(sum(centred, Array(centred.length).fill(1)).map((total) => total / centred.length));
    return sum;
  }

  #copyIn(data: ArrayBufferView): number {
    const at = this.#wasm.allocate(data.byteLength) >>> 0;
    new Uint8Array(this.#wasm.memory.buffer).set(new Uint8Array(data.buffer, data.byteOffset, data.byteLength), at);
    return at;
  }
}
