/** Makes the rows of an external index from stored segments, so that no source is read and nothing is embedded again. */
import { pacer } from '../../core/async';
import { FIELD } from '../../core/keyword/fields';
import { saturated } from '../../core/rank/bm25';
import { CHUNK_SHAPE } from '../../core/rank/keyword-evidence';
import { decodeList, itemOf, listsIn, valueIn } from '../../core/segment/postings';
import type { Segment, StoredDoc } from '../../core/segment/reader';
import { rowOf } from '../../core/vector/vectors';
import type { Needs } from '../context';
import { damaged } from '../storage/read';
import { readVectors, vectorsKey } from '../storage/segment-files';
import type { DocRows, TermWeights } from './port';

/** A typical length in terms. A row serves many repos, so its BM25 cannot use any one repo's mean length. */
const USUAL_CHUNK_LENGTH = 100;
/** The weights of this many chunks are in memory at once. */
const CHUNKS_A_PASS = 4000;
const CHUNKS_A_WRITE = 256;

/** Yields the rows of some docs of one segment, in groups of whole docs with about `CHUNKS_A_WRITE` chunks. */
export async function* rowsOf(
  { store, reader, fingerprints }: Needs<'store' | 'reader' | 'fingerprints'>,
  segment: Segment,
  docs: readonly StoredDoc[],
): AsyncGenerator<DocRows[]> {
  const [terms, { bodyLength }] = await Promise.all([reader.section(segment, 'terms'), reader.columns(segment)]);
  const inOrder = docs.toSorted((a, b) => a.firstChunk - b.firstChunk);
  for (const pass of groupsOfChunks(CHUNKS_A_PASS, inOrder)) {
    const [{ firstChunk: first }, last] = [pass[0], pass[pass.length - 1]];
    const rows = { first, end: last.firstChunk + last.chunkCount };
    const matrix = await readVectors(store, vectorsKey(fingerprints.chunks, segment.id), rows);
    if (!matrix) throw damaged();
    const weights = await termWeights(terms, bodyLength, pass.flatMap(chunksOf));
    for (const group of groupsOfChunks(CHUNKS_A_WRITE, pass))
      yield group.map((doc) => ({
        key: doc.key,
        chunks: chunksOf(doc).map((chunk) => ({
          vector: rowOf(matrix, chunk - first),
          terms: weights.get(chunk) as TermWeights,
        })),
      }));
  }
}

const chunksOf = ({ firstChunk, chunkCount }: StoredDoc): number[] =>
  Array.from({ length: chunkCount }, (_, i) => firstChunk + i);

function groupsOfChunks(size: number, docs: readonly StoredDoc[]): StoredDoc[][] {
  const groups: StoredDoc[][] = [];
  let room = 0;
  for (const doc of docs) {
    if (room <= 0) {
      groups.push([]);
      room = size;
    }
    groups[groups.length - 1].push(doc);
    room -= doc.chunkCount;
  }
  return groups;
}

/** Turns posting lists by term into weights by chunk: BM25 without its IDF for the text, and 1 for a name that it defines. */
async function termWeights(
  section: Uint8Array,
  lengths: Uint32Array,
  chunks: readonly number[],
): Promise<Map<number, TermWeights>> {
  const weights = new Map(chunks.map((chunk): [number, TermWeights] => [chunk, new Map()]));
  const isWanted = (term: string): boolean => !term.startsWith(FIELD.names) && !term.startsWith(FIELD.minorSymbols);
  const pace = pacer();
  for (const [term, list] of listsIn(section, isWanted)) {
    const isName = term.startsWith(FIELD.symbols);
    for (const entry of decodeList(list)) {
      const chunk = itemOf(entry);
      weights
        .get(chunk)
        ?.set(term, isName ? 1 : saturated(valueIn(entry), lengths[chunk] / USUAL_CHUNK_LENGTH, CHUNK_SHAPE));
    }
    await pace();
  }
  return weights;
}
