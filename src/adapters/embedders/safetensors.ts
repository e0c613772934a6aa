/** Reads the tensors of a safetensors file: eight bytes of header length, a JSON header, then the data. */
import { TidemarkError } from '../../core/errors';

export interface Tensor {
  shape: number[];
  at(index: number): number;
}

function halfFloat(bits: number): number {
  const [exponent, fraction] = [(bits >> 10) & 31, (bits & 1023) / 1024];
  return (bits >> 15 ? -1 : 1) * (exponent === 0 ? fraction * 2 ** -14 : (1 + fraction) * 2 ** (exponent - 15));
}

const HALF_FLOATS = Float32Array.from({ length: 2 ** 16 }, (_, bits) => halfFloat(bits));
const TYPES: Record<string, [bytes: number, read: (view: DataView, at: number) => number] | undefined> = {
  F16: [2, (view, at) => HALF_FLOATS[view.getUint16(at, true)]],
  F32: [4, (view, at) => view.getFloat32(at, true)],
  F64: [8, (view, at) => view.getFloat64(at, true)],
  I8: [1, (view, at) => view.getInt8(at)],
  I32: [4, (view, at) => view.getInt32(at, true)],
  I64: [8, (view, at) => Number(view.getBigInt64(at, true))],
};

export function readSafetensors(file: ArrayBuffer): Map<string, Tensor> {
  try {
    const dataAt = 8 + Number(new DataView(file).getBigUint64(0, true));
    const { __metadata__, ...header } = JSON.parse(new TextDecoder().decode(new Uint8Array(file, 8, dataAt - 8)));
    return new Map(
      Object.entries<{ dtype: string; shape: number[]; data_offsets: number[] }>(header).map(
        ([
          name,
          {
            dtype,
            shape,
            data_offsets: [from, to],
          },
        ]) => {
          const [bytes, read] = TYPES[dtype] ?? [];
          const view = new DataView(file, dataAt + from, to - from);
          if (
            !bytes ||
            !read ||
            !shape.every((size) => size > 0) ||
            shape.reduce((all, size) => all * size, bytes) !== view.byteLength
          )
            throw new Error(`${name} does not fit its type and shape`);
          return [name, { shape, at: (index: number) => read(view, index * bytes) }];
        },
      ),
    );
  } catch (error) {
    throw new TidemarkError('model-failed', `model.safetensors is damaged: ${(error as Error).message}.`, {
      cause: error,
    });
  }
}
