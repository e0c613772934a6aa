/**
 * An inverted index as a sorted string table: blocks of keys with their lists. With the first key of each block in
 * memory, one read finds any list.
 */
import { IntList } from '../int-list';
import { ByteReader, ByteWriter, fromUtf8, toUtf8 } from './bytes';

const BLOCK_BYTES = 2048;
const SEPARATOR = '\n';
/** Keys are front-coded: a first character with a code up to this stands for that many characters of the key before. */
const MOST_SHARED = 31;

/** Entries are sorted by item, which is a chunk or a doc. Each is `item << 8 | value`. */
export type PostingList = Uint32Array;
export const itemOf = (entry: number): number => entry >>> 8;
export const valueIn = (entry: number): number => entry & 255;

export interface BlockIndex {
  firstKeys: string[];
  /** The byte offset of each block, plus the end offset. */
  starts: number[];
}

export interface Postings extends BlockIndex {
  bytes: Uint8Array;
}

/** Keys must come in order. The values of one item's entries are added up, to a maximum of 255. */
export class PostingsWriter {
  readonly #index: BlockIndex = { firstKeys: [], starts: [0] };
  readonly #output = new ByteWriter();
  readonly #lists = new ByteWriter();
  #keys: string[] = [];
  #sizes: number[] = [];
  #keyBytes = 0;

  add(key: string, entries: PostingList, from = 0, to = entries.length): void {
    if (from === to || key.includes(SEPARATOR) || key.charCodeAt(0) <= MOST_SHARED) return;
    // A long list starts a new block, so that looking up a rare key never means reading a long list.
    if (this.#keyBytes + this.#lists.length + (to - from) > BLOCK_BYTES) this.#endBlock();
    const lists = this.#lists;
    const start = lists.length;
    for (let at = from, last = 0; at < to; at++) {
      const item = itemOf(entries[at]);
      let value = valueIn(entries[at]);
      while (at + 1 < to && itemOf(entries[at + 1]) === item) value = Math.min(255, value + valueIn(entries[++at]));
      lists.varint(((item - last) << 1) | (value === 1 ? 0 : 1));
      if (value !== 1) lists.byte(value);
      last = item;
    }
    this.#keys.push(key);
    this.#sizes.push(lists.length - start);
    this.#keyBytes += key.length + 2;
  }

  finish(): Postings {
    this.#endBlock();
    return { ...this.#index, bytes: this.#output.bytes };
  }

  #endBlock(): void {
    if (this.#keys.length === 0) return;
    const keys = toUtf8(this.#keys.map(frontCoded).join(SEPARATOR));
    this.#output.varint(keys.length);
    this.#output.append(keys);
    for (const size of this.#sizes) this.#output.varint(size);
    this.#output.append(this.#lists.bytes);
    this.#index.firstKeys.push(this.#keys[0]);
    this.#index.starts.push(this.#output.length);
    this.#keys = [];
    this.#sizes = [];
    this.#keyBytes = 0;
    this.#lists.length = 0;
  }
}

function frontCoded(key: string, place: number, keys: readonly string[]): string {
  const before = place > 0 ? keys[place - 1] : '';
  const most = Math.min(before.length, key.length, MOST_SHARED);
  let shared = 0;
  // A surrogate pair must stay whole.
  while (shared < most && key.charCodeAt(shared) === before.charCodeAt(shared) && key.charCodeAt(shared) < 0xd800)
    shared++;
  if (shared === SEPARATOR.charCodeAt(0)) shared--;
  return shared < 2 ? key : String.fromCharCode(shared) + key.slice(shared);
}

/** The block that would hold a key; -1 if it is before the first. */
export function blockOf({ firstKeys }: BlockIndex, key: string): number {
  let [low, high] = [0, firstKeys.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (firstKeys[middle] <= key) low = middle + 1;
    else high = middle;
  }
  return low - 1;
}

/** Finds one key's list, still encoded, in one block. It compares the front-coded keys without spelling them out. */
export function listIn(block: Uint8Array, key: string): Uint8Array | undefined {
  const reader = new ByteReader(block);
  const keys = fromUtf8(reader.take(reader.varint()));
  // `agreeing` is how many characters the last key has in common with the wanted one.
  let [agreeing, offset, size] = [0, 0, 0];
  for (let from = 0; from <= keys.length; ) {
    const next = keys.indexOf(SEPARATOR, from);
    const end = next < 0 ? keys.length : next;
    const length = reader.varint();
    const isShortened = from < end && keys.charCodeAt(from) <= MOST_SHARED;
    const shared = isShortened ? keys.charCodeAt(from) : 0;
    if (size === 0 && shared <= agreeing) {
      let at = from + Number(isShortened);
      for (agreeing = shared; at < end && keys.charCodeAt(at) === key.charCodeAt(agreeing); at++) agreeing++;
      if (at === end && agreeing === key.length) size = length;
      else if (at < end && (agreeing === key.length || keys.charCodeAt(at) > key.charCodeAt(agreeing)))
        return undefined;
    }
    if (size === 0) offset += length;
    from = end + 1;
  }
  return size > 0 ? block.subarray(reader.at + offset, reader.at + offset + size) : undefined;
}

/** Yields the wanted keys in `blocks`, which must be whole blocks, with their lists still encoded. */
export function* listsIn(
  blocks: Uint8Array,
  isWanted: (key: string) => boolean = () => true,
): Generator<[key: string, list: Uint8Array]> {
  for (const reader = new ByteReader(blocks); reader.at < blocks.length; ) {
    const keys = fromUtf8(reader.take(reader.varint())).split(SEPARATOR);
    const sizes = keys.map(() => reader.varint());
    for (let i = 0; i < keys.length; i++) {
      const shared = keys[i].charCodeAt(0);
      if (shared <= MOST_SHARED) keys[i] = keys[i - 1].slice(0, shared) + keys[i].slice(1);
      if (isWanted(keys[i])) yield [keys[i], reader.take(sizes[i])];
      else reader.at += sizes[i];
    }
  }
}

/** Returns the end index of the decoded entries. A list has at most as many entries as bytes. */
function decodeInto(entries: PostingList, from: number, list: Uint8Array): number {
  let end = from;
  for (let at = 0, item = 0; at < list.length; ) {
    let code = list[at++];
    if (code > 127) {
      code &= 127;
      for (let shift = 7, more = true; more; shift += 7) {
        more = list[at] > 127;
        code |= (list[at++] & 127) << shift;
      }
    }
    item += code >>> 1;
    entries[end++] = (item << 8) | (code & 1 ? list[at++] : 1);
  }
  return end;
}

export function decodeList(list: Uint8Array): PostingList {
  const entries = new Uint32Array(list.length);
  return entries.subarray(0, decodeInto(entries, 0, list));
}

/** Returns 0 if the item is not in the list. */
export function valueOfItem(entries: PostingList, item: number): number {
  const at = entriesBefore(entries, item);
  return at < entries.length && itemOf(entries[at]) === item ? valueIn(entries[at]) : 0;
}

export function entriesBefore(entries: PostingList, item: number): number {
  let [low, high] = [0, entries.length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (itemOf(entries[middle]) < item) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** `renumbered` maps a part's items to new numbers, which must rise from part to part. -1 drops an item. */
export function mergePostings(parts: readonly { postings: Postings; renumbered: Int32Array }[]): Postings {
  const cursors = parts.map(({ postings, renumbered }) => {
    const lists = listsIn(postings.bytes);
    return { lists, renumbered, next: lists.next().value as [string, Uint8Array] | undefined };
  });
  const entries = new Uint32Array(parts.reduce((total, { renumbered }) => total + renumbered.length, 0));
  const writer = new PostingsWriter();
  for (;;) {
    let key: string | undefined;
    for (const { next } of cursors) if (next && (key === undefined || next[0] < key)) key = next[0];
    if (key === undefined) return writer.finish();
    let end = 0;
    for (const cursor of cursors) {
      if (cursor.next?.[0] !== key) continue;
      for (let at = end, to = decodeInto(entries, end, cursor.next[1]); at < to; at++) {
        const item = cursor.renumbered[itemOf(entries[at])];
        if (item >= 0) entries[end++] = (item << 8) | valueIn(entries[at]);
      }
      cursor.next = cursor.lists.next().value;
    }
    writer.add(key, entries, 0, end);
  }
}

/** Collects entries in the order of their items, and sorts them by key at the end. */
export class PostingsBuilder {
  readonly #keys: string[];
  /** Pairs of a key's number and an entry. */
  readonly #pairs = new IntList();

  /** A key can be in `keys` several times. The sort finds those anyway, and a map of all keys would cost as much again. */
  constructor(keys: string[] = []) {
    this.#keys = keys;
  }

  add(key: string, item: number, count: number): void {
    this.addByNumber(this.#keys.push(key) - 1, item, count);
  }

  addByNumber(key: number, item: number, count: number): void {
    const at = this.#pairs.length;
    const pairs = this.#pairs.reserve(at + 2);
    pairs[at] = key;
    pairs[at + 1] = (item << 8) | Math.min(255, count);
    this.#pairs.length = at + 2;
  }

  /** It can be called only once. */
  build(): Postings {
    const [keys, pairs, ranks] = [this.#keys, this.#pairs.values, new Int32Array(this.#keys.length)];
    const used: number[] = [];
    for (let at = 0; at < pairs.length; at += 2) if (ranks[pairs[at]]++ === 0) used.push(pairs[at]);
    const distinct: string[] = [];
    for (const number of used.sort((a, b) => (keys[a] < keys[b] ? -1 : 1))) {
      if (keys[number] !== distinct.at(-1)) distinct.push(keys[number]);
      ranks[number] = distinct.length - 1;
    }
    for (let at = 0; at < pairs.length; at += 2) pairs[at] = ranks[pairs[at]];
    return postingsOf(pairs, distinct.length, (rank) => distinct[rank]);
  }
}

/** Writes pairs of a list and an entry. Lists are numbered in the order of their keys, and each keeps its own order. */
export function postingsOf(pairs: Int32Array, lists: number, keyOf: (list: number) => string): Postings {
  const starts = new Uint32Array(lists + 1);
  for (let at = 0; at < pairs.length; at += 2) starts[pairs[at]]++;
  for (let list = 1; list <= lists; list++) starts[list] += starts[list - 1];
  const entries = new Uint32Array(pairs.length / 2);
  for (let at = pairs.length - 2; at >= 0; at -= 2) entries[--starts[pairs[at]]] = pairs[at + 1];
  const writer = new PostingsWriter();
  for (let list = 0; list < lists; list++)
    if (starts[list] < starts[list + 1]) writer.add(keyOf(list), entries, starts[list], starts[list + 1]);
  return writer.finish();
}
