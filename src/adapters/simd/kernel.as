// AssemblyScript, compiled by the build. Every width is a multiple of 16.

export function allocate(bytes: usize): usize {
  return heap.alloc(bytes);
}

export function release(pointer: usize): void {
  heap.free(pointer);
}

// The int8 values from `at` on. A byte holds 1 << shift of them: whole, packed as in core/vector/packed.ts, or as signs.
@inline function sixteen(rows: usize, shift: usize, at: usize): v128 {
  if (!shift) return v128.load(rows + at);
  if (shift == 3) {
    const spread = i8x16.swizzle(v128.load16_splat(rows + (at >> 3)), i64x2(0, 0x0101010101010101));
    const bits = i64x2.splat(0x8040201008040201);
    return v128.or(i8x16.eq(v128.and(spread, bits), bits), i8x16.splat(1));
  }
  const bytes = v128.load64_zero(rows + (at >> 1));
  const both = i32x4.shuffle(bytes, i32x4.shl(bytes, 4), 0, 4, 1, 5);
  return v128.or(v128.and(both, i8x16.splat(-16)), i8x16.splat(8));
}

@inline function sumOfLanes(lanes: v128): i32 {
  return i32x4.extract_lane(lanes, 0) + i32x4.extract_lane(lanes, 1) + i32x4.extract_lane(lanes, 2) + i32x4.extract_lane(lanes, 3);
}

// out[row] = dot(rows[row], query) * scales[row] * queryScale. The query is widened to int16.
export function cosines(rows: usize, shift: usize, scales: usize, count: i32, width: usize, query: usize, queryScale: f32, out: usize): void {
  for (let row = 0; row < count; row++) {
    let low = i32x4.splat(0);
    let high = i32x4.splat(0);
    for (let at: usize = 0; at < width; at += 16) {
      const values = sixteen(rows, shift, at);
      const against = query + (at << 1);
      low = i32x4.add(low, i32x4.dot_i16x8_s(i16x8.extend_low_i8x16_s(values), v128.load(against)));
      high = i32x4.add(high, i32x4.dot_i16x8_s(i16x8.extend_high_i8x16_s(values), v128.load(against, 16)));
    }
    const dot = sumOfLanes(i32x4.add(low, high));
    store<f32>(out + (row << 2), <f32>dot * load<f32>(scales + (row << 2)) * queryScale);
    rows += width >> shift;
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

// Writes one bit for each value, set where it is negative. Each scale becomes 1 over the sum of its row's magnitudes.
export function sketch(rows: usize, shift: usize, scales: usize, count: i32, width: usize, out: usize): void {
  for (let row = 0; row < count; row++) {
    let sums = i32x4.splat(0);
    for (let at: usize = 0; at < width; at += 16) {
      const values = sixteen(rows, shift, at);
      store<u16>(out + (at >> 3), <u16>i8x16.bitmask(values));
      sums = i32x4.add(sums, i32x4.extadd_pairwise_i16x8_u(i16x8.extadd_pairwise_i8x16_u(i8x16.abs(values))));
    }
    const total = <f32>sumOfLanes(sums) * load<f32>(scales + (row << 2));
    store<f32>(scales + (row << 2), total > 0 ? 1 / total : 0);
    rows += width >> shift;
    out += width >> 3;
  }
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
