/** A unit vector quantised to 8 bits. Its components are `values[i] * scale`. */
export interface Vector {
  values: Int8Array;
  scale: number;
}

export interface Matrix {
  width: number;
  values: Int8Array;
  /** Each row has a scale, which is 0 if the row has no vector. */
  scales: Float32Array;
}

export function quantise(vector: Float32Array): Vector {
  let largest = 0;
  let squares = 0;
  for (let i = 0; i < vector.length; i++) {
    const size = Math.abs(vector[i]);
    if (size > largest) largest = size;
    squares += vector[i] * vector[i];
  }
  // The scan reads sixteen values at a time.
  const values = new Int8Array(Math.ceil(vector.length / 16) * 16);
  if (largest === 0) return { values, scale: 0 };
  for (let i = 0; i < vector.length; i++) values[i] = Math.floor((vector[i] * 127) / largest + 0.5);
  return { values, scale: Math.fround(largest / 127 / Math.sqrt(squares)) };
}

export function matrixOf(width: number, rows: readonly (Vector | undefined)[]): Matrix {
  const values = new Int8Array(rows.length * width);
  rows.forEach((row, i) => {
    if (row) values.set(row.values, i * width);
  });
  return { width, values, scales: new Float32Array(rows.map((row) => row?.scale ?? 0)) };
}

export function rowOf({ width, values, scales }: Matrix, row: number): Vector {
  return { values: values.subarray(row * width, (row + 1) * width), scale: scales[row] };
}

export function meanOf(vectors: readonly Vector[]): Vector {
  return quantise(
    Float32Array.from(vectors[0].values, (_, i) =>
      vectors.reduce((total, { values, scale }) => total + values[i] * scale, 0),
    ),
  );
}

export function cosineOf(a: Vector, b: Vector): number {
  let total = 0;
  for (let i = 0; i < a.values.length; i++) total += a.values[i] * b.values[i];
  return total * a.scale * b.scale;
}
