/** Adds one term's BM25 to the scores of the chunks, the docs or the paths that have it. */
import { sum } from '../collections';
import { IntList } from '../int-list';
import { itemOf, valueIn } from '../segment/postings';
import { inverseFrequency, saturated } from './bm25';
import type { Corpus } from './corpus';
import type { Scores } from './scores';
import type { TermLists } from './term-index';

export const CHUNK_SHAPE = { k1: 1.2, b: 0.4 };
const FILE_SHAPE = { k1: 2, b: 0.4 };
const FOLDER_SHAPE = { k1: 1.2, b: 0.6 };

/** `worth` is the term's IDF times its weight. A term that is repeated more than `mostCount` times gains no more. */
export function addToChunks(scores: Scores, { live }: Corpus, lists: TermLists, worth: number, mostCount = 255): void {
  const perMean = live.chunks / live.terms;
  for (const [{ base, columns }, entries] of lists) {
    const lengths = columns.bodyLength;
    for (let i = 0; i < entries.length; i++) {
      const item = itemOf(entries[i]);
      const count = Math.min(valueIn(entries[i]), mostCount);
      scores.add(base + item, worth * saturated(count, lengths[item] * perMean, CHUNK_SHAPE));
    }
  }
}

export function addShare(scores: Scores, lists: TermLists, share: number): void {
  for (const [{ base }, entries] of lists)
    for (let i = 0; i < entries.length; i++) scores.add(base + itemOf(entries[i]), share);
}

/** Three numbers for each doc that has the current term: its index, its length and the term's count. */
const having = new IntList();

export function addToDocs(scores: Scores, { live }: Corpus, lists: TermLists, weight: number): void {
  having.length = 0;
  for (const [{ docBase, live: part }, entries] of lists) {
    const { ordinals, docLengths } = part.open;
    // A doc's chunks follow one another, and so do their entries.
    for (let i = 0; i < entries.length; ) {
      const ordinal = ordinals[itemOf(entries[i])];
      let count = 0;
      for (; i < entries.length && ordinals[itemOf(entries[i])] === ordinal; i++) count += valueIn(entries[i]);
      having.push(docBase + ordinal);
      having.push(docLengths[ordinal]);
      having.push(count);
    }
  }
  const [{ items, length }, perMean] = [having, live.docs / live.terms];
  const worth = weight * inverseFrequency(length / 3, live.docs);
  for (let at = 0; at < length; at += 3)
    scores.add(items[at], worth * saturated(items[at + 2], items[at + 1] * perMean, FILE_SHAPE));
}

/** A file gains the share of its name's words that the term makes up. */
export function addToNames(scores: Scores, { parts }: Corpus, term: string): void {
  for (const { live, fileBase } of parts) {
    const { files, lengths } = live.pathIndex.names;
    for (const file of files.get(term) ?? []) scores.add(fileBase + file, 1 / lengths[file]);
  }
}

export function addToFolders(scores: Scores, { parts, size }: Corpus, term: string): void {
  const fields = parts.map(({ live }) => live.pathIndex.folders);
  const mean = sum(fields.map(({ totalLength }) => totalLength)) / size.files;
  const idf = inverseFrequency(sum(fields.map(({ files }) => files.get(term)?.length ?? 0)), size.files);
  fields.forEach(({ files, lengths }, i) => {
    for (const file of files.get(term) ?? [])
      scores.add(parts[i].fileBase + file, idf * saturated(1, lengths[file] / mean, FOLDER_SHAPE));
  });
}
