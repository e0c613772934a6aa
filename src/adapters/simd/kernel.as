// AssemblyScript, compiled by the build. Every width is a multiple of 16.

export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function release(pointer: usize): void {
  heap.free(pointer);
}

// The int8 values from `at` on. `halved` is 1 if they are packed, as in core/vector/packed.ts, and otherwise 0.
@inline function sixteen(rows: usize, halved: usize, at: usize): v128 {
  if (!halved) return v128.load(rows + at);
  const bytes = v128.load64_zero(rows + (at >> 1));
  const both = i32x4.shuffle(bytes, i32x4.shl(bytes, 4), 0, 4, 1, 5);
  return v128.or(v128.and(both, i8x16.splat(-16)), i8x16.splat(8));
}

// out[row] = dot(rows[row], query) * scales[row] * queryScale. The query is widened to int16.
export function cosines(rows: usize, halved: usize, scales: usize, count: i32, width: usize, query: usize, queryScale: f32, out: usize): void {
  for (let row = 0; row < count; row++) {
    let low = i32x4.splat(0);
    let high = i32x4.splat(0);
    for (let at: usize = 0; at < width; at += 16) {
      const values = sixteen(rows, halved, at);
      const against = query + (at << 1);
      low = i32x4.add(low, i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_s(values), v128.load(against)));
      high = i32x4.add(high, i32x4.dot_i16x8_s(i16x8.extend_high_i8x16_s(values), v128.load(against, 16)));
    }
    const lanes = i32x4.add(low, high);
    const dot = i32x4.extract_lane(lanes, 0) + i32x4.extract_lane(lanes, 1) + i32x4.extract_lane(lanes, 2) + i32x4.extract_lane(lanes, 3);
    store<f32>(out + (row << 2), <f32>dot * load<f32>(scales + (row << 2)) * queryScale);
    rows += width >> halved;
  }
}

// total = the sum of (table[rows[i]] - centre) * weights[i]. The table is uint8, the rows are int32, the others are float32.
export function sumRows(total: usize, table: usize, centre: usize, width: usize, rows: usize, weights: usize, count: usize): void {
  for (let at: usize = 0; at < width; at += 16) {
    const middle = centre + (at << 2);
    const c0 = v128.load(middle), c1 = v128.load(middle, 16), c2 = v128.load(middle, 32), c3 = v128.load(middle, 48);
    let s0 = f32x4.splat(0), s1 = s0, s2 = s0, s3 = s0;
    for (let i: usize = 0; i < count; i++) {
      const from = table + <usize>load<i32>(rows + (i << 2)) * width + at;
      const factor = v128.load32_splat(weights + (i << 2));
      const low = v128.load8x8_u(from), high = v128.load8x8_u(from, 8);
      s0 = f32x4.add(s0, f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(low)), c0), factor));
      s1 = f32x4.add(s1, f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_u(low)), c1), factor));
      s2 = f32x4.add(s2, f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(i32x4.extend_low_i16x8_u(high)), c2), factor));
      s3 = f32x4.add(s3, f32x4.mul(f32x4.sub(f32x4.convert_i32x4_s(i32x4.extend_high_i16x8_u(high)), c3), factor));
    }
    const out = total + (at << 2);
    v128.store(out, s0);
    v128.store(out, s1, 16);
    v128.store(out, s2, 32);
    v128.store(out, s3, 48);
  }
}

// One bit for each value of the rows: set where it is negative.
export function signs(rows: usize, halved: usize, values: usize, out: usize): void {
  for (let at: usize = 0; at < values; at += 16) store<u16>(out + (at >> 3), <u16>i8x16.bitmask(sixteen(rows, halved, at)));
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
