/**
 * Copies a tree out of tree-sitter's memory in one walk, since each step of its own API is a call into WASM. Only this
 * file knows how the library lays out its structs. Its version is pinned, and `node.test.ts` compares the copy with it.
 */
import type { Language, Tree } from 'web-tree-sitter';

/** Each array has an entry for each visible node, in source order with a parent before its children. */
export interface FlatTree {
  /** An index into the grammar's types. The index after the last one is an error node. */
  types: Uint16Array;
  /** The id of the field that the node fills in its parent, or 0. */
  fields: Uint16Array;
  starts: Int32Array;
  ends: Int32Array;
  /** The root has -1. */
  parents: Int32Array;
  /** The index after the node's last descendant. */
  afters: Int32Array;
}

/** The byte offsets in `TSLanguage`. */
const LANGUAGE = { productions: 28, longestProduction: 36, fieldSlices: 64, fieldEntries: 68, types: 76, aliases: 84 };
/** The byte offsets in `SubtreeHeapData`. The slots of its children come just before it. */
const HEAP = { padding: 4, size: 16, children: 36, symbol: 40, flags: 44, descendants: 56, production: 66 };
/** The byte offsets in a slot that holds a small leaf itself, which its lowest bit marks, in place of an address. */
const INLINE = { symbol: 1, padding: 6, size: 7 };
const SLOT_BYTES = 8;
const [VISIBLE, EXTRA] = [1, 4];

/** Returns the function that copies the trees of one grammar. */
export function treeCopier(memory: WebAssembly.Memory, language: Language): (tree: Tree) => FlatTree {
  const { width, aliases, stepFields, typeOfSymbol } = tablesOf(new DataView(memory.buffer), language);
  return (tree) => {
    const [u8, u16, i32] = [
      new Uint8Array(memory.buffer),
      new Uint16Array(memory.buffer),
      new Int32Array(memory.buffer),
    ];
    let slot = tree.rootNode.id;
    const flat = emptyTree(tree.rootNode.descendantCount);
    const { types, fields, starts, ends, parents, afters } = flat;
    /** The five values below, for each subtree that has children left to visit. */
    const stack: number[] = [];
    // `step` is the slot's place in the tables, or 0. A hidden subtree passes its parent and field on to its children.
    let [slotsEnd, step, parent, hiddenField] = [slot + SLOT_BYTES, 0, -1, 0];
    for (let count = 0, offset = 0; ; ) {
      if (slot === slotsEnd) {
        if (stack.length === 0) return flat;
        hiddenField = stack.pop() as number;
        parent = stack.pop() as number;
        step = stack.pop() as number;
        slotsEnd = stack.pop() as number;
        slot = stack.pop() as number;
      }
      const at = i32[slot >> 2];
      const isInline = (at & 1) === 1;
      const flags = isInline ? at >> 1 : u8[at + HEAP.flags];
      // The library counts bytes of UTF-16.
      const start = offset + ((isInline ? u8[slot + INLINE.padding] : i32[(at + HEAP.padding) >> 2]) >> 1);
      const end = start + ((isInline ? u8[slot + INLINE.size] : i32[(at + HEAP.size) >> 2]) >> 1);
      const children = isInline ? 0 : i32[(at + HEAP.children) >> 2];
      const descendants = children > 0 ? i32[(at + HEAP.descendants) >> 2] : 0;
      const alias = flags & EXTRA ? 0 : aliases[step];
      const field = flags & EXTRA ? 0 : stepFields[step] || hiddenField;
      const isVisible = (flags & VISIBLE) !== 0 || alias !== 0 || count === 0;
      if (isVisible) {
        const symbol = alias || (isInline ? u8[slot + INLINE.symbol] : u16[(at + HEAP.symbol) >> 1]);
        types[count] = symbol < typeOfSymbol.length ? typeOfSymbol[symbol] : typeOfSymbol.length;
        fields[count] = field;
        starts[count] = start;
        ends[count] = end;
        parents[count] = parent;
        afters[count] = count + 1 + descendants;
        count++;
      }
      slot += SLOT_BYTES;
      if (step > 0 && !(flags & EXTRA)) step++;
      if (descendants === 0) {
        offset = end;
        continue;
      }
      if (slot < slotsEnd) stack.push(slot, slotsEnd, step, parent, hiddenField);
      slot = at - children * SLOT_BYTES;
      slotsEnd = at;
      step = u16[(at + HEAP.production) >> 1] * width;
      hiddenField = isVisible ? 0 : field;
      if (isVisible) parent = count - 1;
    }
  };
}

function emptyTree(count: number): FlatTree {
  const buffer = new ArrayBuffer(20 * count);
  const [starts, ends, parents, afters] = [0, 4, 8, 12].map((at) => new Int32Array(buffer, at * count, count));
  const [types, fields] = [16, 18].map((at) => new Uint16Array(buffer, at * count, count));
  return { types, fields, starts, ends, parents, afters };
}

/** `aliases` and `stepFields` have a row of `width` steps for each production. The first row is empty. */
function tablesOf(memory: DataView, language: Language) {
  const address: number = Reflect.get(language, 0);
  const u32 = (offset: number): number => memory.getUint32(address + offset, true);
  const u16 = (at: number): number => memory.getUint16(at, true);
  const array = (offset: number, length: number): Uint16Array =>
    new Uint16Array(memory.buffer, u32(offset), length).slice();
  const [productions, width] = [u32(LANGUAGE.productions), u16(address + LANGUAGE.longestProduction)];
  const stepFields = new Uint16Array(productions * width);
  for (let production = 1; production < productions && language.fieldCount > 0; production++) {
    const slice = u32(LANGUAGE.fieldSlices) + 4 * production;
    for (let i = 0; i < u16(slice + 2); i++) {
      const entry = u32(LANGUAGE.fieldEntries) + 4 * (u16(slice) + i);
      const [step, isInherited] = [memory.getUint8(entry + 2), memory.getUint8(entry + 3)];
      if (!isInherited) stepFields[production * width + step] ||= u16(entry);
    }
  }
  const aliases = array(LANGUAGE.aliases, productions * width).fill(0, 0, width);
  return { width, aliases, stepFields, typeOfSymbol: array(LANGUAGE.types, language.types.length) };
}
