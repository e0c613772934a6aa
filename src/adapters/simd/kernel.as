// AssemblyScript, compiled by the build. Every width is a multiple of 16.

export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function release(pointer: usize): void {
  heap.free(pointer);
}

// out[row] = dot(rows[row], query) * scales[row] * queryScale. The rows are int8, the query is widened to int16.
export function cosines(rows: usize, scales: usize, count: i32, width: usize, query: usize, queryScale: f32, out: usize): void {
  for (let row = 0; row < count; row++) {
    let low = i32x4.splat(0);
    let high = i32x4.splat(0);
    for (let at: usize = 0; at < width; at += 16) {
      const from = rows + at;
      const against = query + (at << 1);
      low = i32x4.add(low, i32x4.dot_i16x8_s(v128.load8x8_s(from), v128.load(against)));
      high = i32x4.add(high, i32x4.dot_i16x8_s(v128.load8x8_s(from, 8), v128.load(against, 16)));
    }
    const lanes = i32x4.add(low, high);
    const dot = i32x4.extract_lane(lanes, 0) + i32x4.extract_lane(lanes, 1) + i32x4.extract_lane(lanes, 2) + i32x4.extract_lane(lanes, 3);
    store<f32>(out + (row << 2), <f32>dot * load<f32>(scales + (row << 2)) * queryScale);
    rows += width;
  }
}

// total += (row - centre) * weight. The row is uint8, the others are float32.
export function addRow(total: usize, row: usize, centre: usize, width: usize, weight: f32): void {
  const factor = f32x4.splat(weight);
  for (let at: usize = 0; at < width; at += 4) {
    const values = f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(i16x8.extend_low_i8x16_u(v128.load32_zero(row + at))));
    const offset = at << 2;
    const centred = f32x4.sub(values, v128.load(centre + offset));
    v128.store(total + offset, f32x4.add(v128.load(total + offset), f32x4.mul(centred, factor)));
  }
}

// One bit for each value of the rows: set where it is negative.
export function signs(rows: usize, values: usize, out: usize): void {
  for (let at: usize = 0; at < values; at += 16) store<u16>(out + (at >> 3), <u16>i8x16.bitmask(v128.load(rows + at)));
}

// out[row] = how many of its signs differ from the query's, where those in `strong` count three times. `bytes` is a multiple of 16.
export function signDistances(rows: usize, count: i32, bytes: usize, query: usize, strong: usize, out: usize): void {
  for (let row = 0; row < count; row++) {
    let sums = i16x8.splat(0);
    for (let at: usize = 0; at < bytes; at += 16) {
      const differing = v128.xor(v128.load(rows + at), v128.load(query + at));
      const strongly = i8x16.popcnt(v128.and(differing, v128.load(strong + at)));
      sums = i16x8.add(sums, i16x8.extadd_pairwise_i8x16_u(i8x16.add(i8x16.popcnt(differing), i8x16.add(strongly, strongly))));
    }
    // The product adds the four 16-bit lanes up in its highest.
    const lanes = i64x2.extract_lane(sums, 0) + i64x2.extract_lane(sums, 1);
    store<u16>(out + (row << 1), <u16>((lanes * 0x0001000100010001) >>> 48));
    rows += bytes;
  }
}
